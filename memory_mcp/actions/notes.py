"""Writing, changing and forgetting one note."""

from sqlite3 import Connection
from typing import Any

from memory_mcp.actions.home import Home
from memory_mcp.actions.note_replies import describe_written, listed_anchors, timestamp
from memory_mcp.actions.replies import Reply, reply
from memory_mcp.errors import RefusalError
from memory_mcp.notes import drafts, store, trash
from memory_mcp.notes.model import Link, Note, branch_of
from memory_mcp.notes.visibility import WAITING, View
from memory_mcp.scopes.model import MAIN, Scope
from memory_mcp.scopes.names import is_path

# The source of notes that are made from transcripts and documents. For main, they wait to be promoted.
HARVEST = "harvest"


def ingest_note(
    home: Home,
    text: str,
    repo: str,
    branch: str | None = None,
    source: str = "agent",
    session_id: str | None = None,
    kind: str | None = None,
    key: str | None = None,
    tags: list[str] | None = None,
    metadata: dict[str, Any] | None = None,
    anchors: list[str] | None = None,
    links: list[Link] | None = None,
    supersedes: list[str] | None = None,
) -> Reply:
    draft = drafts.draft(
        links,
        supersedes,
        anchors,
        text=text,
        source=source,
        session_id=session_id,
        kind=kind,
        key=key,
        tags=tags,
        metadata=metadata,
    )
    # A note that refers to others must not start a new repository on its way to being refused.
    known = home.repositories.resolve(repo, branch).warnings if links or supersedes else ()
    scope = home.repositories.resolve(repo, branch, "write")
    waits = scope.key == MAIN and draft.content.get("source") == HARVEST
    notebook, view = home.notebook, View(scope.repository.id, WAITING if waits else scope.key)
    prepared = notebook.prepare(scope, home.time_limit, draft)
    written = notebook.add(view, prepared)
    shown = describe_written(written, draft)
    shown["warnings"] += [warning for warning in known if warning not in scope.warnings]
    return reply(
        scope,
        id=written.note.id,
        anchors=listed_anchors(prepared.sighting.places),
        existing=not written.is_new or None,
        waiting=waits or None,
        **shown,
    )


def forget_note(home: Home, note_id: str, repo: str, branch: str | None = None) -> Reply:
    scope = scope_for(home, note_id, repo, branch)
    with home.database.write() as db:
        note = held(db, scope, note_id)
        require_main_named(note, scope, branch)
        trash.forget(db, note)
    return reply(
        scope,
        id=note.id,
        branch=branch_of(note.scope, scope.repository),
        restorable_until=timestamp(note.restorable_until),
    )


def scope_for(home: Home, note_id: str, repo: str, branch: str | None) -> Scope:
    """Return the scope of a call about one note. With no `branch`, a name stands for the note's own."""
    if not note_id.strip():
        raise RefusalError("`note_id` is empty. Pass an id from search_memory.")
    if not branch and not is_path(repo):
        known = home.repositories.resolve_main(repo)
        with home.database.read() as db:
            note = held(db, known, note_id, even_expired=True)
        branch = known.repository.default_branch if note.scope.startswith(":") else note.scope
    return home.repositories.resolve(repo, branch)


def held(db: Connection, scope: Scope, note_id: str, even_expired: bool = False) -> Note:
    """Return the repository's note of this id, whichever branch has it."""
    note = store.by_id(db, note_id.strip())
    if not note or note.repository != scope.repository.id or (trash.is_expired(note) and not even_expired):
        raise RefusalError(
            f"{scope.repository.name} has no note {note_id[:80]}. Pass an id from search_memory."
        )
    return note


def require_main_named(note: Note, scope: Scope, branch: str | None) -> None:
    if note.scope == MAIN and not (branch and scope.key == MAIN):
        main = scope.repository.default_branch
        raise RefusalError(
            f"{note.id} is in {main}, which every branch reads and which changes only on purpose. To change "
            f'it for all, pass `branch`: "{main}". For this branch alone, save a note that supersedes it.'
        )
