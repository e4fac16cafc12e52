"""What needs a decision: notes to promote, to check against the code, to merge, to clear or to let go."""

import math
import time
from collections.abc import Callable, Sized
from sqlite3 import Connection
from typing import NamedTuple

from memory_mcp.actions.home import Home
from memory_mcp.actions.note_replies import LISTED_TEXT, clipped, describe_anchors, mention, timestamp
from memory_mcp.actions.replies import Reply, fit, present, reply, require_text
from memory_mcp.notes import review, staleness, store
from memory_mcp.notes.model import Note, branch_of
from memory_mcp.notes.visibility import WAITING, View, kept
from memory_mcp.scopes.branches import BranchState, branch_states, reused_at
from memory_mcp.scopes.model import MAIN, Scope

# How many items a list shows to an agent and to a person, and how many notes a cluster shows.
LISTED = 10
_CLUSTER_NOTES = 6


class Ended(NamedTuple):
    """A scope whose work is over, with notes that nobody has decided about."""

    scope: str
    state: BranchState
    # Only notes from before this time count: the branch's name has been taken for new work since.
    before: float | None
    notes: int

    def marks(self) -> Reply:
        if self.scope == WAITING:
            return {"waiting": True}
        if self.before:
            return {"earlier": True}
        return present(merged=self.state.merged, deleted=self.state.deleted or None)


def review_notes(home: Home, repo: str, branch: str | None = None, for_person: bool = False) -> Reply:
    """A person sees more of each note, suspect ones' text too, and a reply of any size."""
    scope = home.repositories.resolve(repo, branch)
    notebook, view = home.notebook, View.of(scope)
    snapshot = notebook.anchoring.caught_up(scope, home.time_limit)
    notebook.usage.flush()
    ended = sorted(ended_scopes(home, scope), key=lambda one: one.scope != scope.key)

    def show(note: Note, **more: object) -> Reply:
        shown = mention(note, branch=branch_of(note.scope, scope.repository), **more)
        return shown | ({"text": clipped(note.text, LISTED_TEXT)} if for_person else {})

    with home.database.read() as db:
        visible = notebook.shelf.visible(db, view)
        in_main = visible & notebook.shelf.visible(db, View(view.repository, MAIN))
        places = notebook.anchoring.places(view.repository)
        changed = review.changed(db, places, snapshot, visible) if snapshot else []
        duplicate, conflicting = (review.pairs(db, visible, kind) for kind in ("duplicate", "conflicting"))
        suspect = _suspect(db, view, everywhere=for_person)
        fading, clusters = review.fading(notebook.shelf, visible), review.clusters(db, visible)
        found: dict[str, Sized] = {
            "changed": changed,
            "duplicate": duplicate,
            "conflicting": conflicting,
            "suspect": suspect,
            "fading": fading,
            "clusters": clusters,
        }
        to_promote = _to_promote(db, view.repository, ended)
        to_check = store.by_numbers(db, changed[:LISTED])
        lists = {
            "duplicate": [_pair(db, pair, show) for pair in duplicate[:LISTED]],
            "conflicting": [_pair(db, pair, show) for pair in conflicting[:LISTED]],
            "suspect": [show(note) for note in store.by_numbers(db, suspect[:LISTED])],
            "fading": [
                show(note, last_used=timestamp(max(note.touched, note.used or 0)))
                for note in store.by_numbers(db, fading[:LISTED])
            ],
            "clusters": [
                {
                    "about": place,
                    "count": len(on),
                    "notes": [show(n) for n in store.by_numbers(db, on[:_CLUSTER_NOTES])],
                }
                for place, on in clusters[:LISTED]
            ],
        }
    judged = notebook.anchoring.judged_in(snapshot, [*to_check, *(note for note, _ in to_promote)])
    anchors = {number: describe_anchors(of_note) for number, of_note in judged.items()}
    lists = {
        "promote": [
            show(
                note,
                kind=note.kind,
                trust=note.trust,
                state=anchors.get(note.number, {}).get("state"),
                **marks,
            )
            for note, marks in to_promote
        ],
        "changed": [show(note, **anchors.get(note.number, {})) for note in to_check],
        **lists,
    }
    totals = {"promote": sum(one.notes for one in ended)} | {
        name: len(items) for name, items in found.items()
    }
    counts = {"notes": int(visible.sum()), "main": int(in_main.sum()), **totals}
    warnings = reuse_warnings(home, scope)

    def showing(count: int) -> Reply:
        return reply(
            scope,
            counts=counts,
            **{name: items[:count] or None for name, items in lists.items()},
            truncated=sum(totals.values()) if max(totals.values()) > count else None,
            partial=(snapshot and snapshot.partial) or None,
            warnings=warnings,
        )

    return showing(LISTED) if for_person else fit(showing, LISTED, total=0)


