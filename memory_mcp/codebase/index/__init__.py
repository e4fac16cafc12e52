"""The index: each content parsed once, stored on disk, and searched in memory."""
