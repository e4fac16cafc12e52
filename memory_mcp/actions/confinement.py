"""What a client on the network may read: code below CODE_WORKSPACE, and checkouts indexed on this machine."""

import os
from copy import copy
from dataclasses import replace

from memory_mcp.actions.home import Home
from memory_mcp.codebase.index.roots import indexed_roots
from memory_mcp.errors import RefusalError
from memory_mcp.scopes.folders import Folders, is_within
from memory_mcp.scopes.gitdir import Worktree
from memory_mcp.scopes.model import Purpose, Scope
from memory_mcp.scopes.repositories import Repositories
from memory_mcp.settings import Settings


def confined(home: Home) -> Home:
    """Return the same home, held to the allowed folders. Every action reaches code through a scope."""
    remote = copy(home)
    remote.repositories = _ConfinedRepositories(home.repositories)
    return remote


class _ConfinedFolders(Folders):
    def __init__(self, settings: Settings) -> None:
        super().__init__(str(settings.home))
        self._index_folder = settings.index_folder
        self._roots = {str(settings.code_workspace)} if settings.code_workspace else set()

    def allows(self, path: str) -> bool:
        real = os.path.realpath(path)
        if not any(is_within(real, root) for root in self._roots):
            self._roots = self._roots | indexed_roots(self._index_folder)
        return any(is_within(real, root) for root in self._roots)

    def require(self, path: str) -> None:
        # The same words whether or not the path exists, and none about where a link leads.
        if not self.allows(path):
            raise RefusalError(
                f"{path} is outside the folders that can be read over HTTP. On the server, set "
                "CODE_WORKSPACE to a folder that holds it, or run `memory-mcp index` in it."
            )

    def locate(self, path: str) -> str:
        self.require(path)
        return super().locate(path)

    def worktree_around(self, folder: str) -> Worktree | None:
        worktree = super().worktree_around(folder)
        return worktree if worktree and self.allows(worktree.root) else None


class _ConfinedRepositories(Repositories):
    folders: _ConfinedFolders

    def __init__(self, local: Repositories) -> None:
        super().__init__(local.settings, local.database, local.move_notes)
        self.folders = _ConfinedFolders(local.settings)
        http = local.settings.http
        is_loopback = http.host in ("127.0.0.1", "::1", "localhost")
        self.is_shared = bool(not is_loopback or http.public_url or http.allowed_hosts)

    def resolve(self, repo: str, branch: str | None = None, purpose: Purpose = "read") -> Scope:
        scope = super().resolve(repo, branch, purpose)
        # A name or a branch can lead to a worktree anywhere.
        if scope.checkout and not self.folders.allows(str(scope.checkout.root)):
            if purpose in ("code", "index"):
                self.folders.require(str(scope.checkout.root))
            return replace(scope, checkout=None)
        return scope