def mark_reviewed(home: Home, branch: str, repo: str) -> Reply:
    """Say that a branch's remaining notes need not be promoted. They stay on it until it is pruned."""
    require_text("branch", branch, 1000)
    scope = home.repositories.resolve(repo, "main" if branch == WAITING else branch)
    with home.database.write() as db:
        where = f"repository = ? AND scope = ? AND {staleness.UNREVIEWED}"
        marked = db.execute(
            f"UPDATE notes AS n SET reviewed = ? WHERE {where}",
            (time.time(), scope.repository.id, WAITING if branch == WAITING else scope.key),
        )
    return reply(scope, reviewed=marked.rowcount)


def ended_scopes(home: Home, scope: Scope) -> list[Ended]:
    repository = scope.repository
    with home.database.read() as db:
        names = [name for name in staleness.unreviewed(db, repository.id) if name != WAITING]
    # This follows renames, which move notes, so they are counted again.
    states = branch_states(home.repositories, repository, names) | {WAITING: BranchState()}
    ended = []
    with home.database.read() as db:
        for name, count in staleness.unreviewed(db, repository.id).items():
            state = states.get(name, BranchState())
            if name == WAITING or state.merged or state.deleted:
                ended.append(Ended(name, state, None, count))
            elif state.reused_at and (
                count := staleness.unreviewed_in(db, repository.id, name, state.reused_at)
            ):
                ended.append(Ended(name, state, state.reused_at, count))
    return ended


def reuse_warnings(home: Home, scope: Scope) -> list[str]:
    if not (since := reused_at(home.repositories, scope)):
        return []
    with home.database.read() as db:
        where = f"repository = ? AND scope = ? AND created < ? AND {kept('n')}"
        query = f"SELECT count(*) FROM notes AS n WHERE {where}"
        (count,) = db.execute(query, (scope.repository.id, scope.key, since)).fetchone()
    warning = (
        f"The name {scope.branch} was used again for new work at {timestamp(since)}. "
        f"Of its notes, {count:,} came from the earlier branch: promote or forget them."
    )
    return [warning] * bool(count)


def _to_promote(db: Connection, repository: str, ended: list[Ended]) -> list[tuple[Note, Reply]]:
    found: list[tuple[Note, Reply]] = []
    for one in ended:
        if room := LISTED - len(found):
            notes = staleness.on_offer(db, repository, one.scope, room, one.before or math.inf)
            found += [(note, one.marks()) for note in notes]
    return found


def _suspect(db: Connection, view: View, everywhere: bool) -> list[int]:
    scopes = "" if everywhere else "AND scope IN (:scope, :main, :waiting)"
    rows = db.execute(
        f"""
        SELECT number FROM notes AS n INDEXED BY notes_suspect
        WHERE suspect AND repository = :repository {scopes} AND {kept("n")} ORDER BY number DESC
        """,
        {**view._asdict(), "waiting": WAITING},
    )
    return [number for (number,) in rows]


def _pair(db: Connection, pair: review.Pair, show: Callable[..., Reply]) -> Reply:
    notes = sorted(store.by_numbers(db, [pair.newer, pair.older]), key=lambda note: -note.created)
    shown = [show(note, created=timestamp(note.created)) for note in notes]
    return {"similarity": round(pair.similarity, 2), "notes": shown}
