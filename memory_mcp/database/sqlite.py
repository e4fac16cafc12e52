"""A SQLite file that many processes and threads use at once."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

BUSY_SECONDS = 30
WAL_LIMIT_BYTES = 4 << 20


class Database:
    """One connection, opened on first use and lent to one thread at a time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None

    @contextmanager
    def read(self) -> Iterator[sqlite3.Connection]:
        """Read from one consistent state."""
        with self._transaction("BEGIN") as db:
            yield db

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        """Write all or nothing. A transaction inside this one joins it; never start one inside `read`."""
        with self._transaction("BEGIN IMMEDIATE") as db:
            yield db

    def close(self) -> None:
        with self._lock:
            if self._connection is not None:
                self._connection.close()
                self._connection = None

    def _prepare(self, db: sqlite3.Connection) -> None:
        """Bring a new connection, and the file behind it, into the shape that callers expect."""

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._lock:
            db = self._connection = self._connection or self._open()
            if db.in_transaction:
                yield db
                return
            db.execute(begin)
            with db:
                yield db

    def _open(self) -> sqlite3.Connection:
        make_private_folder(self.path.parent)
        db = sqlite3.connect(self.path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        try:
            if db.execute("PRAGMA journal_mode").fetchone()[0] != "wal":
                from filelock import FileLock

                # The switch to WAL ignores the busy time-out, so two first starts must take turns.
                with FileLock(f"{self.path}.lock"):
                    db.execute("PRAGMA journal_mode = WAL")
            db.execute(f"PRAGMA journal_size_limit = {WAL_LIMIT_BYTES}")
            self._prepare(db)
        except BaseException:
            db.close()
            raise
        return db


def is_damage(error: Exception) -> bool:
    if isinstance(error, UnicodeDecodeError):
        # SQLite's message quotes the damaged part, so Python could not even read the message.
        return error.object.startswith(b"malformed database")
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or "Could not decode to UTF-8" in str(
        error
    )


class UnsoundError(sqlite3.DatabaseError):
    """Damage that a check has found."""

    sqlite_errorcode = sqlite3.SQLITE_CORRUPT


def make_private_folder(folder: Path) -> None:
    """Create a folder, and any that are missing above it, for this user alone."""
    if not folder.is_dir():
        # A Windows drive that does not exist is its own parent.
        if folder.parent != folder:
            make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
