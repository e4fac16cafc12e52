"""Reading notes: by a query, newest first, or one whole."""

from dataclasses import replace
from typing import Any

from memory_mcp.actions.code_notes import describe_change
from memory_mcp.actions.home import Home
from memory_mcp.actions.note_replies import (
    LISTED_TEXT,
    WITHHELD,
    clipped,
    describe,
    describe_anchors,
    describe_event,
    describe_related,
)
from memory_mcp.actions.notes import held, scope_for
from memory_mcp.actions.replies import (
    MAX_REPLY_BYTES,
    Reply,
    fit,
    present,
    reply,
    require_range,
    require_text,
    to_json,
)
from memory_mcp.errors import RefusalError
from memory_mcp.notes import drafts, links, recall, staleness, store, succession, trash
from memory_mcp.notes.anchors import paths
from memory_mcp.notes.model import MAX_ENTITY, MAX_TEXT, Event, Note
from memory_mcp.notes.recall import Filters, Found
from memory_mcp.notes.suspicion import is_suspect
from memory_mcp.notes.visibility import WAITING, View
from memory_mcp.scopes.branches import branches_at_head
from memory_mcp.scopes.lookup import UnknownRepositoryError
from memory_mcp.scopes.model import MAIN, Scope

EVERY_REPOSITORY = "*"

MAX_LIMIT = 100
MAX_QUERY = 10_000
# Bytes of text: for a note that is asked for, for each earlier version of it, and for its code's diff.
WHOLE_TEXT = 12_000
EARLIER_TEXT = 1_000
DIFF_TEXT = 3_000
_FRAME_BYTES = 1_500
UNCUT = 6 * MAX_TEXT


def search_memory(
    home: Home,
    repo: str,
    query: str | None = None,
    branch: str | None = None,
    include_main: bool = True,
    limit: int = 10,
    hops: int = 2,
    tags: list[str] | None = None,
    kind: str | None = None,
    path: str | None = None,
    key: str | None = None,
    id: str | None = None,
    cursor: str | None = None,
    browsing: bool = False,
) -> Reply:
    """A note that a search returns counts as used, unless a person is only `browsing`."""
    require_range("limit", limit, 1, MAX_LIMIT)
    require_range("hops", hops, 0, 2)
    if query := query and query.strip():
        require_text("query", query, MAX_QUERY)
    filters = Filters(drafts.labels("tags", tags), kind and kind.strip().lower(), key and key.strip())
    try:
        scopes = _scopes(home, repo, branch)
    except UnknownRepositoryError as error:
        return {"repo": repo, "notes": [], "known": error.known[:MAX_LIMIT], "warnings": [str(error)]}
    everywhere = repo == EVERY_REPOSITORY
    views = [View.of(scope, include_main) for scope in scopes]
    if id is not None:
        return _one_note(home, *_in_view(home, scopes, views, id.strip()), hops, cursor)
    if path is not None:
        require_text("path", path, MAX_ENTITY)
        on_path = (
            _on_path(home, scope, view, path.strip()) for scope, view in zip(scopes, views, strict=True)
        )
        filters = replace(filters, numbers=[number for numbers in on_path for number in numbers])
    warnings: list[str] = []
    if query and views:
        found, warnings = home.notebook.search(views, query, filters, limit + 1, cursor)
    else:
        with home.database.read() as db:
            found = recall.newest(db, views, filters, limit + 1, cursor)
    warnings += [] if everywhere else branches_with_notes_here(home, scopes[0])
    if (query or path or key) and not browsing:
        home.notebook.usage.mark(hit.note for hit in found[:limit])
    shown = _described(home, scopes, views, found[:limit], hops, LISTED_TEXT, everywhere)

    def page(count: int) -> Reply:
        cut = any("truncated" in note for note in shown[:count])
        fields: dict[str, Any] = {
            "notes": shown[:count],
            "cursor": found[count - 1].cursor if 0 < count < len(found) else None,
            "warnings": [*warnings, *["A long note was cut. Pass its `id` to read it whole."] * cut],
        }
        if everywhere:
            return present(repo=repo, branch="main", **fields | {"warnings": fields["warnings"] or None})
        return reply(scopes[0], **fields)

    return fit(page, len(shown))


def branches_with_notes_here(home: Home, scope: Scope) -> list[str]:
    """Return a warning that names the branches whose notes a detached HEAD may be after."""
    here = branches_at_head(scope) if scope.detached else []
    with home.database.read() as db:
        names = [name for name in here if staleness.activity(db, scope.repository.id, name)]
    advice = f"These branches hold this commit and have notes: {', '.join(names[:20])}. Pass one as `branch`."
    return [advice] if names else []


def _scopes(home: Home, repo: str, branch: str | None) -> list[Scope]:
    if repo != EVERY_REPOSITORY:
        return [home.repositories.resolve(repo, branch)]
    if branch and branch != "main":
        raise RefusalError(
            '`repo`: "*" reads main in every repository. Leave out `branch`, or name one repository.'
        )
    return [Scope(repository, MAIN, None) for repository in home.repositories.known()]


