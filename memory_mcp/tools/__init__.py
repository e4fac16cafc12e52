"""The MCP surface. No other package imports the SDK."""
