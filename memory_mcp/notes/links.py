"""Links between notes. One is shown only to a view that sees both of its ends."""

from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

from memory_mcp.errors import RefusalError
from memory_mcp.notes import store
from memory_mcp.notes.model import Link, Note
from memory_mcp.notes.visibility import VISIBLE, View

# How many linked notes a search shows beside each note, and how many it considers to find them.
MAX_RELATED = 5
_MAX_FOLLOWED = 20


class Step(NamedTuple):
    """A link, as seen from one of its ends."""

    start: int
    end: int
    end_id: str
    type: str
    strength: float
    automatic: bool
    outward: bool


class Related(NamedTuple):
    note: Note
    step: Step
    # The note between, if this one is two links away.
    via: str | None


def target(db: Connection, view: View, name: str, argument: str) -> Note:
    if note := store.named(db, view, name):
        return note
    raise RefusalError(
        f"`{argument}` names {name[:80]!r}, which is no note that this branch sees. "
        "Pass an id or a key from search_memory."
    )


def add_given(db: Connection, view: View, note: Note, links: Iterable[Link]) -> None:
    """A link replaces an automatic one, and an earlier one of its type. Strength 0 only removes."""
    for link in links:
        lineage = target(db, view, link.to, "links").lineage
        db.execute(
            "DELETE FROM note_links WHERE note = ? AND lineage = ? AND (type = ? OR automatic)",
            (note.number, lineage, link.type),
        )
        if link.strength and lineage != note.lineage:
            # Whoever links two notes has seen both, so a review need not offer them as a pair.
            db.execute(
                """
                UPDATE note_links SET likeness = NULL WHERE lineage = ? AND likeness IS NOT NULL
                AND note IN (SELECT number FROM notes WHERE lineage = ?)
                """,
                (note.lineage, lineage),
            )
            row = (note.number, lineage, link.type, link.strength)
            db.execute("INSERT INTO note_links VALUES (?, ?, ?, ?, 0, NULL)", row)


def steps_from(db: Connection, view: View, numbers: Iterable[int]) -> list[Step]:
    """Return the links between these notes, which the view sees, and others that it sees; strongest first."""
    found = "near.number, n.number, n.id, type, strength, automatic"
    rows = db.execute(
        f"""
        SELECT {found}, 1 FROM notes AS near
        CROSS JOIN note_links ON note_links.note = near.number
        CROSS JOIN notes AS n ON n.lineage = note_links.lineage
        WHERE near.number IN {store.among("numbers")} AND {VISIBLE}
        UNION ALL
        SELECT {found}, 0 FROM notes AS near
        CROSS JOIN note_links ON note_links.lineage = near.lineage
        CROSS JOIN notes AS n ON n.number = note_links.note
        WHERE near.number IN {store.among("numbers")} AND {VISIBLE}
        ORDER BY 6, 5 DESC, 2 DESC
        """,
        {**view._asdict(), "numbers": store.to_json(list(numbers))},
    )
    return [Step(*row) for row in rows if row[0] != row[1]]


def related(db: Connection, view: View, notes: list[Note], hops: int) -> dict[int, list[Related]]:
    """Return, for each note, the nearest of the notes that are up to `hops` links away."""
    if not hops:
        return {}
    numbers = {note.number for note in notes}
    first = _by_start(steps_from(db, view, numbers))
    # Likeness does not carry over, so only links that someone made lead on to a second note.
    between = {step.end for steps in first.values() for step in steps[:MAX_RELATED] if not step.automatic}
    second = _by_start(steps_from(db, view, between)) if hops > 1 and between else {}
    chosen: dict[int, list[tuple[Step, str | None]]] = {}
    for start, steps in first.items():
        made = [step for step in steps if not step.automatic]
        paths: list[tuple[Step, str | None]] = [(step, None) for step in made]
        paths += [
            (far, near.end_id) for near in made for far in second.get(near.end, ()) if not far.automatic
        ]
        paths += [(step, None) for step in steps if step.automatic and step.end not in numbers][:1]
        distinct: dict[int, tuple[Step, str | None]] = {}
        for path in paths:
            if path[0].end != start:
                distinct.setdefault(path[0].end, path)
        chosen[start] = list(distinct.values())[:MAX_RELATED]
    ends = store.by_numbers(db, {step.end for paths in chosen.values() for step, _ in paths})
    by_number = {note.number: note for note in ends}
    return {
        start: [Related(by_number[step.end], step, via) for step, via in paths]
        for start, paths in chosen.items()
    }


def _by_start(steps: list[Step]) -> dict[int, list[Step]]:
    grouped: dict[int, list[Step]] = {}
    for step in steps:
        if len(group := grouped.setdefault(step.start, [])) < _MAX_FOLLOWED:
            group.append(step)
    return grouped
