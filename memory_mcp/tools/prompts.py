"""The workflows as MCP prompts."""

from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError

from memory_mcp.workflows import workflows

_FOCUS = types.PromptArgument(
    name="focus", description="A subject, branch or note to keep to.", required=False
)


async def list_prompts(_context: ServerRequestContext[Any], _params: object) -> types.ListPromptsResult:
    return types.ListPromptsResult(
        prompts=[
            types.Prompt(name=workflow.name, description=workflow.description, arguments=[_FOCUS])
            for workflow in workflows().values()
        ]
    )


async def get_prompt(
    _context: ServerRequestContext[Any], params: types.GetPromptRequestParams
) -> types.GetPromptResult:
    if (workflow := workflows().get(params.name)) is None:
        known = ", ".join(workflows())
        raise MCPError(types.INVALID_PARAMS, f"There is no prompt {params.name[:80]!r}. There are: {known}.")
    text = f"{workflow.description}\n\n{workflow.steps}"
    if focus := (params.arguments or {}).get(_FOCUS.name, "").strip():
        text += f"\nKeep to this: {focus}"
    message = types.PromptMessage(role="user", content=types.TextContent(text=text))
    return types.GetPromptResult(description=workflow.description, messages=[message])
