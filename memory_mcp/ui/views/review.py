"""What needs a person's decision, and the trash."""

from starlette.responses import Response

from memory_mcp.actions.notes import forget_note
from memory_mcp.actions.overview import list_marks
from memory_mcp.actions.replies import Reply
from memory_mcp.actions.review import mark_reviewed, review_notes
from memory_mcp.actions.revisions import update_note
from memory_mcp.actions.upkeep import list_trash, prune_scope, restore_scope
from memory_mcp.notes.model import Link
from memory_mcp.ui.templating import counted
from memory_mcp.ui.visit import Visit


def queue(visit: Visit) -> Response:
    review = review_notes(visit.home, **visit.where, for_person=True)
    return visit.render("review.html", review=review, stale=_stale(visit))


def finish(visit: Visit) -> Response:
    reply = mark_reviewed(visit.home, visit["scope"], visit.repo)
    return visit.done(f"Left {counted(reply['reviewed'], 'note')} unpromoted.", reply)


def keep_one(visit: Visit) -> Response:
    kept, other = visit.note(), visit.note("other")
    # A note of main can't supersede one that only a branch sees.
    if kept["branch"] == visit.repository["branch"] != other["branch"]:
        text = "Kept. The other note is in the trash."
        reply = forget_note(visit.home, other["id"], **visit.scope_of(other))
    else:
        text = "Kept. The other note is in its history."
        reply = update_note(visit.home, kept["id"], **visit.scope_of(kept), supersedes=[other["id"]])
    undo = visit.url("/note/restore", id=other["id"])
    return visit.done(text, reply, undo)


def keep_both(visit: Visit) -> Response:
    # A branch sees main's note, and main does not see the branch's.
    note, other = sorted(
        (visit.note(), visit.note("other")), key=lambda note: note["branch"] == visit.repository["branch"]
    )
    links = [Link(other["id"], "DISTINCT_FROM")]
    return visit.done("Kept both.", update_note(visit.home, note["id"], **visit.scope_of(note), links=links))


def preview(visit: Visit) -> Response:
    pruning = prune_scope(visit.home, visit["scope"], visit.repo, force=True)
    stale = [scope["branch"] for scope in _stale(visit)]
    return visit.render("prune.html", pruning=pruning, is_stale=pruning["branch"] in stale)


def prune(visit: Visit) -> Response:
    reply = prune_scope(visit.home, visit["scope"], visit.repo, confirm=True, force=bool(visit["force"]))
    text = f"Moved {counted(reply['pruned'], 'note')} of {reply['branch']} to the trash."
    undo = visit.url("/restore", scope=reply["branch"])
    return visit.done(text, reply, undo, then=visit.url("/review"))


def trash(visit: Visit) -> Response:
    return visit.render("trash.html", trash=list_trash(visit.home, visit.repo))


def restore(visit: Visit) -> Response:
    reply = restore_scope(visit.home, visit["scope"], visit.repo)
    return visit.done(f"Restored {counted(reply['restored'], 'note')} of {reply['branch']}.", reply)


def _stale(visit: Visit) -> list[Reply]:
    return list(list_marks(visit.home, visit.repo, include_active=False)["scopes"])


ROUTES = [
    ("GET", "/review", queue),
    ("POST", "/review/finish", finish),
    ("POST", "/review/keep-one", keep_one),
    ("POST", "/review/keep-both", keep_both),
    ("GET", "/prune", preview),
    ("POST", "/prune", prune),
    ("GET", "/trash", trash),
    ("POST", "/restore", restore),
]
