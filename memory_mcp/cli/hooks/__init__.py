"""What Claude Code and Codex run by themselves. Whatever goes wrong, a hook exits 0, soon, and says nothing.

Any other exit would show the user an error, and 2 would block their prompt.
"""

import gc
import importlib
import json
import os
import sys
import threading
from pathlib import Path
from typing import NamedTuple, NoReturn


class Hook(NamedTuple):
    # The clients' name for it.
    event: str
    # After this long it gives up.
    seconds: int


HOOKS = {
    "session-start": Hook("SessionStart", 5),
    "prompt": Hook("UserPromptSubmit", 2),
    "stop": Hook("Stop", 2),
}


def run(arguments: list[str]) -> NoReturn:
    """Run `NAME [--home FOLDER]` on the event in standard input, and end the process."""
    gc.disable()
    paragraphs: list[str] = []
    finishing = threading.Lock()

    def finish() -> NoReturn:
        finishing.acquire()
        try:
            if paragraphs:
                context = {"hookEventName": hook.event, "additionalContext": "\n".join(paragraphs)}
                print(json.dumps({"hookSpecificOutput": context}), flush=True)
        finally:
            os._exit(0)

    try:
        if not os.environ.get("MEMORY_MCP_DEBUG"):
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        name, *options = arguments
        hook = HOOKS[name]
        threading.Timer(hook.seconds, finish).start()
        respond = importlib.import_module(f"{__name__}.{name.replace('-', '_')}").respond
        # One at a time, so that what is ready is said even if the rest fails or takes too long.
        for paragraph in respond(_home(options), json.loads(sys.stdin.buffer.read())):
            paragraphs.append(paragraph)
    except Exception:  # noqa: BLE001
        sys.excepthook(*sys.exc_info())
    finally:
        finish()


def _home(options: list[str]) -> Path:
    match options:
        case ["--home", folder]:
            pass
        case []:
            folder = os.environ.get("MEMORY_MCP_HOME") or "~/.memory-mcp"
        case _:
            raise ValueError(f"A hook takes only --home FOLDER, not {options}.")
    return Path(folder).expanduser().resolve()
