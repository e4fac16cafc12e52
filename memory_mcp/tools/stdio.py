"""Serving over standard input and output."""

from typing import Any

from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server


async def serve_stdio(server: Server[Any]) -> None:
    """Serve until the client closes our input. Meanwhile the SDK sends any stray output to the log."""
    async with stdio_server() as (requests, replies):
        await server.run(requests, replies, server.create_initialization_options())
