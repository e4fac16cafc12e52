"""Our entries in the files that clients have in common: servers, hooks, usage rules and skills."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from memory_mcp.cli.hooks import HOOKS
from memory_mcp.cli.setup.edits import Edit
from memory_mcp.cli.setup.json_text import Json, member, put
from memory_mcp.cli.setup.launch import HOME_VARIABLE, NAME, Launch
from memory_mcp.workflows import Workflow, workflows

_OUR_HOOK = re.compile(rf"""memory[-_]mcp(\.exe)?["']? hook ({"|".join(HOOKS)})\b""", re.IGNORECASE)
# A hook gives up by itself. The client's limit also allows for a slow start.
_SPARE_SECONDS = 5

RULES = Path(__file__).with_name("rules.md").read_text(encoding="utf-8")
_MARK = "<!-- Written by `memory-mcp setup`, which also replaces and removes it. -->\n"
_END = "<!-- End of memory-mcp's rules. -->\n"


def process_entry(launch: Launch, old: Mapping[str, Any]) -> Json:
    """Return a server's command and environment, with any variables that the user has added."""
    own = {name: value for name, value in member(dict(old), "env", dict).items() if name != HOME_VARIABLE}
    command, *arguments = launch.server
    environment = own | launch.environment
    return {"command": command, "args": arguments} | ({"env": environment} if environment else {})


def set_json_server(document: Json, launch: Launch | None, typed: bool) -> None:
    servers = member(document, "mcpServers", dict)
    old = member(servers, NAME, dict)
    kept = {
        key: value for key, value in old.items() if key not in ("command", "args", "env", "url", "headers")
    }
    if not launch:
        servers.pop(NAME, None)
    elif launch.url:
        headers = member(old, "headers", dict) if old.get("url") == launch.url else {}
        headers = headers or {"Authorization": "Bearer ${MEMORY_MCP_TOKEN}"}
        servers[NAME] = kept | {"type": "http", "url": launch.url, "headers": headers}
    else:
        servers[NAME] = kept | ({"type": "stdio"} if typed else {}) | process_entry(launch, old)
    put(document, "mcpServers", servers)


def set_hooks(document: Json, launch: Launch | None) -> None:
    events = member(document, "hooks", dict)
    for name, hook in HOOKS.items():
        command = launch.hooks.get(name) if launch else None
        handler = {"type": "command", "command": command, "timeout": hook.seconds + _SPARE_SECONDS}
        put(
            events, hook.event, _with_handlers(member(events, hook.event, list), [handler] if command else [])
        )
    put(document, "hooks", events)


def hook_commands(document: Json) -> list[str]:
    events = member(document, "hooks", dict)
    groups = [group for hook in HOOKS.values() for group in member(events, hook.event, list)]
    return [handler["command"] for group in groups for handler in _handlers(group) if _is_ours(handler)]


def rules(path: Path, wanted: bool) -> Edit:
    block = f"{_MARK}{RULES}{_END}"

    def change(text: str) -> str:
        if found := re.search(rf"(\n?){re.escape(_MARK)}.*?{re.escape(_END)}?", text, re.DOTALL):
            return text[: found.start()] + (found[1] + block if wanted else "") + text[found.end() :]
        is_pasted = RULES.partition("\n")[0] in text
        if not wanted or is_pasted:
            return text
        return f"{text}\n{block}" if text else block

    return Edit(path, change)


def skills(folder: Path, wanted: bool) -> list[Edit]:
    def skill(workflow: Workflow) -> Edit:
        name = f"memory-{workflow.name}"
        head = f"---\nname: {name}\ndescription: {json.dumps(workflow.description)}\n---\n"
        content = f"{head}{_MARK}\n{workflow.steps}" if wanted else ""

        def change(text: str) -> str:
            is_users_own = text and _MARK not in text
            return text if is_users_own else content

        return Edit(folder / name / "SKILL.md", change, ours=True)

    return [skill(workflow) for workflow in workflows().values()]


def _with_handlers(groups: list[Any], ours: list[Json]) -> list[Any]:
    """Put ours where it was, since Codex remembers by their place which hooks are trusted."""
    changed = []
    for group in groups:
        handlers = _handlers(group)
        place = next((n for n, handler in enumerate(handlers) if _is_ours(handler)), None)
        if place is None:
            changed.append(group)
            continue
        handlers = [handler for handler in handlers if not _is_ours(handler)]
        handlers[place:place], ours = ours, []
        if handlers:
            changed.append(group | {"hooks": handlers})
    return [*changed, {"hooks": ours}] if ours else changed


def _handlers(group: Any) -> list[Any]:
    return list(member(group, "hooks", list)) if isinstance(group, dict) else []


def _is_ours(handler: Any) -> bool:
    return isinstance(handler, dict) and bool(_OUR_HOOK.search(str(handler.get("command"))))
