"""The trash, which keeps forgotten and pruned notes for 30 days."""

import time
from sqlite3 import Connection

from memory_mcp.errors import RefusalError
from memory_mcp.notes import store, succession
from memory_mcp.notes.anchors import versions
from memory_mcp.notes.model import DAY, TRASH_DAYS, Note
from memory_mcp.notes.moves import settle
from memory_mcp.notes.visibility import View, kept

_RESTORABLE = "n.trashed > :expiry"


def forget(db: Connection, note: Note) -> None:
    if not note.trashed:
        store.change(db, note, "forgotten", trashed=time.time(), pruned=False)
    empty_expired(db)


def prune(db: Connection, repository: str, scope: str) -> None:
    """Move a whole scope to the trash, with its replaced notes."""
    where = "repository = :repository AND scope = :scope AND trashed IS NULL"
    _change_all(db, where, "pruned", "trashed = :now, pruned = 1", repository=repository, scope=scope)
    empty_expired(db)


def restore_scope(db: Connection, repository: str, scope: str) -> int:
    """Undo the pruning of a scope, and return how many notes are back. Forgotten ones stay in the trash."""
    where = f"repository = :repository AND scope = :scope AND pruned AND {_RESTORABLE}"
    parameters = {"repository": repository, "scope": scope, "expiry": _expiry()}
    query = f"SELECT count(*) FROM notes AS n WHERE {where} AND replaced_by IS NULL"
    (count,) = db.execute(query, parameters).fetchone()
    _change_all(db, where, "restored", "trashed = NULL, pruned = 0", **parameters)
    settle(db, repository, scope)
    return int(count)


def restore(db: Connection, note: Note, scope: str) -> None:
    """Take a note out of the trash, and undo its replacement in `scope`. It takes its key back."""
    if note.trashed or (note.replaced_by and note.scope == scope):
        twin = store.with_text(db, note.repository, note.scope, note.text)
        if twin:
            raise RefusalError(f"{twin.id} has the same text and is in use, so there is nothing to restore.")
    if note.trashed:
        store.change(db, note, "restored", trashed=None, pruned=False)
    if was_replaced := note.replaced_by or note.scope != scope:
        succession.undo(db, note, scope)
    if not store.named(db, View(note.repository, scope), note.id):
        if was_replaced and not note.suspect:
            raise RefusalError(
                f"Main has replaced {note.id} too, so it would stay hidden. Save its text as a new note, "
                "or restore it in main."
            )
        # A note that nobody sees takes nothing from another.
        return
    where = (
        f"n.key = :key AND +n.repository = :repository AND +n.scope = :scope AND n.id != :id AND {kept('n')}"
    )
    for holder in store.select(db, where, key=note.key, repository=note.repository, scope=scope, id=note.id):
        store.change(db, holder, "edited", {"key": holder.key}, key=None)


def contents(db: Connection, repository: str, limit: int) -> list[Note]:
    """Return what can be restored, the latest first."""
    where = f"+n.repository = :repository AND {_RESTORABLE} ORDER BY n.trashed DESC LIMIT :limit"
    return store.select(db, where, repository=repository, expiry=_expiry(), limit=limit)


def is_expired(note: Note) -> bool:
    return note.trashed is not None and note.trashed <= _expiry()


def empty_expired(db: Connection) -> None:
    if db.execute("DELETE FROM notes WHERE trashed <= ?", (_expiry(),)).rowcount:
        versions.drop_unused_sources(db)


def _change_all(db: Connection, where: str, event: str, assignments: str, **parameters: object) -> None:
    parameters |= {"now": time.time(), "event": event}
    db.execute(
        f"""
        INSERT INTO note_history (note, at, event, details)
        SELECT number, :now, :event, '{{}}' FROM notes AS n WHERE {where}
        """,
        parameters,
    )
    db.execute(f"UPDATE notes AS n SET {assignments}, touched = :now WHERE {where}", parameters)


def _expiry() -> float:
    return time.time() - TRASH_DAYS * DAY
