"""A home's notes, with what this process keeps in memory to search them."""

import time
from collections.abc import Iterator
from functools import cached_property, reduce
from sqlite3 import Connection
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from memory_mcp.backends.embedder import EmbedderUnavailableError, Vectors
from memory_mcp.backends.embeddings import Embeddings, Priority
from memory_mcp.backends.vectors import VectorStore, text_key
from memory_mcp.database.notes import NotesDatabase
from memory_mcp.notes import likeness, ranking, recall, store, writing
from memory_mcp.notes.anchors import accepting
from memory_mcp.notes.anchors.accepting import Sighting
from memory_mcp.notes.anchors.anchoring import Anchoring
from memory_mcp.notes.drafts import Draft
from memory_mcp.notes.likeness import Neighbour
from memory_mcp.notes.model import Note
from memory_mcp.notes.recall import Filters, Found
from memory_mcp.notes.shelf import Mask, Shelf
from memory_mcp.notes.usage import Usage
from memory_mcp.notes.visibility import View
from memory_mcp.scopes.model import Scope
from memory_mcp.settings import Settings

if TYPE_CHECKING:
    from memory_mcp.codebase.codebases import Codebases

# How long a call waits for the model to load.
MODEL_SECONDS = 5
# A search embeds up to this many notes that lack a vector, and leaves any more to the queue.
EMBEDDED_AT_ONCE = 32


class Prepared(NamedTuple):
    """A draft, with all that is slow to find out about it. That is done before the database is locked."""

    draft: Draft
    sighting: Sighting
    # None if the draft has no text, or the embedder did not answer.
    vector: Vectors | None
    warnings: list[str]


class Written(NamedTuple):
    note: Note
    is_new: bool
    # Notes that it resembles, and does not replace.
    similar: list[Neighbour]
    warnings: list[str]


