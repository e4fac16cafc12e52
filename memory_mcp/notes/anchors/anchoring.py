"""A home's anchors, held against the checkout that a call comes from."""

import logging
import sqlite3
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from memory_mcp.codebase.snapshot import Snapshot
from memory_mcp.database.notes import NotesDatabase
from memory_mcp.errors import RefusalError
from memory_mcp.notes import store
from memory_mcp.notes.anchors import accepting, versions
from memory_mcp.notes.anchors.accepting import Sighting
from memory_mcp.notes.anchors.judging import Judged, judge
from memory_mcp.notes.anchors.mentions import mentions_in
from memory_mcp.notes.anchors.places import Places, Tie
from memory_mcp.notes.model import Note
from memory_mcp.notes.visibility import BY_SCOPE, View
from memory_mcp.scopes.model import Scope

if TYPE_CHECKING:
    from memory_mcp.codebase.codebases import Codebases

log = logging.getLogger(__name__)

# How long a call about notes waits for a checkout's first index. Notes are of use without it.
INDEX_SECONDS = 10
# How long a read spends on notes that wait for their anchors. The next read goes on.
PASSING_SECONDS = 0.05
# Waiting notes are anchored in transactions of this many, so that other writers get their turn.
_BATCH = 8


class Anchoring:
    def __init__(self, database: NotesDatabase, codebases: "Codebases") -> None:
        self._database, self._codebases = database, codebases
        self._places: dict[str, Places] = {}

    def code(self, scope: Scope, time_limit: float | None) -> Snapshot | None:
        """Return the asker's working tree, if there is one. Never call this inside a transaction."""
        if scope.checkout:
            # Notes are the precious part, and are written and read whatever is wrong with the index.
            try:
                return self._codebases.snapshot(scope, min(time_limit or INDEX_SECONDS, INDEX_SECONDS))
            except (RefusalError, sqlite3.Error, OSError) as error:
                log.warning("The code of %s could not be read: %s", scope.repository.name, error)
        return None

    def places(self, repository: str) -> Places:
        return self._places.setdefault(repository, Places(repository))

    def has_any(self, scope: Scope) -> bool:
        """Whether there may be notes on code, and so a reason to look at the working tree."""
        with self._database.read() as db:
            return bool(self.places(scope.repository.id).files(db) or _waiting(db, View.of(scope), 1))

    def caught_up(self, scope: Scope, time_limit: float | None) -> Snapshot | None:
        """Return the working tree if there are notes on code, having anchored some of those that wait."""
        snapshot = self.code(scope, time_limit) if self.has_any(scope) else None
        self.catch_up(View.of(scope), snapshot)
        return snapshot

    def sight(self, scope: Scope, time_limit: float | None, text: str, named: list[str] | None) -> Sighting:
        mentions = mentions_in(text)
        snapshot = self.code(scope, time_limit) if mentions or named else None
        with self._database.read() as db:
            return accepting.sight(db, snapshot, mentions, named or [])

    def judged(self, scope: Scope, time_limit: float | None, notes: list[Note]) -> dict[int, list[Judged]]:
        """Return the anchors of those notes that have any, by the note's number."""
        with self._database.read() as db:
            held = versions.of_notes(db, (note.number for note in notes))
        waiting = [note for note in notes if note.unanchored]
        return self.judged_in(self.code(scope, time_limit) if held or waiting else None, notes)

    def judged_in(self, snapshot: Snapshot | None, notes: list[Note]) -> dict[int, list[Judged]]:
        if snapshot:
            self._anchor(snapshot, [note for note in notes if note.unanchored])
        with self._database.read() as db:
            held = versions.of_notes(db, (note.number for note in notes))
            return {number: judge(db, snapshot, anchors) for number, anchors in held.items()}

    def ties(
        self, view: View, snapshot: Snapshot | None, files: Iterable[str], wanted: Callable[[str], bool]
    ) -> list[Tie]:
        with self._database.read() as db:
            return self.places(view.repository).ties(db, view, snapshot, set(files), wanted)

    def catch_up(
        self, view: View, snapshot: Snapshot | None, seconds: float | None = PASSING_SECONDS
    ) -> None:
        """Anchor the view's notes that were written before there was code, for about this long."""
        start = time.monotonic()
        while snapshot and (seconds is None or time.monotonic() - start < seconds):
            with self._database.read() as db:
                waiting = _waiting(db, view, _BATCH)
            if not self._anchor(snapshot, waiting):
                return

    def _anchor(self, snapshot: Snapshot, notes: list[Note]) -> bool:
        """Say whether any of the notes got its anchors."""
        if notes and not snapshot.partial:
            # A read must still be answered from a full disk.
            with suppress(sqlite3.OperationalError):
                with self._database.write() as db:
                    notes = [n for n in store.by_numbers(db, (n.number for n in notes)) if n.unanchored]
                    for note in notes:
                        accepting.catch_up(db, snapshot, note)
                return not all(note.unanchored for note in notes)
        return False


def _waiting(db: sqlite3.Connection, view: View, limit: int) -> list[Note]:
    query = f"SELECT number FROM notes AS n INDEXED BY notes_unanchored WHERE unanchored AND {BY_SCOPE}"
    numbers = db.execute(f"{query} LIMIT {limit}", view._asdict()).fetchall()
    return store.by_numbers(db, (number for (number,) in numbers)) if numbers else []
