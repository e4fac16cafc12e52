"""Notes beside the code that they are about."""

import difflib
from collections.abc import Sequence
from contextlib import suppress

from memory_mcp.actions.home import Home
from memory_mcp.actions.note_replies import mention
from memory_mcp.actions.notes import held, scope_for
from memory_mcp.actions.replies import Reply, present, reply
from memory_mcp.codebase.graph.model import split_id
from memory_mcp.codebase.snapshot import Snapshot
from memory_mcp.notes import store
from memory_mcp.notes.anchors import sources, versions
from memory_mcp.notes.anchors.accepting import kept_copy
from memory_mcp.notes.anchors.judging import Judged, worst
from memory_mcp.notes.visibility import View
from memory_mcp.scopes.model import Scope


def notes_on(
    home: Home, scope: Scope, snapshot: Snapshot, ids: Sequence[str], most: int = 3
) -> dict[str, list[Reply]]:
    """Return the notes on each file or symbol that has any.

    A note on something around or inside an entity comes once, with the first such, unless it is on one too.
    """
    anchoring, view = home.notebook.anchoring, View.of(scope)
    anchoring.catch_up(view, snapshot)
    by_file: dict[str, list[str]] = {}
    for entity in dict.fromkeys(ids):
        by_file.setdefault(split_id(entity)[0], []).append(entity)

    def nested_with(entity: str) -> list[str]:
        return [
            other for other in by_file[split_id(entity)[0]] if _nests(entity, other) or _nests(other, entity)
        ]

    if not (ties := anchoring.ties(view, snapshot, by_file, lambda entity: bool(nested_with(entity)))):
        return {}
    chosen: dict[str, list[int]] = {entity: [] for entity in ids}
    for note, entity in ties:
        if entity in chosen and len(chosen[entity]) < most:
            chosen[entity].append(note)
    placed = {note for note, entity in ties if entity in chosen}
    for note, entity in ties:
        if note not in placed and (free := [e for e in nested_with(entity) if len(chosen[e]) < most]):
            chosen[free[0]].append(note)
            placed.add(note)
    with home.database.read() as db:
        notes = store.by_numbers(db, {number for numbers in chosen.values() for number in numbers})
    judged = anchoring.judged_in(snapshot, notes)
    home.notebook.usage.mark(notes)
    shown = {note.number: mention(note, state=worst(judged.get(note.number, ()))) for note in notes}
    return {
        entity: [shown[n] for n in numbers if n in shown] for entity, numbers in chosen.items() if numbers
    }


def anchor_changes(home: Home, note_id: str, repo: str, branch: str | None = None) -> Reply:
    """Return a note's anchors, each with what has happened to its code since the note was last accepted."""
    scope = scope_for(home, note_id, repo, branch)
    with home.database.read() as db:
        note = held(db, scope, note_id)
    judged = home.notebook.anchoring.judged(scope, home.time_limit, [note]).get(note.number, [])
    return reply(scope, id=note.id, anchors=[describe_change(home, scope, anchor) for anchor in judged])


def describe_change(home: Home, scope: Scope, anchor: Judged) -> Reply:
    was, diff = anchor.version.place, None
    if anchor.state in ("changed", "missing"):
        snapshot, after = home.notebook.anchoring.code(scope, home.time_limit), ""
        with home.database.read() as db:
            before = versions.source(db, anchor.version.fingerprint)
        if snapshot and sources.exists(snapshot, anchor.id):
            with suppress(sources.OutdatedError):
                after = kept_copy(sources.source_of(snapshot, anchor.id))
        if before is None:
            diff = "The code as it was is not stored, since the note was imported without it."
        else:
            lines = difflib.unified_diff(
                before.split("\n"), after.split("\n") if after else [], was, anchor.id, lineterm=""
            )
            diff = (
                "\n".join(lines)
                or f"The first {versions.MOST_SOURCE:,} characters are the same, credentials aside."
            )
    return present(id=anchor.id, state=anchor.state, was=was if was != anchor.id else None, diff=diff)


def _nests(outer: str, inner: str) -> bool:
    """Whether one entity of a file is, or holds, another."""
    return "::" not in outer or f"{inner}.".startswith(f"{outer}.")
