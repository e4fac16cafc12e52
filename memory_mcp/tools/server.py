"""The MCP server: it turns requests into calls of actions, and their replies into results."""

import importlib
import logging
import pkgutil
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

import anyio.to_thread
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from memory_mcp.actions.failures import explained, persevering
from memory_mcp.actions.home import Home
from memory_mcp.actions.replies import to_json
from memory_mcp.errors import RefusalError
from memory_mcp.tools import catalog
from memory_mcp.tools.instructions import INSTRUCTIONS
from memory_mcp.tools.prompts import get_prompt, list_prompts
from memory_mcp.tools.tool import Tool

log = logging.getLogger(__name__)

TOOLS: dict[str, Tool] = {
    tool.name: tool
    for module in pkgutil.iter_modules(catalog.__path__)
    for tool in importlib.import_module(f"{catalog.__name__}.{module.name}").TOOLS
}


def create_server(home: Home) -> Server[Any]:
    async def list_tools(_context: ServerRequestContext[Any], _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_describe(tool) for tool in TOOLS.values()])

    async def call_tool(
        _context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        # Abandoning a cancelled call lets the server exit as soon as its client has gone.
        text, refused = await anyio.to_thread.run_sync(
            _call, home, params.name, params.arguments or {}, abandon_on_cancel=True
        )
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=refused)

    return Server(
        "memory-mcp",
        version=version("memory-mcp"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
    )


def _describe(tool: Tool) -> types.Tool:
    hints = (
        types.ToolAnnotations(read_only_hint=True, open_world_hint=False)
        if tool.effect == "reads"
        else types.ToolAnnotations(destructive_hint=tool.effect == "removes", open_world_hint=False)
    )
    return types.Tool(
        name=tool.name, description=tool.description, input_schema=tool.input_schema(), annotations=hints
    )


def _call(home: Home, name: str, arguments: Mapping[str, Any]) -> tuple[str, bool]:
    """Return the text of the result, and whether it is a refusal."""
    try:
        if (tool := TOOLS.get(name)) is None:
            raise RefusalError(f"There is no tool {name[:80]!r}. The tools are: {', '.join(TOOLS)}.")
        bound = tool.bind(arguments)
        with explained(), home.services.call():
            return to_json(persevering(lambda: tool.action(home, **bound))).decode(), False
    except RefusalError as error:
        return str(error), True
    except Exception as error:
        log.exception("%s failed", name)
        return (
            f"{name} failed with {type(error).__name__}. This is a bug; the server's log has details.",
            True,
        )
