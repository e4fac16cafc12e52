"""Anchors as rows: each is a version of a file or symbol that a note is known to be true of."""

import zlib
from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

import msgspec

from memory_mcp.notes import store

# The fingerprint of an anchor that was named before there was code to look it up in.
PENDING = ""
# That of an anchor whose note was confirmed although the code had gone.
ABSENT = "absent"

# Characters of source that are kept, to show what changed and to find it after a move.
MOST_SOURCE = 64_000
# Of one anchor. Past this many the oldest go, but for the first.
_MOST_VERSIONS = 50
_COLUMNS = "entity, place, named, fingerprint, content, lookalikes"


class Version(NamedTuple):
    """The migration that makes `anchors` says what each field means."""

    entity: str
    place: str
    named: bool
    fingerprint: str = PENDING
    content: str = ""
    lookalikes: str = "[]"

    @property
    def resembled(self) -> list[str]:
        return msgspec.json.decode(self.lookalikes, type=list[str])


class Accepted(NamedTuple):
    version: Version
    source: str | None = None


# A note's anchors by their first id, each with its versions from the oldest on.
Anchors = dict[str, list[Version]]


def of_notes(db: Connection, numbers: Iterable[int]) -> dict[int, Anchors]:
    found: dict[int, Anchors] = {}
    rows = db.execute(
        f"SELECT note, {_COLUMNS} FROM anchors WHERE note IN {store.among('notes')} ORDER BY number",
        {"notes": store.to_json(list(numbers))},
    )
    for note, *fields in rows:
        found.setdefault(note, {}).setdefault(fields[0], []).append(Version(*fields))
    return found


def of_note(db: Connection, number: int) -> Anchors:
    return of_notes(db, [number]).get(number, {})


def add(db: Connection, note: int, accepted: Iterable[Accepted]) -> None:
    held = "SELECT 1 FROM anchor_sources WHERE fingerprint = ?"
    for version, source in accepted:
        db.execute(
            f"""
            INSERT INTO anchors (note, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET named = excluded.named
            """,
            (note, *version),
        )
        if source is not None and not db.execute(held, (version.fingerprint,)).fetchone():
            packed = zlib.compress(source.encode())
            db.execute("INSERT INTO anchor_sources VALUES (?, ?)", (version.fingerprint, packed))
        own = "SELECT number FROM anchors WHERE note = :note AND entity = :entity ORDER BY number"
        db.execute(
            f"""
            DELETE FROM anchors WHERE number != ({own} LIMIT 1)
            AND number IN ({own} DESC LIMIT -1 OFFSET {_MOST_VERSIONS - 1})
            """,
            {"note": note, "entity": version.entity},
        )


def remove(db: Connection, note: int, entities: Iterable[str]) -> None:
    db.executemany("DELETE FROM anchors WHERE note = ? AND entity = ?", [(note, e) for e in entities])


def copy(db: Connection, note: int, to: int) -> None:
    add(db, to, (Accepted(version) for anchor in of_note(db, note).values() for version in anchor))


def source(db: Connection, fingerprint: str) -> str | None:
    row = db.execute("SELECT source FROM anchor_sources WHERE fingerprint = ?", (fingerprint,)).fetchone()
    return zlib.decompress(row[0]).decode() if row else None


def drop_unused_sources(db: Connection) -> None:
    db.execute("DELETE FROM anchor_sources WHERE fingerprint NOT IN (SELECT fingerprint FROM anchors)")
