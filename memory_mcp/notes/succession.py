"""Notes that take the place of others.

In the newer note's own scope the older one is marked as replaced, and stays so until it is restored.
Main's note is never marked from a branch: `VISIBLE` hides it there while the newer note is in use.
"""

from collections.abc import Iterable
from sqlite3 import Connection

from memory_mcp.notes import links, store
from memory_mcp.notes.model import Note
from memory_mcp.notes.visibility import IN_VIEW, View, kept
from memory_mcp.scopes.model import MAIN

_SUPERSEDED = "n.lineage IN (SELECT lineage FROM supersessions WHERE note = :note)"
_SUPERSEDING = "n.number IN (SELECT note FROM supersessions WHERE lineage = :lineage)"
_MAX_ANCESTORS = 50


def supersede(db: Connection, note: Note, names: Iterable[str] = (), claims_key: bool = True) -> list[str]:
    """Let a note take the place of those named, and of any that hold its key. Return warnings.

    Main may have taken the key since. Its note is then replaced only by a write that `claims_key` again.
    """
    view = View(note.repository, note.scope)
    warnings, older = [], []
    for name in names:
        lost = store.select(db, f"n.id = :id AND {IN_VIEW} AND n.trashed IS NULL", id=name, **view._asdict())
        if lost and not store.named(db, view, name) and (winner := successor(db, view, lost[0])):
            if winner != note.id:
                warnings.append(
                    f"{name} had already been replaced by {winner}. Both that note and {note.id} are kept: "
                    "read them, and supersede one if they disagree."
                )
        else:
            older.append(links.target(db, view, name, "supersedes"))
    if note.key:
        holders = store.visible(db, view, "n.key = :key", key=note.key)
        older += [holder for holder in holders if claims_key or holder.scope == note.scope]
    pinned = {old.id for old in older if old.pinned and old.lineage != note.lineage and not note.suspect}
    warnings += [
        f"It replaces {id_}, which a person had pinned. `restore` undoes that." for id_ in sorted(pinned)
    ]
    add(db, note, {old.lineage for old in older})
    apply(db, note)
    return warnings


def add(db: Connection, note: Note, lineages: Iterable[str]) -> None:
    rows = [(note.number, lineage) for lineage in lineages if lineage != note.lineage]
    db.executemany("INSERT INTO supersessions VALUES (?, ?) ON CONFLICT DO NOTHING", rows)


def apply(db: Connection, note: Note) -> None:
    """Retire what a note supersedes, and take over its links. A suspect note waits until it is cleared."""
    if note.suspect:
        return
    for old in superseded(db, note):
        if old.replaced_by:
            continue
        _inherit_links(db, note, old)
        if old.scope == note.scope:
            # What the older note hid in main must stay hidden.
            add(db, note, (hidden.lineage for hidden in superseded(db, old) if _is_mains(hidden, old)))
            store.change(db, old, "superseded", {"by": note.id}, replaced_by=note.id)


def undo(db: Connection, old: Note, scope: str) -> None:
    """Bring back, in one scope, a note that was superseded there."""
    db.execute(
        """
        DELETE FROM supersessions WHERE lineage = ?
        AND EXISTS (SELECT 1 FROM notes WHERE number = note AND repository = ? AND scope = ?)
        """,
        (old.lineage, old.repository, scope),
    )
    if old.scope == scope:
        store.change(db, old, "restored", replaced_by=None)


def superseded(db: Connection, note: Note, view: View | None = None) -> list[Note]:
    """Return the notes that this one supersedes directly, as far as a view reaches: by default, its own."""
    view = view or View(note.repository, note.scope)
    where = f"{_SUPERSEDED} AND {IN_VIEW} AND n.trashed IS NULL AND NOT n.suspect ORDER BY n.number DESC"
    return store.select(db, where, note=note.number, **view._asdict())


def ancestors(db: Connection, note: Note, view: View) -> list[Note]:
    """Return what a note supersedes, and what that superseded, the nearest first."""
    found = {note.lineage: note}
    queue = [note]
    for newer in queue:
        for old in superseded(db, newer, view):
            if found.setdefault(old.lineage, old) is old and len(queue) < _MAX_ANCESTORS:
                queue.append(old)
    return queue[1:]


def successor(db: Connection, view: View, old: Note) -> str | None:
    """Return the id of the note that took this one's place in a view, if any did."""
    newer = store.select(
        db,
        f"{_SUPERSEDING} AND {IN_VIEW} AND {kept('n')}",
        lineage=old.lineage,
        **view._asdict(),
    )
    return old.replaced_by or next((note.id for note in newer if not note.suspect), None)


def _is_mains(hidden: Note, newer: Note) -> bool:
    return hidden.scope == MAIN != newer.scope and not hidden.replaced_by


def _inherit_links(db: Connection, note: Note, old: Note) -> None:
    parameters = {"note": note.number, "lineage": note.lineage, "old": old.number, "was": old.lineage}
    db.execute(
        """
        INSERT INTO note_links
        SELECT :note, lineage, type, strength, 0, NULL FROM note_links
        WHERE note = :old AND NOT automatic AND lineage != :lineage
        UNION ALL
        SELECT note, :lineage, type, strength, 0, NULL FROM note_links
        WHERE lineage = :was AND NOT automatic AND note != :note
        ON CONFLICT DO UPDATE SET strength = excluded.strength, automatic = 0, likeness = NULL WHERE automatic
        """,
        parameters,
    )
