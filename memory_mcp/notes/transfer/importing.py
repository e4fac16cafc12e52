"""Storing records, all in one transaction of the caller's."""

import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from sqlite3 import Connection
from typing import Any

from memory_mcp.errors import RefusalError
from memory_mcp.notes import drafts, likeness, links, store, succession, writing
from memory_mcp.notes.anchors import versions
from memory_mcp.notes.anchors.accepting import kept_copy
from memory_mcp.notes.anchors.mentions import mentions_in
from memory_mcp.notes.anchors.versions import Accepted, Version
from memory_mcp.notes.drafts import Draft
from memory_mcp.notes.model import Event, Link, Note, branch_of
from memory_mcp.notes.moves import settle
from memory_mcp.notes.redaction import redact_json
from memory_mcp.notes.suspicion import is_suspect
from memory_mcp.notes.transfer.destinations import Destinations
from memory_mcp.notes.transfer.files import Located, blaming
from memory_mcp.notes.transfer.records import CONTENT, STATUS, TIMES, Record, digest_of, record_of, seconds
from memory_mcp.notes.visibility import View
from memory_mcp.scopes.model import Repository


@dataclass
class Outcome:
    updated: int = 0
    unchanged: int = 0
    # How many notes were added to each repository and branch.
    added_to: Counter[tuple[str, str]] = field(default_factory=Counter)
    # The notes whose text a person wrote or edited. They have no automatic links yet.
    written: list[Note] = field(default_factory=list)
    suspect: list[str] = field(default_factory=list)
    redacted: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def import_records(db: Connection, located: list[Located], destinations: Destinations) -> Outcome:
    importer, stored = _Importer(db), []
    seen: dict[str, Located] = {}
    for one in located:
        with blaming(one.where):
            first = seen.setdefault(one.record.id, one) if one.record.id else one
            if digest_of(first.record) != digest_of(one.record):
                raise RefusalError(
                    f"{first.where} has the same `id`. Take it out of a copy that is a new note"
                )
            if note := importer.put(one, *destinations.of(db, one.record)):
                stored.append((one, note))
    # Only now is every note there that a link may name.
    for (where, record), note in stored:
        with blaming(where):
            importer.tie(record, store.by_numbers(db, [note.number])[0])
    for place in {(note.repository, note.scope) for _, note in stored}:
        settle(db, *place)
    importer.outcome.suspect = [note.id for _, note in stored if note.suspect]
    return importer.outcome


