"""What was said in Claude Code and Codex. Their formats are not stable, so unknown lines are passed over."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from memory_mcp.clients import claude_folder, codex_folder
from memory_mcp.notes.harvest.project import Project
from memory_mcp.notes.harvest.source import Passage

# What Claude Code puts into the user's turn that the user did not say.
_INJECTED = re.compile(
    r"<(system-reminder|command-\w+|local-command-\w+|bash-\w+|ide_\w+|task-notification|[\w-]+-hook)>"
    r".*?(</\1>|\Z)|^\[Request interrupted by user.*?\]",
    re.DOTALL,
)
_CLAUDE_NOT_SAID = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage", "toolUseResult")
# Claude Code cuts a longer folder name short, and adds a hash.
_LONGEST_SLUG = 200
_CODEX_ROLES = {"UserMessage": "user", "AgentMessage": "assistant"}
_CODEX_EVENT_ROLES = {"user_message": "user", "agent_message": "assistant"}
_UNKNOWN_SHAPE = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


class Transcript(ABC):
    def __init__(self, project: Project, path: Path, client: str, session_id: str) -> None:
        self.project, self.path = project, path
        status = path.stat()
        # Not its path, since Codex moves a transcript to archive it.
        self.key, self.size, self.modified = path.name, status.st_size, status.st_mtime
        self.label = {"source": client, "session_id": session_id[:100]}

    def records(self, start: int) -> Iterator[tuple[Passage | None, int]]:
        with self.path.open("rb") as file:
            file.seek(start)
            for line in file:
                record = passage = None
                with suppress(*_UNKNOWN_SHAPE):
                    passage = self.passage(record := json.loads(line))
                if record is None and not line.endswith(b"\n"):
                    # The client is still writing it.
                    return
                start += len(line)
                yield passage, start

    @abstractmethod
    def passage(self, line: dict[str, Any]) -> Passage | None: ...


class ClaudeTranscript(Transcript):
    def passage(self, line: dict[str, Any]) -> Passage | None:
        role = line["type"]
        if role not in ("user", "assistant") or any(map(line.get, _CLAUDE_NOT_SAID)):
            return None
        text = _text(line["message"]["content"])
        if role == "user":
            text = _INJECTED.sub("", text).strip()
        # Two folders can have one slug, and a conversation can move to another repository.
        if not text or not self.project.holds(line["cwd"]):
            return None
        at = _seconds(line["timestamp"])
        return Passage(text, role, self.project.branch(line["cwd"], line.get("gitBranch"), at, at), at)


class CodexTranscript(Transcript):
    def __init__(self, project: Project, path: Path, header: dict[str, Any]) -> None:
        super().__init__(project, path, "codex", header["id"])
        self._folder, self._started = header["cwd"], _seconds(header["timestamp"])
        # Codex records the branch only here, at the start.
        self._first_branch = (header.get("git") or {}).get("branch")

    def passage(self, line: dict[str, Any]) -> Passage | None:
        if line["type"] != "event_msg":
            return None
        event = line["payload"]
        if event["type"] == "item_completed":
            role, text = _CODEX_ROLES[event["item"]["type"]], _text(event["item"]["content"])
        else:
            role, text = _CODEX_EVENT_ROLES[event["type"]], _text(event["message"])
        at = _seconds(line["timestamp"])
        branch = self.project.branch(self._folder, self._first_branch, self._started, at)
        return Passage(text, role, branch, at) if text else None


def transcripts(project: Project) -> list[Transcript]:
    """Return those that may hold something of this project, the oldest first."""
    if project.is_shared:
        return []
    paths = set(project.queued_transcripts)
    for root in project.roots:
        paths.update((claude_folder() / "projects").glob(f"{claude_slug(root)}*/*.jsonl"))
    for folder in ("sessions", "archived_sessions"):
        paths.update((codex_folder() / folder).rglob("rollout-*.jsonl"))
    found = {}
    for path in sorted(paths):
        with suppress(OSError, *_UNKNOWN_SHAPE):
            if transcript := _open(project, path):
                found[transcript.key] = transcript
    return sorted(found.values(), key=lambda transcript: transcript.modified)


def claude_slug(folder: str) -> str:
    """Return how the name of Claude Code's folder for a project starts."""
    return re.sub("[^A-Za-z0-9]", "-", folder)[:_LONGEST_SLUG]


def _open(project: Project, path: Path) -> Transcript | None:
    if path.suffix != ".jsonl" or not path.is_file():
        return None
    if not path.name.startswith("rollout-"):
        return ClaudeTranscript(project, path, "claude", path.stem)
    header = _codex_header(path)
    is_subagent = isinstance(header.get("source"), dict)
    return (
        CodexTranscript(project, path, header) if project.holds(header["cwd"]) and not is_subagent else None
    )


@cache
def _codex_header(path: Path) -> dict[str, Any]:
    """Codex keeps all projects' transcripts together, so each page would read the start of every one."""
    with path.open("rb") as file:
        header = json.loads(next(filter(bytes.strip, file), b""))["payload"]
    return {name: header.get(name) for name in ("id", "cwd", "timestamp", "git", "source")}


def _text(content: str | list[dict[str, Any]]) -> str:
    if not isinstance(content, str):
        content = "\n".join(block["text"] for block in content if block["type"].lower() == "text")
    # JSON can hold half of a character, and UTF-8 cannot.
    return content.encode(errors="replace").decode().strip()


def _seconds(timestamp: str) -> float:
    return datetime.fromisoformat(timestamp).timestamp()
