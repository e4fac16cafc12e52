"""What a user can do. Tools, commands and pages are thin layers over these functions."""