class _Importer:
    def __init__(self, db: Connection) -> None:
        self._db = db
        self.outcome = Outcome()

    def put(self, located: Located, repository: Repository, scope: str) -> Note | None:
        """Return the note, if the record added or changed it."""
        where, record = located
        draft = drafts.draft(**{name: getattr(record, name) for name in CONTENT})
        draft.content = dict.fromkeys(CONTENT) | draft.content
        self._redacted(draft.redacted)
        if record.id:
            note = store.by_id(self._db, record.id)
        else:
            note = store.with_text(self._db, repository.id, scope, draft.content["text"], even_retired=True)
        if not note:
            self.outcome.added_to[repository.name, branch_of(scope, repository)] += 1
            return self._add(record, draft, repository, scope)
        if note.repository != repository.id:
            raise RefusalError(f"{note.id} is in another repository here. Take out `id` to make a new note")
        if note.scope != scope:
            self.outcome.warnings.append(f"{where}: {note.id} stays on {branch_of(note.scope, repository)}.")
        if record.id and self._is_news(located, note, repository):
            self.outcome.updated += 1
            return self._update(record, draft, note)
        self.outcome.unchanged += 1
        return None

    def tie(self, record: Record, note: Note) -> None:
        """An exported link names a lineage. One that a person wrote names any of its notes, or a key."""
        db, is_edited = self._db, record.is_edited

        def lineage(name: str, argument: str) -> str:
            if not store.is_id(name):
                return links.target(db, View(note.repository, note.scope), name, argument).lineage
            return named.lineage if is_edited and (named := store.by_id(db, name)) else name

        for link in record.links:
            (checked,) = (draft := drafts.draft([Link(link.to, link.type, link.strength)])).links
            self._redacted(draft.redacted)
            row = (
                lineage(checked.to, "links"),
                checked.type,
                checked.strength,
                link.automatic,
                link.likeness,
            )
            db.execute("INSERT OR REPLACE INTO note_links VALUES (?, ?, ?, ?, ?, ?)", (note.number, *row))
        succession.add(db, note, [lineage(name, "supersedes") for name in record.supersedes])
        if is_edited and not (note.trashed or note.replaced_by):
            succession.supersede(db, note)

    def _add(self, record: Record, draft: Draft, repository: Repository, scope: str) -> Note:
        note_id = record.id or store.new_id()
        fields: dict[str, Any] = {name: getattr(record, name) for name in STATUS} | draft.content
        fields |= {name: _time(name, written) for name in TIMES if (written := getattr(record, name))}
        note = Note(
            id=note_id, lineage=record.lineage or note_id, repository=repository.id, scope=scope, **fields
        )
        note.suspect |= record.reads_as_suspect and (record.is_edited or not record.cleared)
        store.insert(self._db, note)
        for event in record.history:
            details = redact_json(event.details, self.outcome.redacted)
            store.record(self._db, note, Event(_time("at", event.at), event.event, details))
        self._anchor(record, note)
        if record.is_edited:
            store.record(self._db, note, Event(time.time(), "imported", {"digest": digest_of(record)}))
            self.outcome.written.append(note)
        return note

    def _is_news(self, located: Located, note: Note, repository: Repository) -> bool:
        """Whether a record has what its stored note lacks: a person's edit, or a later revision."""
        where, record = located
        held, digest = record_of(self._db, note, repository), digest_of(record)
        taken = [event.details.get("digest") for event in store.history(self._db, note)]
        if digest == held.digest or digest in taken:
            return False
        if record.is_edited:
            if record.digest != held.digest and (not taken or not taken[-1]):
                self.outcome.warnings.append(
                    f"{where}: {note.id} had changed since the export. What it said is in its history."
                )
            return True
        return _time("revised", record.revised or "1970-01-01") > _time("revised", held.revised or "")

    def _update(self, record: Record, draft: Draft, note: Note) -> Note:
        db, rewritten = self._db, draft.content["text"] != note.text
        writing.revise(db, note, draft)
        db.execute("DELETE FROM note_links WHERE note = ? AND NOT automatic", (note.number,))
        if rewritten:
            likeness.unrelate(db, note)
            self.outcome.written.append(note)
        self._anchor(record, note)
        status = {"verdict": record.verdict, "pinned": record.pinned}
        suspect = note.suspect or is_suspect([*record.anchors, *(link.type for link in record.links)])
        store.change(db, note, "imported", {"digest": digest_of(record)}, suspect=suspect, **status)
        return note

    def _anchor(self, record: Record, note: Note) -> None:
        """Keep the versions of the anchors that a record lists. The rest are looked up when there is code."""
        db, listed = self._db, set(record.anchors)
        versions.remove(db, note.number, versions.of_note(db, note.number).keys() - listed)
        for v in record.versions:
            if v.entity in listed:
                version = Version(
                    v.entity, v.place, v.named, v.fingerprint, v.content, store.to_json(v.lookalikes)
                )
                versions.add(db, note.number, [Accepted(version, v.source and kept_copy(v.source))])
        held = versions.of_note(db, note.number)
        draft = drafts.draft(anchors=[entity for entity in record.anchors if entity not in held])
        self._redacted(draft.redacted)
        new = draft.anchors or []
        versions.add(db, note.number, (Accepted(Version(entity, entity, named=True)) for entity in new))
        if record.is_edited and (new or mentions_in(note.text)):
            store.update(db, note, unanchored=True)

    def _redacted(self, kinds: list[str]) -> None:
        self.outcome.redacted += [kind for kind in kinds if kind not in self.outcome.redacted]


def _time(name: str, written: str) -> float:
    with suppress(ValueError, OverflowError):
        # Any other time could be stored, and then neither shown nor exported.
        if 0 <= (parsed := seconds(written)) < seconds("3000-01-01"):
            return parsed
    raise RefusalError(
        f"`{name}` is {written[:40]!r}. Write it as 2025-01-31 or 2025-01-31T09:30Z, from 1970 to 2999"
    )
