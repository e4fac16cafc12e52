"""A home's notes, with what this process keeps in memory to search them."""

from collections.abc import Iterator
from functools import cached_property, reduce
from sqlite3 import Connection
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from memory_mcp.backends.embedder import EmbedderUnavailableError, Vectors
from memory_mcp.backends.embeddings import Embeddings, Priority
from memory_mcp.backends.vectors import VectorStore
from memory_mcp.database.notes import NotesDatabase
from memory_mcp.notes import links, ranking, recall, store, succession
from memory_mcp.notes.drafts import Draft
from memory_mcp.notes.model import Note
from memory_mcp.notes.recall import Filters, Found
from memory_mcp.notes.shelf import Mask, Shelf
from memory_mcp.notes.visibility import View
from memory_mcp.scopes.model import Scope
from memory_mcp.settings import Settings

if TYPE_CHECKING:
    from memory_mcp.codebase.codebases import Codebases

# How long a call waits for the model to load.
MODEL_SECONDS = 5
# A search embeds up to this many notes that lack a vector, and leaves any more to the queue.
EMBEDDED_AT_ONCE = 32


class Written(NamedTuple):
    note: Note
    warnings: list[str]


class Notebook:
    def __init__(
        self, settings: Settings, database: NotesDatabase, embeddings: Embeddings, codebases: "Codebases"
    ) -> None:
        self.settings = settings
        self.database = database
        self.embeddings = embeddings
        self.codebases = codebases

    @cached_property
    def vectors(self) -> VectorStore:
        return self.embeddings.store(self.settings.index_folder / "notes")

    @cached_property
    def shelf(self) -> Shelf:
        return Shelf(self.vectors)

    def close(self) -> None:
        """Finish what is still to be written."""

    def add(self, scope: Scope, draft: Draft) -> Written:
        warnings = self._embed(draft.content["text"])
        note_id = store.new_id()
        note = Note(
            id=note_id, lineage=note_id, repository=scope.repository.id, scope=scope.key, **draft.content
        )
        with self.database.write() as db:
            store.insert(db, note)
            links.add_given(db, View.of(scope), note, draft.links)
            warnings += succession.supersede(db, note, draft.supersedes)
        return Written(note, warnings)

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

    def _embed(self, text: str) -> list[str]:
        try:
            self.embeddings.embed_now(self.vectors, [text], MODEL_SECONDS)
        except EmbedderUnavailableError as error:
            self.embeddings.submit(f"note {hash(text)}", self.vectors, iter([text]), Priority.NOTES)
            return [str(error)]
        return []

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
