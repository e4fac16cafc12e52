"""What to know on starting work in a branch."""

from itertools import zip_longest
from sqlite3 import Connection

from memory_mcp.actions.home import Home
from memory_mcp.actions.note_replies import clipped, describe_anchors, timestamp
from memory_mcp.actions.recall import WHOLE_TEXT, branches_with_notes_here
from memory_mcp.actions.replies import Reply, present, reply, to_json
from memory_mcp.actions.review import ended_scopes, reuse_warnings
from memory_mcp.codebase.snapshot import Snapshot
from memory_mcp.notes import store
from memory_mcp.notes.anchors.judging import worst
from memory_mcp.notes.model import HANDOFF, Note, shortened
from memory_mcp.notes.visibility import View, live
from memory_mcp.scopes.changes import changed_paths
from memory_mcp.scopes.model import MAIN, Scope

# About 600 tokens. A long hand-off comes on top, and leaves the other notes the smaller figure.
BUDGET_BYTES = 2_200
_LEAST_ROOM = 900
_NOTE_CHARACTERS = 200
_MOST_IN_A_LIST = 6
_MOST_BRANCHES = 4

# What a person vouched for, then what was confirmed, then what holds for any task, then what is in use.
_MOST_USEFUL = """
    pinned DESC, verdict IS 'doubted',
    (verdict IS 'confirmed') + coalesce(kind IN ('convention', 'gotcha', 'decision'), 0) DESC,
    max(touched, coalesce(used, 0)) DESC
"""


def get_briefing(home: Home, repo: str, branch: str | None = None) -> Reply:
    scope = home.repositories.resolve(repo, branch)
    anchoring, view = home.notebook.anchoring, View.of(scope)
    ended = ended_scopes(home, scope)
    snapshot = anchoring.caught_up(scope, home.time_limit)
    touched = _touched(home, scope, snapshot)
    with home.database.read() as db:
        own = "n.key = :key AND +n.scope = :scope ORDER BY created DESC"
        handoffs = store.visible(db, view, own, key=HANDOFF)[:1]
        lists = {
            "touched": [note for note in store.by_numbers(db, touched) if not _is_handoff(note)],
            "latest": _first(db, view, scope.key, "created DESC"),
            "main": _first(db, view, MAIN, _MOST_USEFUL),
        }
    judged = anchoring.judged_in(snapshot, [*handoffs, *(note for notes in lists.values() for note in notes)])
    warnings = [*reuse_warnings(home, scope), *branches_with_notes_here(home, scope)]
    handoff = None
    for note in handoffs:
        text = clipped(note.text, WHOLE_TEXT)
        state = describe_anchors(judged.get(note.number, [])).get("state")
        handoff = present(
            id=note.id, text=text, source=note.source, created=timestamp(note.created), state=state
        )
        warnings += ["The hand-off was cut. Pass its `id` to search_memory for the rest."] * (
            text != note.text
        )
    unreviewed = [{"branch": one.scope, **one.marks(), "notes": one.notes} for one in ended[:_MOST_BRANCHES]]
    warnings += [f"{len(ended)} ended branches await review: call review_notes."] * (
        len(ended) > _MOST_BRANCHES
    )

    room = max(_LEAST_ROOM, BUDGET_BYTES - len(to_json(reply(scope, handoff=handoff, unreviewed=unreviewed))))
    shown: dict[str, list[Reply]] = {"main": [], "latest": [], "touched": []}
    seen = set()
    # The lists take turns, so that each has its best notes however little room there is.
    for row in zip_longest(*lists.values()):
        for name, candidate in zip(lists, row, strict=True):
            if candidate and candidate.id not in seen:
                text, state = (
                    shortened(candidate.text, _NOTE_CHARACTERS),
                    worst(judged.get(candidate.number, ())),
                )
                item = present(id=candidate.id, text=text, kind=candidate.kind, state=state)
                if (size := len(to_json(item)) + 1) <= room:
                    seen.add(candidate.id)
                    shown[name].append(item)
                    room -= size
    sections = {name: items or None for name, items in shown.items()}
    return reply(scope, handoff=handoff, **sections, unreviewed=unreviewed or None, warnings=warnings)


def _touched(home: Home, scope: Scope, snapshot: Snapshot | None) -> list[int]:
    if not snapshot:
        return []
    ties = home.notebook.anchoring.ties(View.of(scope), snapshot, changed_paths(scope), lambda _: True)
    return list(dict.fromkeys(tie.note for tie in ties))[:_MOST_IN_A_LIST]


def _first(db: Connection, view: View, scope: str, order: str) -> list[Note]:
    # The whole rule of visibility is slow beside the sort, so it is applied to the front alone.
    front = f"""
        SELECT number FROM notes AS n WHERE repository = :repository AND scope = :listed AND {live("n")}
        AND key IS NOT :handoff ORDER BY {order} LIMIT 100
    """
    where = f"n.number IN ({front}) ORDER BY {order} LIMIT {2 * _MOST_IN_A_LIST}"
    return store.visible(db, view, where, listed=scope, handoff=HANDOFF)


def _is_handoff(note: Note) -> bool:
    return (note.key or "").lower() == HANDOFF
