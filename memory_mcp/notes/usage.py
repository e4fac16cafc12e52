"""When notes were last of use, which keeps them from fading. No reply waits for it to be written."""

import sqlite3
import threading
import time
from collections.abc import Iterable
from contextlib import suppress

from memory_mcp.database.notes import NotesDatabase
from memory_mcp.errors import RefusalError
from memory_mcp.notes import store
from memory_mcp.notes.model import DAY, Note

_DELAY_SECONDS = 5


class Usage:
    def __init__(self, database: NotesDatabase) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._used: set[int] = set()
        self._timer: threading.Timer | None = None

    def mark(self, notes: Iterable[Note]) -> None:
        yesterday = time.time() - DAY
        with self._lock:
            self._used.update(note.number for note in notes if max(note.touched, note.used or 0) < yesterday)
            if self._used and not self._timer:
                self._timer = threading.Timer(_DELAY_SECONDS, self.flush)
                self._timer.daemon = True
                self._timer.start()

    def flush(self) -> None:
        with self._lock:
            used, self._used = self._used, set()
            if self._timer:
                self._timer.cancel()
            self._timer = None
        if used:
            # Losing this costs a note a little rank, which is no reason to fail a read.
            with suppress(sqlite3.Error, RefusalError), self._database.write() as db:
                parameters = {"now": time.time(), "used": store.to_json(list(used))}
                db.execute(f"UPDATE notes SET used = :now WHERE number IN {store.among('used')}", parameters)
