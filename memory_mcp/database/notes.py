"""The notes database: the only precious data, backed up daily and migrated in ordered steps."""

import sqlite3
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memory_mcp.database import backups
from memory_mcp.database.sqlite import Database, is_damage
from memory_mcp.errors import RefusalError

# A released step never changes: add another.
MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))


class NotesDatabase(Database):
    """Rows come as `sqlite3.Row`, and a write is on disk when it returns."""

    def __init__(self, home: Path, daily_backup: bool = True) -> None:
        super().__init__(home / "notes.db")
        self._home = home
        self._daily_backup = daily_backup
        self._backed_up_on: str | None = None

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        with super().write() as db:
            # A server can outlive an upgrade that another process has applied.
            self._version(db)
            yield db

    def compact(self) -> bool:
        """Rewrite the file, so that nothing deleted stays in it. Say whether the log could be emptied too."""
        with self._lock:
            db = self._connection = self._connection or self._open()
            db.execute("VACUUM")
            return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

    def damaged(self, evidence: object) -> RefusalError:
        if copies := backups.existing(self._home):
            advice = f"then copy the latest backup, {copies[-1]}, to {self.path}."
        else:
            advice = "to start afresh. There is no backup, but `.recover` in sqlite3 may save notes from it."
        return RefusalError(
            f"{self.path} is damaged ({evidence!s:.100}), and has been left as it is. Close every "
            f"client, and move it and any notes.db-wal and notes.db-shm to another folder, {advice}"
        )

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock:
                if self._daily_backup and self._backed_up_on != backups.today():
                    self._back_up()
                with super()._transaction(begin) as db:
                    yield db
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            if is_damage(error):
                raise self.damaged(error) from error
            raise

    def _back_up(self) -> None:
        db = self._connection = self._connection or self._open()
        if db.in_transaction:
            return
        try:
            # With no notes there is nothing to save, and an empty copy would push out a useful one.
            if not db.execute("SELECT EXISTS (SELECT 1 FROM notes)").fetchone()[0]:
                return
            backups.make_daily(db, self._home)
        except (sqlite3.OperationalError, OSError) as error:
            import logging

            logging.getLogger(__name__).warning("Today's backup of the notes failed: %s", error)
        self._backed_up_on = backups.today()

    def _open(self) -> sqlite3.Connection:
        # SQLite would take a file that a crash has emptied for a new one.
        if self.path.exists() and not self.path.stat().st_size and backups.existing(self._home):
            raise self.damaged("it is empty")
        if not self.path.exists():
            # The user may have made the folder, to put `.env` in it. One like /tmp is not ours to close.
            with suppress(OSError):
                if not (mode := self._home.stat().st_mode) & stat.S_ISVTX:
                    self._home.chmod(mode & 0o700)
        return super()._open()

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
            if 0 < done < len(MIGRATIONS):
                backups.make_before_migration(db, self._home, done)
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
