"""A repository's index on disk: each content's parse once, and what each checkout's files hold."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from memory_mcp.codebase.index.parse import Blob
from memory_mcp.codebase.tree.scan import Entry
from memory_mcp.database.derived import DerivedDatabase, DiscardedError, sealed, unsealed
from memory_mcp.database.sqlite import UnsoundError

# Parses that no checkout holds are kept for a while, since branches are switched back and forth.
KEEP_UNUSED_SECONDS = 7 * 86_400
COLLECT_EVERY_SECONDS = 86_400
SPARE_BLOBS = 200

_SCHEMA = """
CREATE TABLE IF NOT EXISTS blobs (
    key BLOB NOT NULL UNIQUE, skipped TEXT, symbols INTEGER, summary TEXT, about TEXT,
    header BLOB, chunks BLOB, postings BLOB, checksum INTEGER
);
CREATE TABLE IF NOT EXISTS facts (key BLOB NOT NULL UNIQUE, facts BLOB, checksum INTEGER);
CREATE TABLE IF NOT EXISTS checkouts (id INTEGER PRIMARY KEY, root TEXT NOT NULL UNIQUE);
CREATE TABLE IF NOT EXISTS files (
    checkout INTEGER, path TEXT, signature INTEGER, key BLOB, skipped TEXT, PRIMARY KEY (checkout, path)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS unused (key BLOB PRIMARY KEY, since REAL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS next_collection AS SELECT 0 AS time, 0 AS blobs;
"""
_CHECKOUT = "(SELECT id FROM checkouts WHERE root = ?)"


class IndexStore:
    def __init__(self, folder: Path) -> None:
        self.database = DerivedDatabase(folder / "index.db", _SCHEMA)

    def entries(self, root: Path) -> dict[str, Entry]:
        with self.database.read() as db:
            query = f"SELECT path, signature, key, skipped FROM files WHERE checkout = {_CHECKOUT}"
            return {path: Entry(*entry) for path, *entry in db.execute(query, (str(root),))}

    def save_entries(self, root: Path, changed: dict[str, Entry], removed: Iterable[str]) -> None:
        with self.database.write() as db:
            db.execute("INSERT OR IGNORE INTO checkouts (root) VALUES (?)", (str(root),))
            (checkout,) = db.execute(f"SELECT {_CHECKOUT}", (str(root),)).fetchone()
            db.executemany(
                "DELETE FROM files WHERE checkout = ? AND path = ?", ((checkout, p) for p in removed)
            )
            rows = ((checkout, path, *entry) for path, entry in changed.items())
            db.executemany("REPLACE INTO files VALUES (?, ?, ?, ?, ?)", rows)

    def held(self, keys: Iterable[bytes]) -> set[bytes]:
        return {key for (key,) in self._select("key", keys)}

    def add(self, blobs: Sequence[Blob]) -> None:
        rows = [sealed(msgspec.structs.astuple(blob)[:-1]) for blob in blobs]
        facts = [sealed((blob.key, blob.facts)) for blob in blobs]
        with self.database.write() as db:
            db.executemany("INSERT OR IGNORE INTO blobs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
            db.executemany("INSERT OR IGNORE INTO facts VALUES (?, ?, ?)", facts)

    def blobs(self, keys: Iterable[bytes]) -> Iterator[Blob]:
        """Yield the parses that are stored under these keys, without their facts."""
        return (Blob(*row) for row in self._select("*", keys, unsealed))

    def facts(self, key: bytes) -> bytes:
        with self.database.read() as db:
            if row := db.execute("SELECT * FROM facts WHERE key = ?", (key,)).fetchone():
                return bytes(unsealed(row)[1])
            if self.held([key]):
                raise UnsoundError("A parse has lost its facts.")
        raise DiscardedError("The index was deleted or rebuilt during this call.")

    def clear(self) -> None:
        with self.database.write() as db:
            for table in ("blobs", "facts", "files", "checkouts", "unused"):
                db.execute(f"DELETE FROM {table}")
            self.database.start_generation()

    def summaries(self) -> list[tuple[str, str, str]]:
        """Return each path that any checkout has, with its summary and its prose."""
        with self.database.read() as db:
            return list(db.execute("SELECT DISTINCT path, summary, about FROM files JOIN blobs USING (key)"))

    def chunk_records(self) -> bytes:
        with self.database.read() as db:
            return b"".join(chunks for (chunks,) in db.execute("SELECT chunks FROM blobs"))

    def is_due_for_collection(self) -> bool:
        with self.database.read() as db:
            due = "SELECT time < ? OR blobs < (SELECT count(*) FROM blobs) FROM next_collection"
            return bool(db.execute(due, (time.time(),)).fetchone()[0])

    def collect(self) -> bool:
        """Remove checkouts that are gone and parses that are long unused. Say if any parse went."""
        now = time.time()
        with self.database.write() as db:
            for checkout, root in db.execute("SELECT id, root FROM checkouts").fetchall():
                if not Path(root).is_dir():
                    db.execute("DELETE FROM files WHERE checkout = ?", (checkout,))
                    db.execute("DELETE FROM checkouts WHERE id = ?", (checkout,))
            used = {key for (key,) in db.execute("SELECT DISTINCT key FROM files")}
            since = dict(db.execute("SELECT key, since FROM unused").fetchall())
            newest_first = db.execute("SELECT key FROM blobs ORDER BY rowid DESC").fetchall()
            unused = {key: since.get(key, now) for (key,) in newest_first if key not in used}
            recent = (item for item in unused.items() if item[1] > now - KEEP_UNUSED_SECONDS)
            kept = dict(islice(recent, len(used) // 2 + SPARE_BLOBS))
            doomed = [(key,) for key in unused if key not in kept]
            db.execute("DELETE FROM unused")
            db.executemany("INSERT INTO unused VALUES (?, ?)", kept.items())
            db.executemany("DELETE FROM blobs WHERE key = ?", doomed)
            db.executemany("DELETE FROM facts WHERE key = ?", doomed)
            allowed = len(used) + len(kept) + len(used) // 4 + SPARE_BLOBS
            db.execute(
                "UPDATE next_collection SET time = ?, blobs = ?", (now + COLLECT_EVERY_SECONDS, allowed)
            )
            if doomed:
                self.database.start_generation()
            return bool(doomed)

    def _select(
        self, columns: str, keys: Iterable[bytes], read: Callable[[Any], Any] = tuple
    ) -> Iterator[Any]:
        waiting = iter(keys)
        while batch := list(islice(waiting, 500)):
            with self.database.read() as db:
                marks = ",".join("?" * len(batch))
                query = f"SELECT {columns} FROM blobs WHERE key IN ({marks})"
                rows = [read(row) for row in db.execute(query, batch)]
            yield from rows
