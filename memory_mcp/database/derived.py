"""Databases whose content can be made again, and so may vanish or be thrown away."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memory_mcp.database.sqlite import Database

_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class DiscardedError(sqlite3.DatabaseError):
    """Derived data was damaged or went missing during a call. The same call will make it again."""


class DerivedDatabase(Database):
    """Starts afresh when its file is deleted or damaged."""

    def __init__(self, path: Path, schema: str) -> None:
        super().__init__(path)
        self._schema = schema
        self._inode: int | None = None

    def generation(self) -> int:
        """Return a number that changes whenever rows were removed, which is when caches must go."""
        with self.read() as db:
            return int(db.execute("SELECT number FROM generation").fetchone()[0])

    def start_generation(self) -> None:
        with self.write() as db:
            db.execute("UPDATE generation SET number = number + 1")

    def _prepare(self, db: sqlite3.Connection) -> None:
        db.execute("PRAGMA synchronous = NORMAL")
        if not db.execute("PRAGMA user_version").fetchone()[0]:
            # The first number is random so that a file made again is never taken for the old one.
            db.executescript(f"""
                BEGIN IMMEDIATE;
                {self._schema}
                CREATE TABLE IF NOT EXISTS generation AS SELECT random() / 2 AS number;
                PRAGMA user_version = 1;
                COMMIT;
            """)
        self._inode = self._inode_on_disk()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._lock:
            idle = self._connection is not None and not self._connection.in_transaction
            if idle and self._inode != self._inode_on_disk():
                self.close()
            try:
                with super()._transaction(begin) as db:
                    yield db
            except sqlite3.DatabaseError as error:
                if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _DAMAGED:
                    raise
                self.close()
                for suffix in ("-wal", "-shm", ""):
                    Path(f"{self.path}{suffix}").unlink(missing_ok=True)
                raise DiscardedError(f"{self.path} was damaged and has been discarded.") from error

    def _inode_on_disk(self) -> int | None:
        try:
            return self.path.stat().st_ino
        except FileNotFoundError:
            return None
