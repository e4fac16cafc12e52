"""Finding the nearest vectors in Qdrant.

What it has not been sent yet is added to what it finds, so a copy that trails a little still serves.
"""

import threading
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from memory_mcp.backends.embedder import Vectors
from memory_mcp.backends.vectors import SHORTLIST, Keys, Mask, Positions, VectorView
from memory_mcp.notes.store import among, to_json
from memory_mcp.services.follower import Follower
from memory_mcp.services.note_log import changed_since
from memory_mcp.services.qdrant.feeds import NOTES, CodeVectors, NoteVectors, place_in, point_ids
from memory_mcp.services.replica import Replica, Source
from memory_mcp.settings import Service

if TYPE_CHECKING:
    from qdrant_client import QdrantClient

    from memory_mcp.services.qdrant.collection import Collection, Within

MEMORY_CHUNKS, CODE_CHUNKS = "memory_chunks", "code_chunks"
# A query that allows less than this share of a scope's points names them, rather than sift the nearest.
_NARROW = 1 / 4


class Qdrant(Replica):
    def __init__(self, source: Source, service: Service) -> None:
        self._source, self._service = source, service
        self._connecting = threading.Lock()
        self._client: QdrantClient | None = None
        self._collections: dict[str, Collection] = {}
        self._feeds = (
            NoteVectors(source, partial(self._collection, MEMORY_CHUNKS)),
            CodeVectors(source, partial(self._collection, CODE_CHUNKS)),
        )
        super().__init__(f"Qdrant at {service.url}", "vectors", source, *self._feeds)

    def shortlist(self, view: VectorView, query: Vectors, limit: int, positions: Positions) -> Positions:
        is_notes = view.store is self._source.notebook.vectors
        kept = (self._among_notes if is_notes else self._among_code)(view, query, limit, positions)
        return positions if kept is None else positions[kept]

    def counts(self) -> dict[str, int]:
        return {name: self._collection(name).count() for name in (MEMORY_CHUNKS, CODE_CHUNKS)}

    def close(self) -> None:
        if self._client:
            self._client.close()

    def _empty(self) -> None:
        for feed in self._feeds:
            for name in feed.claim()[1]:
                feed.collection().set_mark(name, "")
            feed.collection().remove_all({})

    def _among_notes(self, view: VectorView, query: Vectors, limit: int, numbers: Positions) -> Mask | None:
        log = self._source.log
        if (marks := self.notes.ask(partial(self._marks, MEMORY_CHUNKS))) is None:
            return None
        # The caller's transaction is open, so only this thread can read the notes.
        with log.database.read() as db:
            unsent = np.isin(numbers, changed_since(db, log.place(marks.get(NOTES), log.latest())))
            scopes = db.execute(
                f"SELECT DISTINCT repository, scope FROM notes WHERE number IN {among('numbers')}",
                {"numbers": to_json(numbers.tolist())},
            ).fetchall()
        within = {
            "repository": sorted({row[0] for row in scopes}),
            "scope": sorted({row[1] for row in scopes}),
        }
        ids = numbers.astype(np.int64)
        return self.notes.ask(self._finder(MEMORY_CHUNKS, query, limit, within, ids, unsent, len(view.keys)))

    def _among_code(self, view: VectorView, query: Vectors, limit: int, positions: Positions) -> Mask | None:
        if (marks := self.code.ask(partial(self._marks, CODE_CHUNKS))) is None:
            return None
        store, keys = view.store, view.keys[positions]
        unsent = np.isin(keys, store.keys_after(place_in(store, marks)))
        within, ids = {"repository": [store.folder.name]}, point_ids(store.folder.name, keys)
        return self.code.ask(
            self._finder(CODE_CHUNKS, query, limit, within, ids, unsent, store.loaded().size)
        )

    def _finder(
        self, name: str, query: Vectors, limit: int, within: "Within", ids: Keys, unsent: Mask, held: int
    ) -> Callable[[], Mask]:
        def find() -> Mask:
            if np.count_nonzero(unsent) > SHORTLIST:
                raise self._follower(name).behind()
            if not len(sent := np.unique(ids[~unsent])):
                return unsent
            scope = {**within, "model": [self._source.notebook.embeddings.model]}
            nearest = partial(self._collection(name).nearest, query, within=scope)
            found = sent[:0]
            if (share := len(sent) / held) >= _NARROW:
                found = np.intersect1d(sent, nearest(int(1.5 * limit / share)))
            if len(found) < (wanted := min(limit, len(sent))):
                found = np.array(nearest(limit, among=sent.tolist()), dtype=np.int64)
            if len(found) < wanted:
                # Points were deleted behind the watermark's back.
                for mark in self._marks(name):
                    self._collection(name).set_mark(mark, "")
                raise self._follower(name).behind()
            return unsent | np.isin(ids, found)

        return find

    def _marks(self, name: str) -> dict[str, str]:
        # A call does not wait for the client to be imported.
        marks = self._collection(name).marks(self._source.notebook.embeddings.model) if self._client else None
        if marks is None:
            raise self._follower(name).behind()
        return marks

    def _follower(self, name: str) -> Follower:
        return self.notes if name == MEMORY_CHUNKS else self.code

    def _collection(self, name: str) -> "Collection":
        with self._connecting:
            from memory_mcp.services.qdrant.collection import Collection, connect

            self._client = self._client or connect(self._service)
            if name not in self._collections:
                self._collections[name] = Collection(self._client, name, self._source.home_id)
            return self._collections[name]
