"""What a change touches: the symbols that changed, what depends on them, and the tests worth running."""
