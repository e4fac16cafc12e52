"""What ranking needs to know of every note, as arrays indexed by the note's number.

It is this process's copy, and follows the change log. Use it only inside a transaction of the notes
database, whose lock keeps other threads out, and before that transaction has changed anything.
"""

from sqlite3 import Connection
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from memory_mcp.backends.vectors import VectorStore, VectorView
from memory_mcp.notes import store
from memory_mcp.notes.visibility import BY_SCOPE, VISIBLE, View
from memory_mcp.scopes.model import MAIN

Mask = NDArray[np.bool_]
Numbers = NDArray[np.intp]

_KEPT_VIEWS = 64

# A note's standing, from least to most trusted.
DOUBTED, PROVISIONAL, CORROBORATED, FIXED = range(4)

_ROW = np.dtype(
    [
        ("number", np.intp),
        ("text_key", np.int64),
        ("term_count", np.int32),
        ("created", np.float64),
        ("active", np.float64),
        ("standing", np.int8),
    ]
)
_ROW_SQL = f"""
    number, text_key, term_count, created, max(touched, coalesce(used, 0)),
    CASE WHEN pinned THEN {FIXED} WHEN verdict = 'confirmed' THEN {CORROBORATED}
    WHEN verdict = 'doubted' THEN {DOUBTED} ELSE {PROVISIONAL} END
"""
_CHANGED = "(SELECT note FROM note_changes WHERE number > :since)"
# The notes of main that a branch may see otherwise than main does.
_OVERLAID = """(
    SELECT other.number FROM notes AS own CROSS JOIN notes AS other ON other.lineage = own.lineage
    WHERE own.repository = :repository AND own.scope = :scope
    UNION ALL
    SELECT other.number FROM notes AS own CROSS JOIN supersessions ON note = own.number
    CROSS JOIN notes AS other ON other.lineage = supersessions.lineage
    WHERE own.repository = :repository AND own.scope = :scope
)"""


class _Seen(NamedTuple):
    watermark: int
    mask: Mask


class Shelf:
    def __init__(self, vectors: VectorStore) -> None:
        self.rows: NDArray[Any] = np.zeros(0, _ROW)
        self.vectors: VectorView = vectors.view([])
        self._watermark = 0
        self._seen: dict[View, _Seen] = {}

    def visible(self, db: Connection, view: View) -> Mask:
        """Catch up, and return which notes a view sees. The array is not the caller's to change."""
        self._catch_up(db)
        seen = self._seen.pop(view, None)
        if seen and seen.watermark == self._watermark:
            mask = seen.mask
        elif seen:
            mask = self._judged(db, view, seen.mask, _CHANGED, since=seen.watermark)
        elif view.scope != view.main:
            mask = self._judged(db, view, self.visible(db, View(view.repository, MAIN)), _OVERLAID)
        else:
            mask = self.mask(db, f"{BY_SCOPE} AND {VISIBLE}", **view._asdict())
        self._seen[view] = _Seen(self._watermark, mask)
        if len(self._seen) > _KEPT_VIEWS:
            del self._seen[next(iter(self._seen))]
        return mask

    def mask(self, db: Connection, where: str, **parameters: Any) -> Mask:
        mask = np.zeros(len(self.rows), dtype=np.bool_)
        mask[numbers(db, f"SELECT n.number FROM notes AS n WHERE {where}", parameters)] = True
        return mask

    def _judged(self, db: Connection, view: View, before: Mask, which: str, **parameters: Any) -> Mask:
        """Return a mask that is as `before`, but for some notes to which the rule is applied again."""
        parameters |= view._asdict()
        mask = np.zeros(len(self.rows), dtype=np.bool_)
        mask[: len(before)] = before
        mask[numbers(db, which[1:-1], parameters)] = False
        return mask | self.mask(db, f"n.number IN {which} AND {VISIBLE}", **parameters)

    def _catch_up(self, db: Connection) -> None:
        watermark = store.watermark(db)
        if watermark == self._watermark:
            return
        where = f"WHERE number IN {_CHANGED}" if self._watermark else ""
        cursor = db.execute(f"SELECT {_ROW_SQL} FROM notes {where}", {"since": self._watermark})
        changed = np.fromiter(map(tuple, cursor), _ROW)
        known, size = len(self.rows), db.execute("SELECT max(note) + 1 FROM note_changes").fetchone()[0]
        self.rows = np.append(self.rows, np.zeros(size - known, _ROW)) if size > known else self.rows
        self.rows[changed["number"]] = changed
        keys = self.rows["text_key"]
        if np.array_equal(keys[:known], self.vectors.keys):
            self.vectors.extend(keys[known:])
        else:
            self.vectors = self.vectors.store.view(keys.copy())
        self._watermark = watermark


def numbers(db: Connection, query: str, parameters: dict[str, Any]) -> Numbers:
    """Return a query's one column of integers. One string crosses into Python far faster than many rows."""
    (text,) = db.execute(
        f"WITH found (x) AS ({query}) SELECT group_concat(x) FROM found", parameters
    ).fetchone()
    return np.fromstring(text or "", dtype=np.intp, sep=",")
