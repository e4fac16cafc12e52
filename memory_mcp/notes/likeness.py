"""The notes that a new one is close to: to report, to link, and to review as duplicates or conflicts."""

import math
import re
from sqlite3 import Connection
from typing import Literal, NamedTuple

from memory_mcp.backends.embedder import Vectors
from memory_mcp.notes import ranking, store
from memory_mcp.notes.model import RELATES_TO, Note
from memory_mcp.notes.shelf import Shelf
from memory_mcp.notes.visibility import VISIBLE, View
from memory_mcp.scopes.model import MAIN
from memory_mcp.words import query_terms

Likeness = Literal["duplicate", "conflicting"]

# From these on, two notes are linked, are pointed out to the writer, and say the same thing.
CLOSE = 0.55
SIMILAR = 0.7
DUPLICATE = 0.85
# The least strength of a link between notes on the same code.
SAME_ANCHOR = 0.5

_MOST_CLOSE = 5
_MOST_ON_SAME_CODE = 3
# About as much as the model reads.
_COMPARED = 1500
_NEGATION = re.compile(r"\b(?:not|no|never|cannot|without|avoid)\b|n['’]t\b", re.IGNORECASE)


class Neighbour(NamedTuple):
    note: Note
    similarity: float


def neighbours(
    db: Connection, shelf: Shelf, view: View, text: str, vector: Vectors | None
) -> list[Neighbour]:
    """Return the visible notes that are closest to a text. Without a vector, shared words alone decide."""
    allowed = shelf.visible(db, view)
    if vector is None:
        numbers = ranking.rank(db, shelf, allowed, text[:_COMPARED], None)[0][:_MOST_CLOSE]
        found = [
            Neighbour(note, _overlap(text, note.text)) for note in store.by_numbers(db, numbers.tolist())
        ]
    else:
        numbers = shelf.vectors.nearest(vector, _MOST_CLOSE, allowed)
        cosines = shelf.vectors.similarity(vector, numbers).clip(max=1).tolist()
        is_unreadable = _is_in_other_script(text)
        found = [
            Neighbour(note, min(cosine, _overlap(text, note.text)) if is_unreadable else cosine)
            for note, cosine in zip(store.by_numbers(db, numbers.tolist()), cosines, strict=True)
        ]
    return sorted((n for n in found if n.similarity >= CLOSE), key=lambda n: -n.similarity)


def relate(db: Connection, note: Note, close: list[Neighbour], places: list[str]) -> None:
    """Link a note to those that are close to it, and to the latest on the same code, unless someone has."""
    rows = [(n.note.lineage, n.similarity, _likeness(note.text, n.note.text, n.similarity)) for n in close]
    for place in places[:_MOST_ON_SAME_CODE]:
        sharing = db.execute(
            f"""
            SELECT n.lineage FROM anchors CROSS JOIN notes AS n ON n.number = note
            WHERE place = :place AND note != :note AND {VISIBLE} ORDER BY anchors.number DESC LIMIT 2
            """,
            {"place": place, "note": note.number, **View(note.repository, note.scope)._asdict()},
        )
        rows += [(lineage, SAME_ANCHOR, None) for (lineage,) in sharing]
    db.executemany(
        """
        INSERT INTO note_links (note, lineage, type, strength, automatic, likeness)
        SELECT ?1, ?3, ?2, ?4, 1, ?5
        WHERE NOT EXISTS (SELECT 1 FROM note_links WHERE note = ?1 AND lineage = ?3)
        AND NOT EXISTS (
            SELECT 1 FROM notes AS other CROSS JOIN note_links ON note = other.number
            WHERE other.lineage = ?3 AND note_links.lineage = ?6 AND NOT automatic
        )
        """,
        [
            (note.number, RELATES_TO, lineage, round(strength, 3), kind, note.lineage)
            for lineage, strength, kind in rows
            if lineage != note.lineage
        ],
    )


def unrelate(db: Connection, note: Note) -> None:
    """Drop the links that came of a note's old text. An edit on a branch leaves those of main's copy."""
    db.execute("DELETE FROM note_links WHERE note = ? AND automatic", (note.number,))
    db.execute(
        """
        DELETE FROM note_links WHERE lineage = :lineage AND automatic
        AND (:scope = :main OR (SELECT scope FROM notes WHERE number = note) = :scope)
        """,
        {"lineage": note.lineage, "scope": note.scope, "main": MAIN},
    )


def _likeness(one: str, other: str, similarity: float) -> Likeness | None:
    """Two similar notes conflict if they give other numbers, only one is negated, or a word is swapped."""
    if similarity < SIMILAR:
        return None
    ours, theirs = _terms(one), _terms(other)
    differences = (ours - theirs, theirs - ours)
    negated = [bool(_NEGATION.search(text[:_COMPARED])) for text in (one, other)]
    # The model hardly notices these differences, so most of the other words must be the same.
    if 2 * len(ours & theirs) >= max(len(ours), len(theirs)) and (
        all(any(map(str.isdecimal, own)) for own in differences)
        or negated[0] != negated[1]
        or all(len(own) == 1 for own in differences)
    ):
        return "conflicting"
    return "duplicate" if similarity >= DUPLICATE else None


def _is_in_other_script(text: str) -> bool:
    """To an English model all that it can't read looks alike, so there the words must agree too."""
    start = text[:_COMPARED]
    return len(start.encode()) > 1.5 * len(start)


def _overlap(one: str, other: str) -> float:
    """Return the root of the share of words that two texts have in common: about the scale of a cosine."""
    ours, theirs = _terms(one), _terms(other)
    return math.sqrt(2 * len(ours & theirs) / (len(ours) + len(theirs) or 1))


def _terms(text: str) -> set[str]:
    return set(query_terms(text[:_COMPARED]))
