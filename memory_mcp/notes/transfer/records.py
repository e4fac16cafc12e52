"""A note as it is exported: whole, and with nothing in it that is particular to one database."""

import hashlib
from collections.abc import Iterator
from datetime import UTC, datetime
from sqlite3 import Connection
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from memory_mcp.notes import store
from memory_mcp.notes.anchors import versions
from memory_mcp.notes.likeness import Likeness
from memory_mcp.notes.model import RELATES_TO, Note, Verdict
from memory_mcp.notes.suspicion import is_suspect
from memory_mcp.scopes.gitdir import HEADS
from memory_mcp.scopes.model import MAIN, Repository

NoteId = Annotated[str, Meta(pattern=r"^n_[0-9a-f]{12}\Z")]
_Entity = Annotated[str, Meta(min_length=1)]

TIMES = ("created", "revised", "touched", "used", "reviewed", "trashed")
# Fields that a note and its record hold alike.
CONTENT = ("text", "kind", "key", "tags", "metadata", "source", "session_id")
STATUS = (
    "verdict",
    "pinned",
    "suspect",
    "pruned",
    "unanchored",
    "replaced_by",
    "promoted_from",
    "promoted_branch",
)


class _Part(Struct, omit_defaults=True, forbid_unknown_fields=True):
    pass


class LinkRecord(_Part):
    to: str
    type: str = RELATES_TO
    strength: float = 1.0
    automatic: bool = False
    likeness: Likeness | None = None


class VersionRecord(_Part):
    entity: _Entity
    place: _Entity
    named: bool = False
    fingerprint: Annotated[str, Meta(pattern=r"^(|absent|[0-9a-f]{32})\Z")] = ""
    content: Annotated[str, Meta(pattern=r"^([0-9a-f]{2}){0,64}\Z")] = ""
    lookalikes: list[str] = []
    # Given only where an export first has the fingerprint.
    source: str | None = None


class EventRecord(_Part):
    at: str
    event: str
    details: dict[str, Any] = {}


class Record(_Part, kw_only=True):
    """Only `text` is required, so that a person can write one."""

    id: NoteId | None = None
    repo: str | None = None
    # `main` is always the main scope. Another branch of that name is written as refs/heads/main.
    branch: str | None = None
    text: str
    kind: str | None = None
    key: str | None = None
    tags: list[str] = []
    metadata: dict[str, Any] = {}
    source: str | None = None
    session_id: str | None = None
    anchors: list[str] = []
    links: list[LinkRecord] = []
    supersedes: list[str] = []
    verdict: Verdict | None = None
    pinned: bool = False
    suspect: bool = False
    # It reads as suspect, and a person has cleared it.
    cleared: bool = False
    created: str | None = None
    revised: str | None = None
    touched: str | None = None
    used: str | None = None
    reviewed: str | None = None
    trashed: str | None = None
    pruned: bool = False
    unanchored: bool = False
    lineage: NoteId | None = None
    replaced_by: NoteId | None = None
    promoted_from: NoteId | None = None
    promoted_branch: str | None = None
    repo_id: Annotated[str, Meta(pattern=r"^[0-9a-f]{16}\Z")] | None = None
    default_branch: str | None = None
    # `digest_of` the record when it was exported, which tells whether someone has edited it since.
    digest: str | None = None
    versions: list[VersionRecord] = []
    history: list[EventRecord] = []

    @property
    def is_edited(self) -> bool:
        return self.digest != digest_of(self)

    @property
    def reads_as_suspect(self) -> bool:
        said = [getattr(self, name) for name in (*CONTENT, "anchors")]
        return is_suspect([*said, *(link.type for link in self.links), *(e.details for e in self.history)])


def digest_of(record: Record) -> str:
    """Return a digest of the fields that a person may edit."""
    content = [getattr(record, name) or None for name in (*CONTENT, "verdict", "pinned")]
    links = sorted((link.to, link.type, link.strength) for link in record.links if not link.automatic)
    editable = [content, links, sorted(record.anchors), sorted(record.supersedes)]
    return hashlib.sha256(msgspec.json.encode(editable, order="sorted")).hexdigest()[:12]


def records(db: Connection, repository: Repository, where: str = "1") -> Iterator[Record]:
    """Yield a repository's notes in the order in which they were stored."""
    query = f"SELECT number FROM notes AS n WHERE repository = ? AND {where} ORDER BY number"
    given: set[str] = set()
    for (number,) in db.execute(query, (repository.id,)).fetchall():
        record = record_of(db, store.by_numbers(db, [number])[0], repository)
        for version in record.versions:
            if version.fingerprint not in given:
                given.add(version.fingerprint)
                version.source = versions.source(db, version.fingerprint)
        yield record


def record_of(db: Connection, note: Note, repository: Repository) -> Record:
    anchors = versions.of_note(db, note.number)
    links = db.execute(
        "SELECT lineage, type, strength, automatic, likeness FROM note_links WHERE note = ?", (note.number,)
    )
    superseded = db.execute("SELECT lineage FROM supersessions WHERE note = ?", (note.number,))
    fields = {name: getattr(note, name) for name in (*CONTENT, *STATUS)}
    fields |= {name: _written(time) for name in TIMES if (time := getattr(note, name)) is not None}
    record = Record(
        id=note.id,
        repo=repository.name,
        repo_id=repository.id,
        default_branch=repository.default_branch,
        branch={MAIN: "main", "main": f"{HEADS}main"}.get(note.scope, note.scope),
        lineage=note.lineage if note.lineage != note.id else None,
        anchors=list(anchors),
        links=[
            LinkRecord(to, kind, strength, bool(auto), alike) for to, kind, strength, auto, alike in links
        ],
        supersedes=[lineage for (lineage,) in superseded],
        versions=[
            VersionRecord(v.entity, v.place, bool(v.named), v.fingerprint, v.content, v.resembled)
            for accepted in anchors.values()
            for v in accepted
        ],
        history=[EventRecord(_written(e.at), e.event, e.details) for e in store.history(db, note)],
        **fields,
    )
    record.cleared = not note.suspect and record.reads_as_suspect
    record.digest = digest_of(record)
    return record


def seconds(written: str) -> float:
    """Read an ISO 8601 date or time. One without a zone is in UTC."""
    time = datetime.fromisoformat(written)
    return (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()


def _written(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).isoformat().replace("+00:00", "Z")
