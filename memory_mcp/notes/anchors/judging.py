"""Anchors held against a working tree."""

from collections.abc import Iterable
from sqlite3 import Connection
from typing import Literal, NamedTuple

from memory_mcp.codebase.graph.model import split_id
from memory_mcp.codebase.snapshot import Snapshot
from memory_mcp.notes.anchors import following, sources, versions
from memory_mcp.notes.anchors.following import Move
from memory_mcp.notes.anchors.sources import OutdatedError
from memory_mcp.notes.anchors.versions import ABSENT, PENDING, Anchors, Version

State = Literal["current", "changed", "missing"]
_WORST_FIRST: tuple[State, ...] = ("missing", "changed", "current")


class Judged(NamedTuple):
    # Where the code is now, or was last.
    id: str
    # None where there is no code to judge by.
    state: State | None
    # The version to compare it with.
    version: Version


def worst(judged: Iterable[Judged]) -> State | None:
    states = {anchor.state for anchor in judged}
    return next((state for state in _WORST_FIRST if state in states), None)


def judge(db: Connection, snapshot: Snapshot | None, anchors: Anchors) -> list[Judged]:
    """Judge one note's anchors."""
    if snapshot is None:
        return [Judged(accepted[-1].place, None, accepted[-1]) for accepted in anchors.values()]
    judged = [_judge(db, snapshot, accepted) for accepted in anchors.values()]
    if len(judged) == 1:
        return judged
    # In "`retry` in sync.ts backs off" the file only says where the symbol is, and the rest of it may change.
    addresses = {split_id(entity)[0] for entity in anchors if "::" in entity}
    return [
        anchor._replace(state="current")
        if anchor.state and anchor.version.entity in addresses and not anchor.version.named
        else anchor
        for anchor in judged
    ]


def _judge(db: Connection, snapshot: Snapshot, accepted: list[Version]) -> Judged:
    present = None
    for version in reversed(accepted):
        if version.content and version.content == sources.digest(snapshot, split_id(version.place)[0]):
            return Judged(version.place, "current", version)
    seen = [version for version in reversed(accepted) if version.fingerprint not in (PENDING, ABSENT)]
    fingerprints = {version.fingerprint for version in seen}
    for version in seen:
        if sources.exists(snapshot, version.place):
            if _fingerprint(snapshot, version.place) in fingerprints:
                return Judged(version.place, "current", version)
            present = present or version
    last = present or (seen[0] if seen else accepted[-1])
    if present or split_id(last.place)[0] in snapshot.skipped:
        return Judged(last.place, "changed", last)
    if snapshot.partial or last.fingerprint == PENDING:
        return Judged(last.place, None, last)
    if move := _followed(db, snapshot, last, fingerprints):
        return Judged(move.to, "current" if move.unchanged else "changed", last)
    # Asked last: that one checkout has lost the code says nothing of another that has moved it.
    may_be_gone = any(version.fingerprint == ABSENT for version in accepted)
    return Judged(last.place, "current" if may_be_gone else "missing", last)


def _fingerprint(snapshot: Snapshot, entity: str) -> str | None:
    try:
        return sources.fingerprint_at(snapshot, entity)
    except OutdatedError:
        return None


def _followed(db: Connection, snapshot: Snapshot, version: Version, fingerprints: set[str]) -> Move | None:
    moves = snapshot.derived(_no_moves)
    if (question := (version[1:], frozenset(fingerprints))) not in moves:
        source = versions.source(db, version.fingerprint) or ""
        moves[question] = following.follow(snapshot, version, source, fingerprints)
    return moves[question]


def _no_moves(snapshot: Snapshot, earlier: dict[object, Move | None] | None) -> dict[object, Move | None]:
    return {}
