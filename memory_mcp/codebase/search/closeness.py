"""How close files and chunks are to a query in meaning, as far as they have been embedded."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from memory_mcp.backends.embedder import EmbedderUnavailableError, Vectors
from memory_mcp.backends.vectors import VectorView
from memory_mcp.codebase.catalog import Mask, Scores
from memory_mcp.codebase.index.postings import Numbers
from memory_mcp.codebase.meaning import Meaning
from memory_mcp.codebase.search.query import Query

NEAREST = 12
# Below this, code that shares no word with a query is unrelated to it.
LEAST_COSINE = 0.35

# A query is embedded on another core while its words are looked up. No call waits for a thread.
_THREADS = ThreadPoolExecutor(64, thread_name_prefix="embed-query")


class Closeness:
    def __init__(self, meaning: Meaning, query: Query) -> None:
        self._meaning = meaning
        self._embedding = _THREADS.submit(meaning.embed_query, query.prose)

    @property
    def warnings(self) -> list[str]:
        error = self._embedding.exception()
        return [str(error)] if isinstance(error, EmbedderUnavailableError) else []

    @property
    def _vector(self) -> Vectors | None:
        return None if self.warnings else self._embedding.result()

    def nearest_files(self, allowed: Mask) -> Numbers:
        return self._nearest(self._meaning.files, np.tile(allowed, 2)) % len(allowed)

    def nearest_chunks(self, allowed: Mask) -> Numbers:
        return self._nearest(self._meaning.chunks, allowed)

    def of_files(self, files: Numbers) -> Scores:
        view = self._meaning.files
        cosines = self._cosines(view, np.append(files, files + len(view.keys) // 2))
        return (cosines[: len(files)] + cosines[len(files) :]) / 2

    def of_chunks(self, chunks: Numbers) -> Scores:
        return self._cosines(self._meaning.chunks, chunks)

    def _nearest(self, view: VectorView, allowed: Mask) -> Numbers:
        if self._vector is None:
            return np.empty(0, dtype=np.intp)
        found = view.search(self._vector, NEAREST, allowed)
        return found[view.similarity(self._vector, found) >= LEAST_COSINE]

    def _cosines(self, view: VectorView, positions: Numbers) -> Scores:
        if self._vector is None:
            return np.zeros(len(positions))
        cosines = view.similarity(self._vector, positions).astype(np.float64)
        # What was just edited has no vector yet, and must not sink for that.
        if (known := cosines != 0).any():
            cosines[~known] = cosines[known].mean()
        return cosines
