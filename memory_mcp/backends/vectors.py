"""Vectors of one model, kept in SQLite by the text that they embed and searched with NumPy."""

import hashlib
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from memory_mcp.backends.embedder import Vectors
from memory_mcp.database.derived import DerivedDatabase

Keys = NDArray[np.int64]
Positions = NDArray[np.intp]
Mask = NDArray[np.bool_]

# Among more vectors than this, the signs of their components choose a few for exact comparison.
SHORTLIST = 1024
_LOAD_ROWS = 8192

_SCHEMA = """
CREATE TABLE IF NOT EXISTS vectors (id INTEGER PRIMARY KEY, key INTEGER NOT NULL UNIQUE, vector BLOB);
"""
_AMONG = "(SELECT value FROM json_each(?))"


def text_key(text: str) -> int:
    """Return the signed 64-bit number that a text's vector is stored under."""
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], signed=True)


class Remote(Protocol):
    """A server that holds a copy of a store's vectors."""

    def shortlist(self, view: "VectorView", query: Vectors, limit: int, positions: Positions) -> Positions:
        """Return some of the positions, with the `limit` nearest among them. In an outage, return all."""


class VectorStore:
    """A file that any process adds to, and this process's copy of it in memory."""

    def __init__(self, path: Path, remote: Remote | None = None) -> None:
        self.folder, self.remote = path.parent, remote
        self.database = DerivedDatabase(path, _SCHEMA)
        self.lock = threading.RLock()
        self._matrix = _Matrix(generation=None)

    def switch_to(self, path: Path) -> None:
        """Hold another model's vectors from now on. Views follow."""
        with self.lock:
            self.database.close()
            self.database = DerivedDatabase(path, _SCHEMA)

    def put(self, keys: Sequence[int], vectors: Vectors) -> None:
        # One byte a component loses about a thousandth of the cosine.
        scaled = np.rint(vectors * (127 / np.abs(vectors).max(axis=1, keepdims=True))).astype(np.int8)
        with self.database.write() as db:
            rows = [(key, row.tobytes()) for key, row in zip(keys, scaled, strict=True)]
            db.executemany("INSERT OR IGNORE INTO vectors (key, vector) VALUES (?, ?)", rows)

    def held(self, keys: Sequence[int]) -> set[int]:
        """Return those of the keys that have a vector."""
        with self.database.read() as db:
            return {
                key for (key,) in db.execute(f"SELECT key FROM vectors WHERE key IN {_AMONG}", _json(keys))
            }

    def remove(self, keys: Sequence[int]) -> None:
        with self.database.write() as db:
            if db.execute(f"DELETE FROM vectors WHERE key IN {_AMONG}", _json(keys)).rowcount:
                self.database.start_generation()

    def retain(self, keys: Keys) -> None:
        """Remove every vector but these."""
        with self.lock:
            matrix = self.loaded()
            self.remove(np.setdiff1d(matrix.keys[: matrix.size], keys).tolist())

    def view(self, keys: ArrayLike) -> "VectorView":
        return VectorView(self, keys)

    def get(self, keys: Sequence[int]) -> Vectors:
        """Return the keys' vectors, which are not of unit length."""
        with self.database.read() as db:
            blobs = dict(db.execute(f"SELECT key, vector FROM vectors WHERE key IN {_AMONG}", _json(keys)))
        return _unpacked([blobs[key] for key in keys])

    def end(self) -> tuple[int, int]:
        """Return the generation and its last row. Within a generation, rows are only added."""
        with self.database.read() as db:
            (last,) = db.execute("SELECT coalesce(max(id), 0) FROM vectors").fetchone()
            return self.database.generation(), last

    def after(self, row: int, limit: int) -> tuple[list[int], Keys, Vectors]:
        """Return the next rows: their numbers, keys and vectors."""
        with self.database.read() as db:
            query = "SELECT id, key, vector FROM vectors WHERE id > ? ORDER BY id LIMIT ?"
            rows = db.execute(query, (row, limit)).fetchall()
        keys = np.array([key for _, key, _ in rows], dtype=np.int64)
        return [number for number, _, _ in rows], keys, _unpacked([blob for _, _, blob in rows])

    def keys_after(self, row: int) -> list[int]:
        with self.database.read() as db:
            return [key for (key,) in db.execute("SELECT key FROM vectors WHERE id > ?", (row,))]

    def loaded(self) -> "_Matrix":
        """Return the copy in memory, with all that any process has stored so far."""
        with self.lock, self.database.read() as db:
            if (generation := self.database.generation()) != self._matrix.generation:
                self._matrix = _Matrix(generation)
            matrix = self._matrix
            cursor = db.execute(
                "SELECT id, key, vector FROM vectors WHERE id > ? ORDER BY id", (matrix.last,)
            )
            while rows := cursor.fetchmany(_LOAD_ROWS):
                matrix.append(rows)
            return matrix


