"""Finding, reading and correcting notes."""

from starlette.responses import Response

from memory_mcp.actions.code_notes import anchor_changes
from memory_mcp.actions.notes import forget_note, ingest_note
from memory_mcp.actions.overview import list_labels
from memory_mcp.actions.recall import search_memory
from memory_mcp.actions.replies import Reply
from memory_mcp.actions.revisions import clear_note, pin_note, update_note
from memory_mcp.actions.upkeep import promote_to_main
from memory_mcp.errors import RefusalError
from memory_mcp.ui.visit import Visit, Where

PAGE = 25
# The `source` of a note that is written here.
SOURCE = "review page"


def notes(visit: Visit) -> Response:
    include_main = not visit["own"]
    found = search_memory(
        visit.home,
        **visit.where,
        query=visit["q"],
        include_main=include_main,
        limit=PAGE,
        hops=0,
        tags=[visit["tag"]] if visit["tag"] else None,
        kind=visit["kind"] or None,
        path=visit["path"].strip() or None,
        cursor=visit["cursor"] or None,
        browsing=True,
    )
    labels = list_labels(visit.home, **visit.where, include_main=include_main)
    return visit.render("notes.html", found=found, labels=labels)


def note(visit: Visit) -> Response:
    shown = visit.note()
    anchors = anchor_changes(visit.home, shown["id"], **visit.where)["anchors"]
    return visit.render("note.html", note=shown, anchors=anchors)


def editor(visit: Visit) -> Response:
    shown = visit.note() if visit.path != "/note/new" else {}
    return visit.render("editor.html", note=shown, fields=_fields(shown))


def new(visit: Visit) -> Response:
    return _write(visit, {}, Where(repo=visit.where["repo"], branch=visit.branch))


def edit(visit: Visit) -> Response:
    old = visit.note()
    changed = {name: value for name, value in _typed(visit).items() if value != _fields(old)[name]}
    try:
        reply = update_note(
            visit.home,
            old["id"],
            **visit.scope_of(old),
            text=changed.get("text"),
            kind=changed.get("kind"),
            key=changed.get("key"),
            tags=_tags(changed["tags"]) if "tags" in changed else None,
        )
    except RefusalError as error:
        return _try_again(visit, old, error)
    return visit.done("Saved.", reply, then=visit.url("/note", id=old["id"]))


def supersede(visit: Visit) -> Response:
    old = visit.note()
    return _write(visit, old, visit.scope_of(old))


def _write(visit: Visit, old: Reply, where: Where) -> Response:
    typed = _typed(visit)
    try:
        reply = ingest_note(
            visit.home,
            typed["text"],
            **where,
            source=SOURCE,
            kind=typed["kind"],
            key=typed["key"],
            tags=_tags(typed["tags"]),
            supersedes=[old["id"]] if old else None,
        )
    except RefusalError as error:
        return _try_again(visit, old, error)
    return visit.done("Saved.", reply, then=visit.url("/note", id=reply["id"]))


def confirm(visit: Visit) -> Response:
    reply = update_note(visit.home, visit["id"], **visit.where, verdict="confirmed")
    return visit.done("Confirmed.", reply)


def doubt(visit: Visit) -> Response:
    reply = update_note(visit.home, visit["id"], **visit.scope_of(visit.note()), verdict="doubted")
    return visit.done("Marked as doubted.", reply)


def pin(visit: Visit) -> Response:
    return visit.done("Pinned.", pin_note(visit.home, visit["id"], visit.repo))


def unpin(visit: Visit) -> Response:
    return visit.done("Unpinned.", pin_note(visit.home, visit["id"], visit.repo, pinned=False))


def clear(visit: Visit) -> Response:
    return visit.done("Cleared. Agents now see this note.", clear_note(visit.home, visit["id"], visit.repo))


def promote(visit: Visit) -> Response:
    reply = promote_to_main(visit.home, visit["id"], visit.repo)
    return visit.done(f"Promoted to {reply['branch']}.", reply)


def forget(visit: Visit) -> Response:
    reply = forget_note(visit.home, visit["id"], **visit.scope_of(visit.note()))
    return visit.done("Moved to the trash.", reply, undo=visit.url("/note/restore", id=visit["id"]))


def restore(visit: Visit) -> Response:
    shown = visit.note()
    # A note that is in use in main may still be superseded on the chosen branch.
    where = visit.scope_of(shown) if shown.keys() & {"restorable_until", "superseded_by"} else visit.where
    return visit.done("Restored.", update_note(visit.home, shown["id"], **where, restore=True))


def _fields(note: Reply) -> dict[str, str]:
    labels = {name: note.get(name, "") for name in ("text", "kind", "key")}
    return labels | {"tags": ", ".join(note.get("tags", ()))}


def _typed(visit: Visit) -> dict[str, str]:
    return {name: visit.form.get(name, "") for name in ("text", "kind", "key", "tags")}


def _tags(typed: str) -> list[str]:
    return [tag for tag in typed.split(",") if tag.strip()]


def _try_again(visit: Visit, note: Reply, error: RefusalError) -> Response:
    return visit.render("editor.html", 400, note=note, fields=_typed(visit), reason=str(error))


ROUTES = [
    ("GET", "/notes", notes),
    ("GET", "/note", note),
    ("GET", "/note/new", editor),
    ("GET", "/note/edit", editor),
    ("GET", "/note/supersede", editor),
    *(
        ("POST", f"/note/{change.__name__}", change)
        for change in (new, edit, supersede, confirm, doubt, pin, unpin, clear, promote, forget, restore)
    ),
]
