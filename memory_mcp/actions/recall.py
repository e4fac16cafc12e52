"""Reading notes: by a query, newest first, or one whole."""

from typing import Any

from memory_mcp.actions.home import Home
from memory_mcp.actions.note_replies import describe, describe_event, describe_related
from memory_mcp.actions.replies import Reply, fit, present, reply, require_range, require_text
from memory_mcp.errors import RefusalError
from memory_mcp.notes import drafts, links, recall, store, succession, trash
from memory_mcp.notes.model import Event, Note
from memory_mcp.notes.recall import Filters, Found
from memory_mcp.notes.visibility import IN_VIEW, View
from memory_mcp.scopes.model import MAIN, Scope
from memory_mcp.scopes.repositories import UnknownRepositoryError

EVERY_REPOSITORY = "*"

MAX_LIMIT = 100
MAX_QUERY = 10_000
# Bytes of text: for a note in a list, for a note that is asked for, and for each earlier version of that.
LISTED_TEXT = 2_000
WHOLE_TEXT = 12_000
EARLIER_TEXT = 1_000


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
    key: str | None = None,
    id: str | None = None,
    cursor: str | None = None,
    for_person: bool = False,
) -> Reply:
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
        return _one_note(home, scopes, views, id.strip(), hops, cursor, for_person)
    warnings: list[str] = []
    if query and views:
        found, warnings = home.notebook.search(views, query, filters, limit + 1, cursor)
    else:
        with home.database.read() as db:
            found = recall.newest(db, views, filters, limit + 1, cursor)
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


def _scopes(home: Home, repo: str, branch: str | None) -> list[Scope]:
    if repo != EVERY_REPOSITORY:
        return [home.repositories.resolve(repo, branch)]
    if branch and branch != "main":
        raise RefusalError('`repo`: "*" reads main in every repository. Leave out `branch`, or name one repository.')
    return [Scope(repository, MAIN, None) for repository in home.repositories.known()]


def _described(
    home: Home, scopes: list[Scope], views: list[View], found: list[Found], hops: int, most_bytes: int, everywhere: bool
) -> list[Reply]:
    described: dict[str, Reply] = {}
    for scope, view in zip(scopes, views, strict=True):
        if not (own := [hit for hit in found if hit.note.repository == view.repository]):
            continue
        with home.database.read() as db:
            related = links.related(db, view, [hit.note for hit in own], hops)
        for note, score, _ in own:
            described[note.id] = describe(note, scope.repository, most_bytes) | present(
                repo=scope.repository.name if everywhere else None,
                score=score and round(score, 3),
                related=[describe_related(other) for other in related.get(note.number, ())] or None,
            )
    return [described[hit.note.id] for hit in found]


def _one_note(
    home: Home, scopes: list[Scope], views: list[View], note_id: str, hops: int, cursor: str | None, for_person: bool
) -> Reply:
    """Return a note of the asker's scopes, even a replaced or trashed one. A long text comes in pages."""
    scope, view, note = _in_view(home, scopes, views, note_id)
    if note.suspect and not for_person:
        raise RefusalError(f"{note.id} is suspect. A person can read and clear it: `memory-mcp note show`.")
    start = int(recall.read_cursor(cursor, "text", 1)[0]) if cursor else 0
    with home.database.read() as db:
        is_visible = store.named(db, view, note.id) is not None
        replaced_by = None if is_visible else succession.successor(db, view, note)
        events = [Event(note.created, "written"), *store.history(db, note)][::-1]
        events += [
            Event(old.created, "supersedes", {"id": old.id, "text": old.text})
            for old in succession.ancestors(db, note, view)
        ]
    (shown,) = _described(home, [scope], [view], [Found(note, None, "")], hops * is_visible, WHOLE_TEXT, False)
    shown |= describe(note, scope.repository, WHOLE_TEXT, start) | present(
        session_id=note.session_id, promoted_branch=note.promoted_branch, superseded_by=replaced_by
    )
    end = start + len(shown["text"])
    history = [] if start else [describe_event(event, EARLIER_TEXT) for event in events]
    return fit(
        lambda count: reply(
            scope,
            notes=[shown | present(history=history[:count] or None)],
            cursor=f"text:{end}" if end < len(note.text) else None,
            warnings=["The text goes on. Pass `cursor` for the rest."] * (end < len(note.text)),
        ),
        len(history),
    )


def _in_view(home: Home, scopes: list[Scope], views: list[View], note_id: str) -> tuple[Scope, View, Note]:
    with home.database.read() as db:
        for scope, view in zip(scopes, views, strict=True):
            for note in store.select(db, f"n.id = :id AND {IN_VIEW}", id=note_id, **view._asdict()):
                if not trash.is_expired(note):
                    return scope, view, note
    raise RefusalError(
        f"This branch has no note {note_id[:80]!r}. Pass an id from search_memory, with the `branch` that it is on."
    )
