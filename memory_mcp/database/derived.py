"""Databases whose content can be made again, and so may vanish or be thrown away."""

import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from memory_mcp.database.sqlite import Database, UnsoundError, is_damage


class DiscardedError(sqlite3.DatabaseError):
    """Derived data was damaged or went missing during a call. The same call will make it again."""


def sealed(row: Sequence[Any]) -> tuple[Any, ...]:
    """Add a checksum to a row. SQLite notices damage to its own structures, but not inside a value."""
    return (*row, _checksum(row))


def unsealed(row: Sequence[Any]) -> Sequence[Any]:
    """Return a row without its checksum. Call this inside the transaction, which a wrong one discards."""
    if row[-1] != _checksum(row[:-1]):
        raise UnsoundError("A row's checksum is wrong.")
    return row[:-1]


def _checksum(row: Sequence[Any]) -> int:
    checksum = 0
    for value in row:
        checksum = zlib.crc32(value if isinstance(value, bytes) else str(value).encode(), checksum)
    return checksum


class DerivedDatabase(Database):
    """Starts afresh when its file is deleted or damaged."""

    def __init__(self, path: Path, schema: str) -> None:
        super().__init__(path)
        # The first number is random so that a file made again is never taken for the old one.
        generation = "CREATE TABLE IF NOT EXISTS generation AS SELECT random() / 2 AS number;"
        self._script = f"BEGIN IMMEDIATE; {schema} {generation} COMMIT;"
        self._inode: int | None = None

    def generation(self) -> int:
        """Return a number that changes whenever rows were removed, which is when caches must go."""
        with self.read() as db:
            match db.execute("SELECT number FROM generation").fetchone():
                case (int(number),):
                    return number
            raise UnsoundError("It has no generation.")

    def start_generation(self) -> None:
        with self.write() as db:
            db.execute("UPDATE generation SET number = number + 1")

    def _prepare(self, db: sqlite3.Connection) -> None:
        db.execute("PRAGMA synchronous = NORMAL")
        if not _tables(db):
            db.executescript(self._script)
        with closing(sqlite3.connect(":memory:", isolation_level=None)) as model:
            model.executescript(self._script)
            if _tables(db) != _tables(model):
                raise UnsoundError("Its tables are not those expected.")
        self._inode = self._inode_on_disk()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._lock:
            is_inner = self._connection is not None and self._connection.in_transaction
            if not is_inner and self._inode != self._inode_on_disk():
                self.close()
            try:
                with super()._transaction(begin) as db:
                    yield db
            except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
                if is_inner or not is_damage(error):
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


def _tables(db: sqlite3.Connection) -> set[tuple[bytes | None]]:
    return set(db.execute("SELECT CAST(sql AS BLOB) FROM sqlite_schema"))
