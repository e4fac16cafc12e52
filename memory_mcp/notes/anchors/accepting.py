"""Taking today's code as a version that a note is true of."""

from contextlib import suppress
from dataclasses import dataclass, field
from sqlite3 import Connection

from memory_mcp.codebase.graph.entities import Entities
from memory_mcp.codebase.graph.model import split_id
from memory_mcp.codebase.snapshot import Snapshot
from memory_mcp.notes import store
from memory_mcp.notes.anchors import following, sources, versions
from memory_mcp.notes.anchors.judging import judge
from memory_mcp.notes.anchors.mentions import entities_of, mentions_in
from memory_mcp.notes.anchors.sources import OutdatedError
from memory_mcp.notes.anchors.versions import ABSENT, MOST_SOURCE, PENDING, Accepted, Version
from memory_mcp.notes.model import Note
from memory_mcp.notes.redaction import redact


@dataclass
class Sighting:
    """What a text and its listed anchors stand for. It reads files, so it comes before a write."""

    snapshot: Snapshot | None = None
    accepted: list[Accepted] = field(default_factory=list)
    ambiguous: list[str] = field(default_factory=list)
    # Whether there is more to look up once there is code.
    waits: bool = False

    @property
    def places(self) -> list[str]:
        return [version.place for version, _ in self.accepted]


def sight(db: Connection, snapshot: Snapshot | None, mentions: list[str], named: list[str]) -> Sighting:
    """Look names up in the code. A listed one that is unknown or ambiguous is refused."""
    if snapshot and not snapshot.partial:
        with suppress(OutdatedError):
            ids = [Entities(snapshot).find(name).id for name in named]
            mentioned, ambiguous = entities_of(snapshot, mentions, ids)
            accepted = [
                _today(db, snapshot, Version(e, e, e in ids)) for e in dict.fromkeys([*ids, *mentioned])
            ]
            return Sighting(snapshot, accepted, ambiguous)
    pending = [Accepted(Version(name, name, named=True)) for name in dict.fromkeys(named)]
    return Sighting(None, pending, waits=bool(mentions or named))


def attach(db: Connection, note: Note, sighting: Sighting) -> None:
    """Add anchors to a note. Where it has one on the same code already, that gains a version."""
    held = {
        anchor.id: anchor.version
        for anchor in judge(db, sighting.snapshot, versions.of_note(db, note.number))
    }
    for version, source in sighting.accepted:
        if old := held.get(version.place):
            version = version._replace(entity=old.entity, named=old.named or version.named)
        if not old or version.fingerprint != PENDING:
            versions.add(db, note.number, [Accepted(version, source)])
    if sighting.waits and not note.unanchored:
        store.update(db, note, unanchored=True)


def detach(db: Connection, note: Note, sighting: Sighting, listed: bool, rewritten: bool) -> None:
    """Drop the anchors that an edit leaves no ground for. It `listed` anchors, or the text is `rewritten`."""
    words = sources.words_in(note.text)
    dropped = []
    for anchor in judge(db, sighting.snapshot, versions.of_note(db, note.number)):
        # The text may speak of code that this checkout lacks.
        is_mentioned = words >= sources.words_in(sources.short_name(anchor.version.entity))
        stays = not listed if anchor.version.named else rewritten and is_mentioned
        if not stays and anchor.id not in sighting.places:
            dropped.append(anchor.version.entity)
    versions.remove(db, note.number, dropped)


def confirm(db: Connection, snapshot: Snapshot, note: Note) -> None:
    """Accept the code as it is now, beside the versions that other checkouts may still have."""
    for entity, state, version in judge(db, snapshot, versions.of_note(db, note.number)):
        if state == "missing":
            versions.add(db, note.number, [Accepted(version._replace(fingerprint=ABSENT, content=""))])
        elif state and sources.exists(snapshot, entity):
            with suppress(OutdatedError):
                versions.add(db, note.number, [_today(db, snapshot, version._replace(place=entity))])


def catch_up(db: Connection, snapshot: Snapshot, note: Note) -> None:
    """Anchor a note that was written when there was no code. A listed name that is not found stays."""
    held = versions.of_note(db, note.number)
    pending = [entity for entity, accepted in held.items() if accepted[-1].fingerprint == PENDING]
    found = [name for name in pending if len(Entities(snapshot).candidates(name)) == 1]
    sighting = sight(db, snapshot, mentions_in(note.text), found)
    if not sighting.waits:
        versions.remove(db, note.number, found)
        # Nobody has said that the note is true of a later version of what it was anchored to before.
        settled = {anchor.id for anchor in judge(db, snapshot, versions.of_note(db, note.number))}
        versions.add(db, note.number, (new for new in sighting.accepted if new.version.place not in settled))
        store.update(db, note, unanchored=False)


def kept_copy(source: str) -> str:
    return redact(source[:MOST_SOURCE])[0]


def _today(db: Connection, snapshot: Snapshot, version: Version) -> Accepted:
    place = version.place
    version = version._replace(
        fingerprint=sources.fingerprint_at(snapshot, place),
        content=sources.digest(snapshot, split_id(place)[0]),
    )
    source = sources.source_of(snapshot, place)
    lookalikes = store.to_json(following.lookalikes(snapshot, place, source[:MOST_SOURCE]))
    return Accepted(
        version._replace(lookalikes=lookalikes), versions.source(db, version.fingerprint) or kept_copy(source)
    )
