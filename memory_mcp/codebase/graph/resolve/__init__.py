"""What a name refers to. One resolver serves every language."""
