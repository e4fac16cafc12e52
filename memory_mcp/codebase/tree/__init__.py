"""The working tree: which files it has, what they hold, and whether any has changed."""
