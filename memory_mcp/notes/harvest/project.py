"""The folders in which a repository has been worked on, and what their reflogs say of branches."""

import os
import re
from functools import cache, cached_property
from pathlib import Path

from memory_mcp.notes import conversations
from memory_mcp.scopes import reflog
from memory_mcp.scopes.folders import is_within
from memory_mcp.scopes.git import refs
from memory_mcp.scopes.gitdir import HEADS
from memory_mcp.scopes.model import Repository
from memory_mcp.scopes.repositories import Repositories


class Project:
    """Made for one call, since it remembers what it finds."""

    def __init__(self, repositories: Repositories, repository: Repository) -> None:
        self.repository = repository
        self.home = repositories.settings.home
        # What the clients on this machine keep is their user's alone.
        self.is_shared = repositories.is_shared
        self._locations = locations = repositories.locations(repository)
        self._clones = {place.path for place in locations}
        self._folders = repositories.folders
        queued = [entry for entry in conversations.queue(self.home) if entry.location in self._clones]
        self.queued_transcripts = {Path(entry.transcript) for entry in queued}
        worktrees = {tree.root for place in locations for tree in place.worktrees()}
        self.roots = worktrees | {entry.root for entry in queued}
        self.holds = cache(self._holds)
        self._switches = cache(self._read_switches)

    def branch(self, folder: str, known: str | None, known_at: float, at: float) -> str | None:
        """Return today's name of the branch that a folder was on at a time, given an earlier one's."""
        branch, since = known, int(known_at)
        # The reflog has whole seconds.
        for entry in self._switches(folder) if known_at < at else ():
            if entry.switch and since <= entry.time <= at:
                branch, since = entry.switch[1], entry.time
        for entry in self._renames:
            if entry.rename and entry.rename[0] == branch and entry.time >= since:
                branch = entry.rename[1]
        return None if not branch or re.fullmatch(r"HEAD.*|[0-9a-f]{7,64}", branch) else branch

    @cached_property
    def _renames(self) -> list[reflog.Entry]:
        clones = [place.path for place in self._locations if place.has_git and not place.is_gone]
        logs = (reflog.read(clone, ref) for clone in clones for ref in refs(clone) if ref.startswith(HEADS))
        return sorted((entry for log in logs for entry in log if entry.rename), key=lambda entry: entry.time)

    def _holds(self, folder: str) -> bool:
        """Whether a folder is part of this repository, and not of another that lies inside it."""
        folder = os.path.realpath(folder)
        around = self._folders.worktree_around(folder)
        if around and around.location in self._clones:
            return True
        return any(
            is_within(folder, root) and not (around and is_within(around.root, root)) for root in self.roots
        )

    def _read_switches(self, folder: str) -> list[reflog.Entry]:
        worktree = self._folders.worktree_around(os.path.realpath(folder)) if os.path.isdir(folder) else None
        log = reflog.read(worktree.git_dir, "HEAD") if worktree and worktree.git_dir else []
        return [entry for entry in log if entry.switch]
