"""A copy of the vectors in Qdrant."""
