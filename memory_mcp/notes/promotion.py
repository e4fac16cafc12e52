"""Copying a branch's note to main, where every branch reads it."""

import time
from sqlite3 import Connection

import msgspec

from memory_mcp.errors import RefusalError
from memory_mcp.notes import likeness, store, succession
from memory_mcp.notes.anchors import versions
from memory_mcp.notes.model import Note
from memory_mcp.notes.visibility import WAITING, View
from memory_mcp.scopes.model import MAIN

_CONTENT = ("text", "kind", "key", "tags", "metadata")


def promote(db: Connection, note: Note) -> tuple[Note, list[str]]:
    """Make or revise main's copy of a note. Return the copy, and warnings."""
    copy = copy_in_main(db, note)
    if copy and note.scope == WAITING and note.replaced_by == copy.id:
        return copy, []
    _require_promotable(note)
    if copy and copy.replaced_by:
        raise RefusalError(
            f"Main's copy of {note.id} was replaced by {copy.replaced_by}. Write a note that supersedes "
            f"that one and promote it, or restore {copy.id} first."
        )
    if copy and not copy.trashed and copy.revised > note.revised:
        store.update(db, note, reviewed=time.time())
        return copy, [f"Main's copy was edited after {note.id} was, so it is left as it is."]
    replaced = {old.lineage for old in succession.superseded(db, note) if old.scope == MAIN}
    _require_free_key(db, note, replaced)
    warnings = []
    twin = store.with_text(db, note.repository, MAIN, note.text)
    if twin and twin.lineage != note.lineage and twin.lineage not in replaced:
        if copy and not copy.trashed:
            raise RefusalError(f"Main already has this text as {twin.id}. Forget {copy.id} there instead.")
        warnings.append(f"Main already had this text as {twin.id}, which now counts as the copy.")
        copy = _join(db, note, twin)
    elif copy:
        _revise(db, copy, note)
    else:
        copy = _new_copy(db, note)
    _copy_ties(db, note, copy)
    succession.add(db, copy, replaced)
    succession.apply(db, copy)
    store.change(db, note, "promoted", {"to": copy.id}, verdict="confirmed", reviewed=time.time())
    if note.scope == WAITING:
        # It has no branch to stay on.
        store.update(db, note, replaced_by=copy.id)
    return copy, warnings


def copy_in_main(db: Connection, note: Note) -> Note | None:
    where = "lineage = :lineage AND scope = :main AND +repository = :repository ORDER BY trashed"
    found = store.select(db, where, lineage=note.lineage, main=MAIN, repository=note.repository)
    return next(iter(found), None)


def _require_promotable(note: Note) -> None:
    if note.scope == MAIN:
        raise RefusalError(f"{note.id} is already in main. Pass the id of a branch's note.")
    if note.trashed:
        raise RefusalError(f"{note.id} is in the trash. Restore it first (update_note with `restore`).")
    if note.replaced_by:
        raise RefusalError(f"{note.id} was replaced by {note.replaced_by}. Promote that note instead.")
    if note.suspect:
        raise RefusalError(f"{note.id} is suspect. A person must clear it first: `memory-mcp note clear`.")


def _require_free_key(db: Connection, note: Note, replaced: set[str]) -> None:
    for holder in store.visible(db, View(note.repository, MAIN), "n.key = :key", key=note.key):
        if holder.lineage not in (note.lineage, *replaced) and holder.text != note.text:
            raise RefusalError(
                f"Main already uses the key {note.key!r}, for {holder.id}. To replace that note, call "
                f'update_note on {note.id} with `supersedes`: ["{holder.id}"]. Otherwise give it another key.'
            )


def _new_copy(db: Connection, note: Note) -> Note:
    copy = msgspec.structs.replace(
        note, id=store.new_id(), scope=MAIN, promoted_from=note.id, promoted_branch=note.scope, reviewed=None
    )
    store.insert(db, copy)
    store.change(db, copy, "promoted", {"from": note.id}, verdict="confirmed")
    return copy


def _revise(db: Connection, copy: Note, note: Note) -> None:
    differing = [name for name in _CONTENT if getattr(copy, name) != getattr(note, name)]
    if copy.trashed or copy.revised != note.revised:
        before = {name: getattr(copy, name) for name in differing}
        content = {name: getattr(note, name) for name in (*differing, "revised", "unanchored")}
        pinned = note.pinned or (copy.pinned and "text" not in differing)
        if "text" in differing:
            likeness.unrelate(db, copy)
        db.execute("DELETE FROM anchors WHERE note = ?", (copy.number,))
        store.change(
            db,
            copy,
            "promoted",
            {"from": note.id, **before},
            **content,
            pinned=pinned,
            verdict="confirmed",
            trashed=None,
        )


def _join(db: Connection, note: Note, twin: Note) -> Note:
    """Make a note one lineage with main's note of the same text."""
    db.execute(
        """
        INSERT INTO note_links SELECT note, ?, type, strength, automatic, likeness FROM note_links
        WHERE lineage = ? ON CONFLICT DO NOTHING
        """,
        (twin.lineage, note.lineage),
    )
    store.update(db, note, lineage=twin.lineage)
    store.change(
        db,
        twin,
        "promoted",
        {"from": note.id},
        verdict="confirmed",
        kind=twin.kind or note.kind,
        key=twin.key or note.key,
        tags=list(dict.fromkeys([*twin.tags, *note.tags])),
        metadata=note.metadata | twin.metadata,
    )
    return twin


def _copy_ties(db: Connection, note: Note, copy: Note) -> None:
    """Copy links and anchors. A link to a note that is not in main stays out of sight until that note is."""
    numbers = {"note": note.number, "copy": copy.number}
    db.execute(
        """
        INSERT INTO note_links SELECT :copy, lineage, type, strength, automatic, likeness FROM note_links
        WHERE note = :note ON CONFLICT DO UPDATE
        SET strength = excluded.strength, automatic = excluded.automatic, likeness = excluded.likeness
        WHERE automatic OR NOT excluded.automatic
        """,
        numbers,
    )
    versions.copy(db, note.number, copy.number)