def _on_path(home: Home, scope: Scope, view: View, path: str) -> set[int]:
    anchoring = home.notebook.anchoring
    snapshot = anchoring.caught_up(scope, home.time_limit)
    with home.database.read() as db:
        anchored = anchoring.places(view.repository).files(db)
        files, name = paths.meant_by(path, snapshot, anchored)
    ties = anchoring.ties(view, snapshot, files, lambda entity: not name or paths.is_within(entity, name))
    return {tie.note for tie in ties}


def _described(
    home: Home,
    scopes: list[Scope],
    views: list[View],
    found: list[Found],
    hops: int,
    most_bytes: int,
    everywhere: bool,
) -> list[Reply]:
    described: dict[str, Reply] = {}
    for scope, view in zip(scopes, views, strict=True):
        if not (own := [hit for hit in found if hit.note.repository == view.repository]):
            continue
        with home.database.read() as db:
            related = links.related(db, view, [hit.note for hit in own], hops)
        judged = home.notebook.anchoring.judged(scope, home.time_limit, [hit.note for hit in own])
        for note, score, _ in own:
            described[note.id] = describe(note, scope.repository, most_bytes) | present(
                **describe_anchors(judged.get(note.number, [])),
                repo=scope.repository.name if everywhere else None,
                score=score and round(score, 3),
                related=[describe_related(other) for other in related.get(note.number, ())] or None,
            )
    return [described[hit.note.id] for hit in found]


def read_note(home: Home, note_id: str, repo: str) -> Reply:
    """Return any note of a repository whole, with its history. For people: it may be suspect, or huge."""
    if note_id.strip() and not store.is_id(note_id.strip()):
        view = View.of(home.repositories.resolve(repo))
        with home.database.read() as db:
            note_id = named.id if (named := store.named(db, view, note_id.strip())) else note_id
    scope = scope_for(home, note_id, repo, None)
    with home.database.read() as db:
        note = held(db, scope, note_id)
    scope = replace(scope, key=note.scope)
    shown, events = _whole(home, scope, View.of(scope), note, hops=1, most_bytes=UNCUT)
    return reply(scope, notes=[shown | {"history": [describe_event(event, UNCUT) for event in events]}])


def _one_note(home: Home, scope: Scope, view: View, note: Note, hops: int, cursor: str | None) -> Reply:
    """Return a note of the asker's scopes, even a replaced or trashed one. A long text comes in pages."""
    if note.suspect:
        raise RefusalError(f"{note.id} is suspect. A person can read and clear it: `memory-mcp note show`.")
    start = int(recall.read_cursor(cursor, "text", 1)[0]) if cursor else 0
    shown, events = _whole(home, scope, view, note, hops, WHOLE_TEXT)
    home.notebook.usage.mark([note])
    if shown.get("state") == "changed" and not start:
        (judged,) = home.notebook.anchoring.judged(scope, home.time_limit, [note]).values()
        diffs = (describe_change(home, scope, anchor).get("diff") for anchor in judged)
        shown["diff"] = clipped("\n".join(filter(None, diffs)), DIFF_TEXT)
    # The text makes room for long labels, and the pages get shorter.
    room = MAX_REPLY_BYTES - _FRAME_BYTES - len(to_json(shown | {"text": ""}))
    shown |= describe(note, scope.repository, min(WHOLE_TEXT, max(room, 200)), start)
    goes_on = (end := start + len(shown["text"])) < len(note.text)
    history = [] if start else [_screened(describe_event(event, EARLIER_TEXT)) for event in events]
    return fit(
        lambda count: reply(
            scope,
            notes=[shown | present(history=history[:count] or None)],
            cursor=f"text:{end}" if goes_on else None,
            warnings=["The text was cut. Pass `cursor` for the rest."] * goes_on,
        ),
        len(history),
    )


def _screened(event: Reply) -> Reply:
    """Whoever cleared a note read what it says now, not what it said before an edit."""
    return {name: WITHHELD if is_suspect(value) else value for name, value in event.items()}


def _whole(
    home: Home, scope: Scope, view: View, note: Note, hops: int, most_bytes: int
) -> tuple[Reply, list[Event]]:
    """Return all that is known of a note, and its history, the latest first."""
    with home.database.read() as db:
        is_visible = store.named(db, view, note.id) is not None
        replaced_by = None if is_visible else succession.successor(db, view, note)
        events = [Event(note.created, "written"), *store.history(db, note)][::-1]
        events += [
            Event(old.created, "supersedes", {"id": old.id, "text": old.text})
            for old in succession.ancestors(db, note, view)
        ]
    (shown,) = _described(
        home, [scope], [view], [Found(note, None, "")], hops * is_visible, most_bytes, False
    )
    more = present(
        session_id=note.session_id, promoted_branch=note.promoted_branch, superseded_by=replaced_by
    )
    return shown | more, events


def _in_view(home: Home, scopes: list[Scope], views: list[View], note_id: str) -> tuple[Scope, View, Note]:
    with home.database.read() as db:
        note = store.by_id(db, note_id)
    if note and not trash.is_expired(note):
        for scope, view in zip(scopes, views, strict=True):
            # The review offers a waiting note to every branch, and whoever decides must read it whole.
            if note.repository == view.repository and note.scope in (view.scope, view.main, WAITING):
                return scope, view, note
    raise RefusalError(
        f"This branch has no note {note_id[:80]!r}. Pass an id from search_memory, and its `branch`."
    )
