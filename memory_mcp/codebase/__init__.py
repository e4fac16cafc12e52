"""The map of the code: walk, parse, link, rank."""