class VectorView:
    """The vectors of a list of keys, addressed by position in that list. Any of them may still be missing."""

    def __init__(self, store: VectorStore, keys: ArrayLike) -> None:
        self.store = store
        self.keys: Keys = np.asarray(keys, dtype=np.int64)
        self._rows: Positions = np.full(len(self.keys), -1)
        self._matrix: _Matrix | None = None
        self._matched = 0

    def extend(self, keys: ArrayLike) -> None:
        with self.store.lock:
            added = np.asarray(keys, dtype=np.int64)
            rows = self._refresh().rows_of(added, since=0)
            self.keys, self._rows = np.append(self.keys, added), np.append(self._rows, rows)

    def missing(self) -> Positions:
        with self.store.lock:
            self._refresh()
            return np.flatnonzero(self._rows < 0)

    def similarity(self, query: Vectors, positions: ArrayLike) -> Vectors:
        """Return the cosine at each position, or 0 where there is no vector."""
        with self.store.lock:
            matrix = self._refresh()
            rows = self._rows[np.asarray(positions, dtype=np.intp)]
            cosines = np.zeros(len(rows), dtype=np.float32)
            if (held := rows >= 0).any():
                cosines[held] = matrix.cosines(query, rows[held])
            return cosines

    def nearest(self, query: Vectors, limit: int, allowed: Mask | None = None) -> Positions:
        """Return the allowed positions that are closest to the query, the closest first."""
        with self.store.lock:
            matrix, positions = self._usable(allowed)
            if not len(positions):
                return positions
            shortlist = 16 * limit + len(positions) // 128
            if len(positions) > max(SHORTLIST, shortlist):
                distances = matrix.sign_distances(query)[self._rows[positions]]
                positions = np.sort(positions[np.argpartition(distances, shortlist)[:shortlist]])
            cosines = matrix.cosines(query, self._rows[positions])
            return positions[np.argsort(-cosines, kind="stable")[:limit]]

    def search(self, query: Vectors, limit: int, allowed: Mask | None = None) -> Positions:
        """As `nearest`, but a vector server does the finding, if there is one and it can."""
        if self.store.remote and len(positions := self._usable(allowed)[1]):
            # Outside the lock, so that calls wait for the server side by side.
            allowed = np.zeros(len(self.keys), dtype=np.bool_)
            allowed[self.store.remote.shortlist(self, query, limit, positions)] = True
        return self.nearest(query, limit, allowed)

    def _usable(self, allowed: Mask | None) -> tuple["_Matrix", Positions]:
        with self.store.lock:
            matrix = self._refresh()
            return matrix, np.flatnonzero(self._rows >= 0 if allowed is None else (self._rows >= 0) & allowed)

    def _refresh(self) -> "_Matrix":
        matrix = self.store.loaded()
        if matrix is not self._matrix:
            self._matrix, self._matched = matrix, 0
            self._rows.fill(-1)
        if self._matched < matrix.size:
            waiting = np.flatnonzero(self._rows < 0)
            self._rows[waiting] = matrix.rows_of(self.keys[waiting], since=self._matched)
            self._matched = matrix.size
        return matrix


class _Matrix:
    """Rows that only grow. The arrays have room to spare, so only the first `size` rows count."""

    def __init__(self, generation: int | None) -> None:
        self.generation = generation
        self.last = self.size = 0
        self.keys: Keys = np.empty(0, dtype=np.int64)
        self._vectors: NDArray[np.int8] = np.empty(0, dtype=np.int8)
        self._signs: NDArray[np.uint64] = np.empty(0, dtype=np.uint64)
        # A search asks about its query once for files and once for chunks.
        self._compared: tuple[Vectors, NDArray[np.int32]] | None = None

    def append(self, rows: list[tuple[int, int, bytes]]) -> None:
        ids, keys, blobs = zip(*rows, strict=True)
        vectors = np.frombuffer(b"".join(blobs), dtype=np.int8).reshape(len(rows), -1)
        self.keys = self._appended(self.keys, np.array(keys, dtype=np.int64))
        self._vectors = self._appended(self._vectors, vectors)
        # Column by column in memory, since they are compared a column at a time.
        self._signs = self._appended(self._signs, _signs(vectors), order="F")
        self.last, self.size = ids[-1], self.size + len(rows)
        self._compared = None

    def rows_of(self, keys: Keys, since: int) -> Positions:
        """Return the row of each key among those from `since` on, or -1."""
        if since == self.size:
            return np.full(len(keys), -1)
        held = self.keys[since : self.size]
        if len(keys) == 1:
            found = np.argmax(held == keys[0], keepdims=True)
        else:
            order = np.argsort(held)
            found = order[np.searchsorted(held[order], keys).clip(max=len(held) - 1)]
        return np.where(held[found] == keys, found + since, -1)

    def cosines(self, query: Vectors, rows: Positions) -> Vectors:
        vectors = self._vectors[rows].astype(np.float32)
        cosines: Vectors = np.vecdot(vectors, query) / np.sqrt(np.vecdot(vectors, vectors))
        return cosines

    def sign_distances(self, query: Vectors) -> NDArray[np.int32]:
        if self._compared is None or self._compared[0] is not query:
            distances = np.zeros(self.size, dtype=np.uint16)
            for column, word in enumerate(_signs(query[np.newaxis])[0]):
                distances += np.bitwise_count(self._signs[: self.size, column] ^ word)
            # NumPy partitions this width fastest.
            self._compared = query, distances.astype(np.int32)
        return self._compared[1]

    def _appended(self, array: NDArray[Any], rows: NDArray[Any], order: Any = "C") -> NDArray[Any]:
        end = self.size + len(rows)
        if end > len(array):
            grown = np.empty((2 * end, *rows.shape[1:]), dtype=rows.dtype, order=order)
            if self.size:
                grown[: self.size] = array[: self.size]
            array = grown
        array[self.size : end] = rows
        return array


def _unpacked(blobs: list[bytes]) -> Vectors:
    return np.array([np.frombuffer(blob, dtype=np.int8) for blob in blobs], dtype=np.float32)


def _signs(vectors: NDArray[Any]) -> NDArray[np.uint64]:
    packed = np.packbits(vectors > 0, axis=1)
    words = np.zeros((len(packed), -(-packed.shape[1] // 8)), dtype=np.uint64)
    words.view(np.uint8)[:, : packed.shape[1]] = packed
    return words


def _json(keys: Sequence[int]) -> tuple[str]:
    return (msgspec.json.encode(keys).decode(),)
