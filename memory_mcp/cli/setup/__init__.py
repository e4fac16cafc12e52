"""Registering memory-mcp with clients and with a scheduler: each is a plan of edits, shown and then made."""
