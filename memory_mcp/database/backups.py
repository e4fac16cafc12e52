"""Copies of the notes database: one a day, and one before each migration."""

import os
import sqlite3
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, closing
from pathlib import Path

from memory_mcp.database.sqlite import UnsoundError, make_private_folder

DAYS_KEPT = 7
_UNFINISHED = "unfinished.db"


def folder(home: Path) -> Path:
    return home / "backups"


def existing(home: Path) -> list[Path]:
    """Return the backups, oldest first."""
    return sorted(folder(home).glob("notes-*.db"), key=lambda path: path.stem)


def today() -> str:
    return time.strftime("%Y-%m-%d", time.localtime(time.time()))


def make_daily(db: sqlite3.Connection, home: Path) -> None:
    """Make today's backup, unless there is one. Old ones go only once a sound new one is on disk."""
    target = folder(home) / f"notes-{today()}.db"
    if target.exists():
        return
    with _lock(home):
        if not target.exists():
            _copy(db, target)
            for old in sorted(folder(home).glob("notes-????-??-??.db"))[:-DAYS_KEPT]:
                if old != target:
                    old.unlink()


def make_before_migration(db: sqlite3.Connection, home: Path, version: int) -> None:
    with _lock(home):
        _copy(db, folder(home) / f"notes-{today()}-format-{version}.db")


def scrub(home: Path, erase: Callable[[sqlite3.Connection], object]) -> list[Path]:
    """Run `erase` in a transaction on each backup, and leave no trace of what it deletes.

    Call this once the same has been committed to the notes themselves. A backup may have an older format.
    Return the backups that could not be changed, and so may still hold it.
    """
    failed = []
    with _lock(home):
        (folder(home) / _UNFINISHED).unlink(missing_ok=True)
        for path in existing(home):
            try:
                with closing(sqlite3.connect(path)) as db:
                    db.row_factory = sqlite3.Row
                    db.execute("PRAGMA foreign_keys = ON")
                    if db.execute("SELECT 1 FROM sqlite_schema WHERE name = 'notes'").fetchone():
                        with db:
                            erase(db)
                            # The keyword index only marks words as deleted, until it is merged.
                            db.execute("INSERT INTO note_terms (note_terms) VALUES ('optimize')")
                        db.execute("VACUUM")
            except sqlite3.DatabaseError:
                failed.append(path)
    return failed


def _lock(home: Path) -> AbstractContextManager[object]:
    from filelock import FileLock

    make_private_folder(folder(home))
    return FileLock(folder(home) / "lock")


def _copy(db: sqlite3.Connection, target: Path) -> None:
    unfinished = target.with_name(_UNFINISHED)
    unfinished.unlink(missing_ok=True)
    unfinished.touch(mode=0o600)
    try:
        db.execute("VACUUM INTO ?", (str(unfinished),))
        with closing(sqlite3.connect(unfinished)) as copy:
            if (verdict := copy.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise UnsoundError(verdict)
        with unfinished.open("rb+") as file:
            os.fsync(file.fileno())
        unfinished.replace(target)
    finally:
        unfinished.unlink(missing_ok=True)