class Notebook:
    def __init__(
        self, settings: Settings, database: NotesDatabase, embeddings: Embeddings, codebases: "Codebases"
    ) -> None:
        self.settings = settings
        self.database = database
        self.embeddings = embeddings
        self.anchoring = Anchoring(database, codebases)
        self.usage = Usage(database)

    @cached_property
    def vectors(self) -> VectorStore:
        return self.embeddings.store(self.settings.index_folder / "notes")

    @cached_property
    def shelf(self) -> Shelf:
        return Shelf(self.vectors)

    def close(self) -> None:
        self.usage.flush()

    def prepare(self, scope: Scope, time_limit: float | None, draft: Draft) -> Prepared:
        text = draft.content.get("text", "")
        sighting = self.anchoring.sight(scope, time_limit, text, draft.anchors)
        vector, warnings = self._embed(text) if text else (None, [])
        if names := ", ".join(sighting.ambiguous[:5]):
            warnings.append(
                f"Ambiguous, so not anchored: {names}. To anchor one, pass file::name in `anchors`."
            )
        if sighting.waits and scope.checkout:
            warnings.append("The code is not indexed yet. The note gets its anchors once it is.")
        return Prepared(draft, sighting, vector, warnings)

    def neighbours(self, db: Connection, repository: str, scope: str, prepared: Prepared) -> list[Neighbour]:
        """Call this before the transaction has changed anything."""
        text = prepared.draft.content.get("text")
        return (
            likeness.neighbours(db, self.shelf, View(repository, scope), text, prepared.vector)
            if text
            else []
        )

    def add(self, view: View, prepared: Prepared) -> Written:
        with self.database.write() as db:
            close = self.neighbours(db, view.repository, view.scope, prepared)
            note, is_new, warnings = writing.save(db, view, prepared.draft)
            written = self._tie(db, note, prepared, close)
            return written._replace(is_new=is_new, warnings=[*warnings, *written.warnings])

    def revise(self, db: Connection, note: Note, prepared: Prepared, close: list[Neighbour]) -> Written:
        draft = prepared.draft
        rewritten = draft.content.get("text", note.text) != note.text
        warnings = writing.revise(db, note, draft)
        if rewritten:
            likeness.unrelate(db, note)
        if rewritten or draft.anchors is not None:
            accepting.detach(db, note, prepared.sighting, draft.anchors is not None, "text" in draft.content)
        if draft.anchors is not None:
            store.change(db, note, "anchored", {"anchors": draft.anchors}, revised=time.time())
        written = self._tie(db, note, prepared, close)
        return written._replace(warnings=[*warnings, *written.warnings])

    def relate(self, note: Note) -> None:
        """Link a note that has come into its scope from elsewhere to those that are close to it there."""
        vector, _ = self._embed(note.text)
        with self.database.write() as db:
            close = likeness.neighbours(db, self.shelf, View(note.repository, note.scope), note.text, vector)
            if store.by_id(db, note.id):
                likeness.relate(db, note, close, [])

    def search(
        self, views: list[View], query: str, filters: Filters, limit: int, cursor: str | None
    ) -> tuple[list[Found], list[str]]:
        """Return the best notes for a query, and warnings."""
        start = int(recall.read_cursor(cursor, "rank", 1)[0]) if cursor else 0
        vector: Vectors | None = None
        try:
            vector = self.embeddings.embed_query(query, MODEL_SECONDS)
            warnings = self._embed_missing(views)
        except EmbedderUnavailableError as error:
            warnings = [str(error)]
        with self.database.read() as db:
            numbers, scores = ranking.rank(db, self.shelf, self._allowed(db, views, filters), query, vector)
            notes = store.by_numbers(db, numbers[start : start + limit].tolist())
        ranked = enumerate(notes, start)
        return [Found(note, float(scores[place]), f"rank:{place + 1}") for place, note in ranked], warnings

    def _allowed(self, db: Connection, views: list[View], filters: Filters) -> Mask:
        allowed = reduce(np.logical_or, (self.shelf.visible(db, view) for view in views))
        condition, parameters = filters.sql()
        return allowed & self.shelf.mask(db, condition, **parameters) if condition else allowed

    def _tie(self, db: Connection, note: Note, prepared: Prepared, close: list[Neighbour]) -> Written:
        accepting.attach(db, note, prepared.sighting)
        warnings = writing.tie(db, note, prepared.draft)
        others = store.to_json([other.number for other, _ in close if other.lineage != note.lineage])
        view = View(note.repository, note.scope)
        left = {
            n.number for n in store.visible(db, view, f"n.number IN {store.among('others')}", others=others)
        }
        close = [neighbour for neighbour in close if neighbour.note.number in left]
        likeness.relate(db, note, close, prepared.sighting.places)
        similar = [neighbour for neighbour in close if neighbour.similarity >= likeness.SIMILAR]
        return Written(note, False, similar, [*prepared.warnings, *warnings])

    def _embed(self, text: str) -> tuple[Vectors | None, list[str]]:
        try:
            vectors = self.embeddings.embedder.embed([text], "document", MODEL_SECONDS)
        except EmbedderUnavailableError as error:
            self.embeddings.submit(f"note {hash(text)}", self.vectors, iter([text]), Priority.NOTES)
            return None, [str(error)]
        self.vectors.put([text_key(text)], vectors)
        return vectors[0], []

    def _embed_missing(self, views: list[View]) -> list[str]:
        """See to notes that have no vector: they were imported, or the index or the model is new."""
        with self.database.read() as db:
            allowed = reduce(np.logical_or, (self.shelf.visible(db, view) for view in views))
            missing = self.shelf.vectors.missing()
            numbers = missing[allowed[missing]][::-1].tolist()
        if len(numbers) <= EMBEDDED_AT_ONCE:
            if numbers:
                self.embeddings.embed_now(self.vectors, list(self._texts(numbers)), MODEL_SECONDS)
            return []
        if not self.embeddings.is_queued(job := f"notes of {views}"):
            self.embeddings.submit(job, self.vectors, self._texts(numbers), Priority.NOTES)
        return [f"{len(numbers):,} notes are still being embedded. Until then only their words find them."]

    def _texts(self, numbers: list[int]) -> Iterator[str]:
        for start in range(0, len(numbers), EMBEDDED_AT_ONCE):
            with self.database.read() as db:
                notes = store.by_numbers(db, numbers[start : start + EMBEDDED_AT_ONCE])
            yield from (note.text for note in notes)
