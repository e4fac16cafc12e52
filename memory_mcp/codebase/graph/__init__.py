"""The graph of a checkout: which file imports which, and which symbol calls or extends which."""
