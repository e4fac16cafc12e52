"""Ranking: which files answer a query, and which symbols in them."""
