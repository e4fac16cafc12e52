"""Tells the agent where it is, and gives it the briefing."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from memory_mcp.cli.hooks.place import locate
from memory_mcp.notes.conversations import Conversation, forget_old

# After these the agent no longer has what it was shown.
_FRESH_STARTS = ("compact", "clear")


def respond(home: Path, event: dict[str, Any]) -> Iterator[str]:
    conversation = Conversation(home, event["session_id"])
    if event.get("source") in _FRESH_STARTS:
        conversation.clear_shown()
    _, scope = locate(home, event["cwd"])
    assert scope.checkout
    root = str(scope.checkout.root)
    branch = "HEAD is detached" if scope.detached else f"The branch is {scope.branch}"
    yield f"memory-mcp: pass {root} as `repo`. {branch}."
    forget_old(home)
