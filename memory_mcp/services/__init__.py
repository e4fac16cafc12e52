"""Copies of local data on Qdrant and on a graph server, and reading from them while they are current."""
