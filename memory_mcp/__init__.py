"""A searchable map of a codebase, and notes that last, for coding agents."""
