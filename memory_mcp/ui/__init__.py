"""The review page: HTML over the functions in `actions`, served on loopback."""
