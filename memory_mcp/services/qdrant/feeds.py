"""Sending vectors to Qdrant. They are computed once, into the local stores, and copied from there."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from memory_mcp.backends.embeddings import BATCH_WAIT_SECONDS
from memory_mcp.backends.vectors import Keys, VectorStore, text_key
from memory_mcp.services.replica import Source

if TYPE_CHECKING:
    from memory_mcp.services.qdrant.collection import Collection

NOTES = "notes"
# With 4,096 dimensions a batch takes 7 MB, and Qdrant takes requests of up to 32.
BATCH_POINTS = 256


class _VectorFeed:
    def __init__(self, source: Source, collection: Callable[[], "Collection"]) -> None:
        self._source, self._embeddings = source, source.notebook.embeddings
        self.collection = collection
        self._sizes: dict[str, int] = {}

    def claim(self) -> tuple[str, dict[str, str]]:
        """Return the model and the watermarks."""
        if self._embeddings.model not in self._sizes:
            size = len(self._embeddings.embed_query("size", BATCH_WAIT_SECONDS))
            self._sizes[self._embeddings.model] = size
        model = self._embeddings.model
        return model, self.collection().claim(model, self._sizes[model])


class NoteVectors(_VectorFeed):
    """A point for each note in use. Its id is the note's number."""

    def position(self) -> object:
        return self._embeddings.model, self._source.log.latest()

    def is_current(self) -> bool:
        marks, latest = self.collection().marks(self._embeddings.model) or {}, self._source.log.latest()
        return self._source.log.place(marks.get(NOTES), latest) == latest

    def send(self) -> None:
        (model, marks), collection = self.claim(), self.collection()
        log, store = self._source.log, self._source.notebook.vectors
        if not (place := log.place(marks.get(NOTES), log.latest())) and collection.count():
            collection.set_mark(NOTES, "")
            collection.remove_all({})
        for changes in log.after(place):
            self._source.pace.give_way()
            notes = [note for note in changes.notes if not note.replaced_by]
            if gone := changes.ids.keys() - {note.number for note in notes}:
                collection.remove(list(gone))
            if notes:
                vectors = self._embeddings.vectors_of(store, [note.text for note in notes])
                payloads = [
                    {"model": model, "repository": n.repository, "scope": n.scope, "id": n.id} for n in notes
                ]
                collection.put([note.number for note in notes], vectors, payloads)
            collection.set_mark(NOTES, changes.mark)


class CodeVectors(_VectorFeed):
    """A point for each embedded text of a repository, however many of its checkouts hold that text."""

    def position(self) -> object:
        return self._embeddings.model, [(store.folder, store.end()) for store in self._stores()]

    def is_current(self) -> bool:
        marks = self.collection().marks(self._embeddings.model) or {}
        return all(place_in(store, marks) == store.end()[1] for store in self._stores())

    def send(self) -> None:
        (model, marks), collection = self.claim(), self.collection()
        for store in self._stores():
            repository, (generation, last) = store.folder.name, store.end()
            if not (place := place_in(store, marks)) and marks.get(repository) != f"{generation}:0":
                collection.set_mark(repository, "")
                collection.remove_all({"repository": [repository]})
                collection.set_mark(repository, f"{generation}:0")
            while place < last:
                self._source.pace.give_way()
                ids, keys, vectors = store.after(place, BATCH_POINTS)
                if not ids:
                    break
                payloads = [{"model": model, "repository": repository}] * len(ids)
                collection.put(point_ids(repository, keys).tolist(), vectors, payloads)
                collection.set_mark(repository, f"{generation}:{(place := ids[-1])}")
                self._source.progress("Sending vectors", min(place, last), last)

    def _stores(self) -> list[VectorStore]:
        folders = dict.fromkeys(index.repository.folder for index in self._source.codebases.opened())
        return [self._embeddings.store(folder) for folder in folders]


def place_in(store: VectorStore, marks: dict[str, str]) -> int:
    """Return the last row of a store that Qdrant has. It starts again at 0 once rows have been removed."""
    generation, _, place = marks.get(store.folder.name, "").partition(":")
    return int(place) if generation == str(store.database.generation()) else 0


def point_ids(repository: str, keys: Keys) -> Keys:
    """Two repositories may hold the same text, and each needs a point of its own."""
    ids: Keys = (keys ^ text_key(repository)) & np.iinfo(np.int64).max
    return ids
