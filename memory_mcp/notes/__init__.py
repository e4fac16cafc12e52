"""Notes, each visible on the branch where it was written."""
