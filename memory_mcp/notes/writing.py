"""Saving a draft as a note, or as a new revision of one, inside the caller's transaction."""

import time
from sqlite3 import Connection

from memory_mcp.errors import RefusalError
from memory_mcp.notes import drafts, links, store, succession
from memory_mcp.notes.drafts import Draft
from memory_mcp.notes.model import Note
from memory_mcp.notes.visibility import View, kept
from memory_mcp.scopes.model import MAIN


def save(db: Connection, view: View, draft: Draft) -> tuple[Note, bool, list[str]]:
    """Store a draft in the view's scope, unless its text is there.

    Return the note, whether it is new, and warnings.
    """
    twin = store.with_text(db, view.repository, view.scope, draft.content["text"])
    if twin and (twin.suspect or store.visible(db, view, "n.number = :number", number=twin.number)):
        key = twin.key
        _repeat(db, twin, draft)
        is_rekeyed = key and twin.key and key.casefold() != twin.key.casefold()
        return (
            twin,
            False,
            [f"This text was stored under the key {key!r}, which it has now lost."] * bool(is_rekeyed),
        )
    note_id = store.new_id()
    note = Note(id=note_id, lineage=note_id, repository=view.repository, scope=view.scope, **draft.content)
    note.suspect = draft.is_suspect
    store.insert(db, note)
    if twin:
        # Main has since overruled it, and so saying it again is news.
        store.change(db, twin, "superseded", {"by": note.id}, replaced_by=note.id)
    return note, True, []


def tie(db: Connection, note: Note, draft: Draft) -> list[str]:
    """Make a draft's links, and retire what it supersedes. Return warnings."""
    links.add_given(db, View(note.repository, note.scope), note, draft.links)
    return succession.supersede(db, note, draft.supersedes, claims_key="key" in draft.content)


def revise(db: Connection, note: Note, draft: Draft) -> list[str]:
    """Give a note those of a draft's fields that differ, and keep the old ones in its history."""
    changes = {name: value for name, value in draft.content.items() if value != getattr(note, name)}
    before = {name: getattr(note, name) for name in changes}
    warnings = []
    if "text" in changes:
        _require_new_text(db, note, note.scope, changes["text"])
        warnings += ["The note is no longer pinned, since its text has changed."] * note.pinned
        # Whoever vouched for the old text has not seen this one.
        changes |= {"verdict": None, "pinned": False, "reviewed": None}
    if Draft({name: changes[name] for name in before}, draft.links, anchors=draft.anchors).is_suspect:
        changes["suspect"] = True
    if changes:
        store.change(db, note, "edited", before, revised=time.time(), **changes)
    return warnings


def move(db: Connection, note: Note, scope: str) -> None:
    """Move a note to a branch, with the notes that it replaced."""
    if scope == MAIN:
        raise RefusalError("`move_to` can't be main, which changes only on purpose. Call promote_to_main.")
    if scope == note.scope:
        return
    _require_new_text(db, note, scope, note.text)
    where = f"n.lineage = :lineage AND n.scope = :scope AND {kept('n')}"
    for twin in store.select(db, where, lineage=note.lineage, scope=scope):
        raise RefusalError(f"{scope} already has this note, as {twin.id}. Forget one of them instead.")
    for old in succession.ancestors(db, note, View(note.repository, note.scope, note.scope)):
        store.update(db, old, scope=scope if old.replaced_by else old.scope)
    store.change(db, note, "moved", {"from": note.scope.removeprefix(":")}, scope=scope, reviewed=None)


def _repeat(db: Connection, note: Note, draft: Draft) -> None:
    given = draft.content
    labels = {name: given[name] for name in ("kind", "key") if given.get(name)}
    tags, metadata = [*note.tags, *given.get("tags", ())], note.metadata | given.get("metadata", {})
    distinct = list({tag.casefold(): tag for tag in reversed(tags)}.values())
    merged = drafts.draft(
        draft.links, None, draft.anchors, tags=sorted(distinct, key=tags.index), metadata=metadata, **labels
    )
    revise(db, note, merged)
    session = given.get("session_id")
    heard = {note.session_id, *(event.details.get("session_id") for event in store.history(db, note))}
    if session is None or session not in heard:
        witness = {name: given[name] for name in ("source", "session_id") if given.get(name)}
        store.change(db, note, "written again", witness, verdict="confirmed")
    else:
        store.update(db, note, touched=time.time())


def _require_new_text(db: Connection, note: Note, scope: str, text: str) -> None:
    if twin := store.with_text(db, note.repository, scope, text):
        raise RefusalError(f"{twin.id} already has this text there. Forget {note.id} instead.")
