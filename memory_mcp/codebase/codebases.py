"""The indexes that this process has open."""

import threading
from functools import partial

from memory_mcp.backends.embeddings import Embeddings
from memory_mcp.codebase.index.checkout import CheckoutIndex, Update
from memory_mcp.codebase.index.pool import ParserPool
from memory_mcp.codebase.index.repository import Progress, RepositoryIndex
from memory_mcp.codebase.index.roots import remove_abandoned
from memory_mcp.codebase.meaning import Meaning, drop_unused_vectors
from memory_mcp.codebase.snapshot import Snapshot
from memory_mcp.errors import RefusalError
from memory_mcp.scopes.model import Checkout, Scope
from memory_mcp.settings import Settings

# Past this many, the checkout used longest ago leaves memory. Its index stays on disk.
MOST_OPEN_CHECKOUTS = 24
# The call that found a change is answered before its embedding begins.
EMBEDDING_DELAY_SECONDS = 0.5


class Codebases:
    def __init__(self, settings: Settings, embeddings: Embeddings, pool: ParserPool | None = None) -> None:
        self._settings, self._embeddings = settings, embeddings
        self.pool = pool or ParserPool(settings.index_file_concurrency)
        self._closing = threading.Event()
        self._lock = threading.Lock()
        self._repositories: dict[str, RepositoryIndex] = {}
        self._checkouts: dict[tuple[str, Checkout], CheckoutIndex] = {}

    def snapshot(self, scope: Scope, time_limit: float | None) -> Snapshot:
        """Return the working tree as it is now. Past the time limit it is partial, and the work goes on."""
        return self.update(scope, time_limit).snapshot

    def update(
        self, scope: Scope, time_limit: float | None, rebuild: bool = False, progress: Progress | None = None
    ) -> Update:
        return self._open(scope).update(time_limit, rebuild, progress)

    def meaning(self, scope: Scope, snapshot: Snapshot) -> Meaning:
        return self._meaning(self._open(scope).repository, snapshot)

    def opened(self) -> list[CheckoutIndex]:
        with self._lock:
            return list(self._checkouts.values())

    def close(self) -> None:
        self._closing.set()
        self.pool.close()
        for checkout in self._checkouts.values():
            checkout.close()
        for repository in self._repositories.values():
            repository.store.database.close()

    def _open(self, scope: Scope) -> CheckoutIndex:
        if scope.checkout is None:
            raise RefusalError(
                f"{scope.branch} is checked out nowhere. Pass a working tree's path as `repo`."
            )
        id_ = scope.repository.id
        with self._lock:
            if id_ not in self._repositories:
                folder = self._settings.index_folder / id_
                self._repositories[id_] = RepositoryIndex(folder, self.pool, self._closing)
            repository = self._repositories[id_]
            index = self._checkouts.pop((id_, scope.checkout), None)
            index = index or CheckoutIndex(
                scope.checkout, repository, partial(self._after_change, repository)
            )
            self._checkouts[id_, scope.checkout] = index
            if len(self._checkouts) > MOST_OPEN_CHECKOUTS:
                del self._checkouts[next(iter(self._checkouts))]
                in_use = {repository_id for repository_id, _ in self._checkouts}
                self._repositories = {key: self._repositories[key] for key in in_use}
            return index

    def _meaning(self, repository: RepositoryIndex, snapshot: Snapshot) -> Meaning:
        return Meaning(snapshot, self._embeddings, self._embeddings.store(repository.folder))

    def _after_change(self, repository: RepositoryIndex, snapshot: Snapshot) -> None:
        if repository.store.is_due_for_collection():
            remove_abandoned(self._settings.index_folder)
            if repository.store.collect():
                drop_unused_vectors(repository.store, self._embeddings.store(repository.folder))
        self._meaning(repository, snapshot).embed_in_background(EMBEDDING_DELAY_SECONDS)
