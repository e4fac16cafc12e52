"""The embedder and the stores behind search."""
