"""The tools as clients see them. Each module lists its own in `TOOLS`."""
