"""Queues the conversation's transcript for read_inbox."""

import os
from pathlib import Path
from typing import Any

from memory_mcp.notes.conversations import Conversation, Queued
from memory_mcp.scopes.folders import Folders


def respond(home: Path, event: dict[str, Any]) -> list[str]:
    folder = os.path.realpath(event["cwd"])
    if transcript := event.get("transcript_path"):
        worktree = Folders(str(home)).worktree_around(folder)
        root, location = (worktree.root, worktree.location) if worktree else (folder, folder)
        queued = Queued(os.path.abspath(os.path.expanduser(transcript)), root, location)
        Conversation(home, event["session_id"]).queue(queued)
    # Any context would make the agent go on.
    return []
