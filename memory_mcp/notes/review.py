"""Finding, among the notes that a view sees, those that need a decision. Each list holds notes' numbers."""

import time
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np

from memory_mcp.codebase.snapshot import Snapshot
from memory_mcp.notes import store
from memory_mcp.notes.anchors import versions
from memory_mcp.notes.anchors.judging import judge, worst
from memory_mcp.notes.anchors.places import Places
from memory_mcp.notes.likeness import Likeness
from memory_mcp.notes.model import DAY, FADING_DAYS
from memory_mcp.notes.shelf import CORROBORATED, Mask, Shelf, numbers

# This many notes on one file or symbol might be better as one.
CLUSTER = 4


class Pair(NamedTuple):
    newer: int
    older: int
    similarity: float


def pairs(db: Connection, visible: Mask, likeness: Likeness) -> list[Pair]:
    """Return the closest first."""
    rows = db.execute(
        """
        SELECT link.note, other.number, link.strength FROM note_links AS link
        CROSS JOIN notes AS other ON other.lineage = link.lineage
        WHERE link.likeness = ? ORDER BY link.strength DESC
        """,
        (likeness,),
    )
    found: dict[tuple[int, int], Pair] = {}
    for one, other, similarity in rows:
        if visible[one] and visible[other] and one != other:
            pair = Pair(max(one, other), min(one, other), similarity)
            found.setdefault((pair.newer, pair.older), pair)
    return list(found.values())


def fading(shelf: Shelf, visible: Mask) -> list[int]:
    """Return the longest unused first."""
    rows = shelf.rows
    idle = (rows["standing"] < CORROBORATED) & (rows["active"] < time.time() - FADING_DAYS * DAY)
    found = np.flatnonzero(visible & idle)
    ordered: list[int] = found[np.argsort(rows["active"][found], kind="stable")].tolist()
    return ordered


def changed(db: Connection, places: Places, snapshot: Snapshot, visible: Mask) -> list[int]:
    """Return the notes whose code has changed or gone, the newest first."""
    query = f"SELECT DISTINCT note FROM anchors WHERE place IN {store.among('places')}"
    touched = numbers(db, query, {"places": store.to_json(places.touched(db, snapshot))})
    held = versions.of_notes(db, touched[visible[touched]].tolist())
    states = ((number, worst(judge(db, snapshot, anchors))) for number, anchors in held.items())
    return sorted((number for number, state in states if state in ("changed", "missing")), reverse=True)


def clusters(db: Connection, visible: Mask) -> list[tuple[str, list[int]]]:
    """Return each entity that many notes are on, with those notes. The most crowded comes first."""
    rows = db.execute(
        f"SELECT place, group_concat(note) FROM anchors GROUP BY place HAVING count(*) >= {CLUSTER}"
    )
    seen = set(np.flatnonzero(visible).tolist())
    found = [
        (place, sorted(seen.intersection(map(int, notes.split(","))), reverse=True)) for place, notes in rows
    ]
    return sorted((entry for entry in found if len(entry[1]) >= CLUSTER), key=lambda entry: -len(entry[1]))
