"""The notes database: the only precious data, migrated in ordered steps."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memory_mcp.database.sqlite import Database
from memory_mcp.errors import RefusalError

# A released step never changes: add another.
MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))


class NotesDatabase(Database):
    """Rows come as `sqlite3.Row`, and a write is on disk when it returns."""

    def __init__(self, home: Path) -> None:
        super().__init__(home / "notes.db")

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        with super().write() as db:
            # A server can outlive an upgrade that another process has applied.
            self._version(db)
            yield db

    def _prepare(self, db: sqlite3.Connection) -> None:
        db.row_factory = sqlite3.Row
        db.execute("PRAGMA synchronous = FULL")
        if self._version(db) < len(MIGRATIONS):
            self._migrate(db)
        db.execute("PRAGMA foreign_keys = ON")

    def _migrate(self, db: sqlite3.Connection) -> None:
        from filelock import FileLock

        with FileLock(f"{self.path}.lock"):
            done = self._version(db)
            for number, step in enumerate(MIGRATIONS[done:], start=done + 1):
                script = step.read_text(encoding="utf-8")
                db.executescript(f"BEGIN IMMEDIATE;\n{script}\nPRAGMA user_version = {number};\nCOMMIT;")

    def _version(self, db: sqlite3.Connection) -> int:
        version = int(db.execute("PRAGMA user_version").fetchone()[0])
        if version > len(MIGRATIONS):
            raise RefusalError(
                f"{self.path} has format {version}, and this memory-mcp knows formats up to "
                f"{len(MIGRATIONS)}. Upgrade memory-mcp and restart it. Nothing was changed."
            )
        return version
