"""Keeping one checkout's snapshot in step with its working tree."""

import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, replace

from memory_mcp.codebase.index.repository import Progress, RepositoryIndex
from memory_mcp.codebase.snapshot import Snapshot
from memory_mcp.codebase.tree.scan import Entry, WorkingTree
from memory_mcp.database.derived import DiscardedError
from memory_mcp.scopes.model import Checkout

# A file that changes while it is parsed, or an index deleted meanwhile, calls for another pass.
_MOST_PASSES = 3


@dataclass(frozen=True)
class Update:
    snapshot: Snapshot
    skipped_folders: Counter[str]
    parsed: int = 0
    removed: int = 0


class CheckoutIndex:
    def __init__(
        self, checkout: Checkout, repository: RepositoryIndex, after_change: Callable[[Snapshot], None]
    ) -> None:
        self.checkout, self.repository = checkout, repository
        self._after_change = after_change
        self._lock = threading.Lock()
        self._running: Future[Update] | None = None
        self._tree: WorkingTree | None = None
        self._generation: int | None = None
        # The files as the store has them, as the running update found them, and as `_latest` shows them.
        self._saved: dict[str, Entry] = {}
        self._scanned: dict[str, Entry] | None = None
        self._shown: dict[str, Entry] | None = None
        self._latest: Update | None = None
        self._settled = False

    @property
    def latest(self) -> Snapshot | None:
        """The working tree as it was last seen."""
        return latest.snapshot if (latest := self._latest) else None

    def update(
        self, time_limit: float | None, rebuild: bool = False, progress: Progress | None = None
    ) -> Update:
        """Return the working tree as it is now or, after the time limit, the part of it that is ready."""
        deadline = None if time_limit is None else time.monotonic() + time_limit
        while True:
            with self._lock:
                running, started_here = self._running, False
                if running is None or running.done():
                    if not rebuild and self._latest and self._is_current():
                        return replace(self._latest, parsed=0, removed=0)
                    running = self._running = self._start(rebuild, progress)
                    started_here = True
            if not wait([running], None if deadline is None else max(0, deadline - time.monotonic())).done:
                return Update(self._snapshot(self._scanned), Counter())
            # An update that began before this call may have missed an edit, so look again after it.
            if started_here:
                return running.result()

    def close(self) -> None:
        if self._running:
            wait([self._running], timeout=2)
        if self._tree:
            self._tree.close()

    def _is_current(self) -> bool:
        try:
            unchanged = self._settled and self._tree is not None and self._tree.is_unchanged()
            return unchanged and self.repository.store.database.generation() == self._generation
        except DiscardedError:
            return False

    def _start(self, rebuild: bool, progress: Progress | None) -> "Future[Update]":
        future: Future[Update] = Future()
        self._settled, self._scanned = False, None

        def run() -> None:
            try:
                future.set_result(self._catch_up(rebuild, progress))
            except BaseException as error:  # noqa: BLE001 - the caller raises it.
                future.set_exception(error)

        threading.Thread(target=run, name="index", daemon=True).start()
        return future

    def _catch_up(self, rebuild: bool, progress: Progress | None) -> Update:
        if rebuild:
            with self.repository.writing():
                self.repository.store.clear()
        parsed = removed = 0
        for passes_left in reversed(range(_MOST_PASSES)):
            try:
                update = self._latest = self._pass(progress)
            except DiscardedError:
                if not passes_left:
                    raise
                continue
            parsed, removed = parsed + update.parsed, removed + update.removed
            if not update.snapshot.partial:
                self._settled = True
                break
        return replace(update, parsed=min(parsed, len(update.snapshot.files)), removed=removed)

    def _pass(self, progress: Progress | None) -> Update:
        tree, root = self._working_tree(), self.checkout.root
        tree.scan()
        entries = self._scanned = tree.entries
        previous = self._latest.snapshot if self._latest else None
        if previous and not previous.partial and entries is self._shown:
            return Update(previous, tree.skipped_folders)

        # Saved before parsing, so that no other process takes the new parses for unused ones.
        changed = {path: entry for path, entry in entries.items() if entry != self._saved.get(path)}
        removed = self._saved.keys() - entries.keys()
        if changed or removed:
            self.repository.store.save_entries(root, changed, removed)
        self._saved = entries
        parsed = self.repository.parse(root, {e.key: path for path, e in entries.items() if e.key}, progress)
        snapshot = self._snapshot(entries)
        if previous and snapshot.shows_the_same_as(previous):
            snapshot = previous
        else:
            self._after_change(snapshot)
        if snapshot.partial:
            # A key that no parse came back for may be damaged, so those files are hashed again.
            tree.keep_only(self.repository.load(()))
        self._shown = entries
        count = sum(key in parsed for key in snapshot.files.values()) if parsed else 0
        return Update(snapshot, tree.skipped_folders, count, len(removed))

    def _working_tree(self) -> WorkingTree:
        generation = self.repository.store.database.generation()
        if self._tree is None or generation != self._generation:
            self._saved = self.repository.store.entries(self.checkout.root)
            if self._tree:
                self._tree.close()
            self._tree, self._latest = WorkingTree(self.checkout, self._saved), None
            self._generation = generation
        return self._tree

    def _snapshot(self, entries: dict[str, Entry] | None) -> Snapshot:
        corpus = self.repository.load(entry.key for entry in (entries or {}).values() if entry.key)
        previous = self._latest.snapshot if self._latest else None
        return Snapshot(self.checkout.root, entries, corpus, self.repository.store, previous)
