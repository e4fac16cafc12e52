"""Where Claude Code and Codex keep their files."""

import os
from pathlib import Path


def claude_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()


def claude_state_file() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~").expanduser() / ".claude.json"


def codex_folder() -> Path:
    return Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser()
