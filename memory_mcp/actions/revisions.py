"""Changing a note that exists."""

from dataclasses import replace
from sqlite3 import Connection
from typing import Any

from memory_mcp.actions.home import Home
from memory_mcp.actions.note_replies import LISTED_TEXT, describe, describe_anchors, describe_written
from memory_mcp.actions.notes import held, require_main_named, scope_for
from memory_mcp.actions.replies import Reply, reply, require_text
from memory_mcp.errors import RefusalError
from memory_mcp.notes import drafts, purging, store, succession, trash, writing
from memory_mcp.notes.anchors import accepting
from memory_mcp.notes.model import Link, Note, Verdict, branch_of
from memory_mcp.notes.visibility import WAITING, View
from memory_mcp.scopes.model import MAIN, Scope


def update_note(
    home: Home,
    note_id: str,
    repo: str,
    branch: str | None = None,
    text: str | None = None,
    kind: str | None = None,
    key: str | None = None,
    tags: list[str] | None = None,
    metadata: dict[str, Any] | None = None,
    anchors: list[str] | None = None,
    links: list[Link] | None = None,
    supersedes: list[str] | None = None,
    verdict: Verdict | None = None,
    move_to: str | None = None,
    restore: bool = False,
) -> Reply:
    draft = drafts.draft(
        links, supersedes, anchors, text=text, kind=kind, key=key, tags=tags, metadata=metadata
    )
    edits = bool(draft.content or draft.links or draft.supersedes or anchors is not None)
    if not (edits or verdict or restore or move_to is not None):
        raise RefusalError("Nothing to change was given. Pass `text`, `verdict`, `restore` or another field.")
    scope, notebook = scope_for(home, note_id, repo, branch), home.notebook
    if move_to is not None:
        require_text("move_to", move_to, 1000)
    target = move_to and home.repositories.resolve(repo, move_to, "write")
    with home.database.read() as db:
        note = held(db, scope, note_id)
    # Confirming changes nothing for other checkouts, and neither does a branch's taking back what it hid.
    if edits or target or verdict == "doubted" or (restore and (note.trashed or note.replaced_by)):
        require_main_named(note, scope, branch)
    is_anchored = verdict == "confirmed" and notebook.anchoring.judged(scope, home.time_limit, [note])
    code = notebook.anchoring.code(scope, home.time_limit) if is_anchored else None
    prepared = notebook.prepare(scope, home.time_limit, draft)
    with home.database.write() as db:
        note = held(db, scope, note_id)
        close = notebook.neighbours(db, note.repository, target.key if target else note.scope, prepared)
        warnings = [*target.warnings] if target else []
        if restore:
            warnings += _restore(db, note, scope, branch)
        if edits or verdict or target:
            _require_in_use(note)
        if target:
            writing.move(db, note, target.key)
        written = notebook.revise(db, note, prepared, close) if edits or target else None
        if verdict:
            store.change(db, note, verdict, verdict=verdict)
        if code:
            accepting.confirm(db, code, note)
    if code and code.partial:
        warnings.append(
            "The code is still being indexed, so not all of it was accepted. Confirm again shortly."
        )
    return _described(home, scope, note, warnings, describe_written(written, draft) if written else {})


def pin_note(home: Home, note_id: str, repo: str, pinned: bool = True) -> Reply:
    """Vouch for a note, or take that back. For people only."""
    scope = scope_for(home, note_id, repo, None)
    with home.database.write() as db:
        _require_in_use(note := held(db, scope, note_id))
        if note.pinned != pinned:
            store.change(db, note, "pinned" if pinned else "unpinned", pinned=pinned)
    return _described(home, replace(scope, key=note.scope), note, [], {})


def clear_note(home: Home, note_id: str, repo: str) -> Reply:
    """Let agents see a suspect note. For people only."""
    scope = scope_for(home, note_id, repo, None)
    with home.database.write() as db:
        _require_in_use(note := held(db, scope, note_id))
        if not note.suspect:
            raise RefusalError(f"{note.id} is not suspect, so there is nothing to clear.")
        store.change(db, note, "cleared", suspect=False)
        succession.supersede(db, note)
    return _described(home, replace(scope, key=note.scope), note, [], {})


def purge_note(home: Home, note_id: str, repo: str) -> Reply:
    """Erase a note and its promoted copy or original, with their history, from the backups too."""
    scope = scope_for(home, note_id, repo, None)
    with home.database.read() as db:
        note = held(db, scope, note_id, even_expired=True)
    ids, warnings = purging.purge(home.notebook, note)
    return reply(replace(scope, key=note.scope), purged=ids, warnings=warnings)


def _restore(db: Connection, note: Note, scope: Scope, branch: str | None) -> list[str]:
    if note.trashed or note.replaced_by:
        trash.restore(db, note, note.scope)
    elif note.scope == MAIN != scope.key and succession.successor(db, View.of(scope), note):
        trash.restore(db, note, scope.key)
    elif older := succession.superseded(db, note):
        # Restoring the newer note undoes the whole merge.
        require_main_named(note, scope, branch)
        for old in older:
            trash.restore(db, old, note.scope)
        note.key = held(db, scope, note.id).key
    else:
        return [f"{note.id} is in use, so there was nothing to restore."]
    return []


def _require_in_use(note: Note) -> None:
    if note.trashed:
        raise RefusalError(f"{note.id} is in the trash. Pass `restore` to bring it back first.")
    if note.replaced_by:
        raise RefusalError(
            f"{note.id} was replaced by {note.replaced_by}. Change that note, or pass `restore`."
        )


def _described(home: Home, scope: Scope, note: Note, warnings: list[str], more: Reply) -> Reply:
    shown: Reply = {"id": note.id, "branch": branch_of(note.scope, scope.repository), "trust": note.trust}
    # Knowing its id does not show a note to an agent that would not see it otherwise.
    if note.scope in (scope.key, MAIN, WAITING) and not note.suspect:
        judged = home.notebook.anchoring.judged(scope, home.time_limit, [note])
        shown = describe(note, scope.repository, LISTED_TEXT) | describe_anchors(judged.get(note.number, []))
    else:
        more.pop("similar", None)
    return reply(scope, **shown | more | {"warnings": [*warnings, *more.get("warnings", ())]})
