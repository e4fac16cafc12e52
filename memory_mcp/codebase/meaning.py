"""The semantic side of a snapshot: what is embedded, in which order, and how close it is to a query."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

import numpy as np

from memory_mcp.backends.embedder import EmbedderUnavailableError, Vectors
from memory_mcp.backends.embeddings import Embeddings, Priority
from memory_mcp.backends.vectors import Keys, VectorStore, VectorView, text_key
from memory_mcp.codebase.catalog import Catalog, Mask
from memory_mcp.codebase.index.parse import CHUNK_RECORD, chunk_gists, plain_words
from memory_mcp.codebase.index.postings import Numbers
from memory_mcp.codebase.index.store import IndexStore
from memory_mcp.codebase.roles import Role
from memory_mcp.codebase.snapshot import Snapshot

# Long enough to load a model that is on disk.
QUERY_WAIT_SECONDS = 2
NOT_YET = "Keywords only so far. A running server computes embeddings, as does `memory-mcp index --wait`."


class _Views:
    def __init__(self, snapshot: Snapshot, previous: "_Views | None") -> None:
        known = previous._keys_of if previous else {}
        self._keys_of: dict[tuple[str, bytes], list[int]] = {
            file: known.get(file) or [text_key(gist) for gist in _gists_of(snapshot, file[0])]
            for file in snapshot.files.items()
        }
        self._file_keys: Keys = np.array(
            [keys[n] for n in (0, 1) for keys in self._keys_of.values()], np.int64
        )
        self._chunk_keys: Keys = snapshot.corpus.chunks["vector"].copy()
        self._views: dict[VectorStore, tuple[VectorView, VectorView]] = {}
        # Data and configuration are embedded as whole files only: their lines say little to a model.
        catalog = snapshot.derived(Catalog)
        prose = np.zeros(len(snapshot.corpus.contents), dtype=np.bool_)
        prose[catalog.content_of_file[~catalog.paths.has_role[Role.OTHER]]] = True
        self.embedded_chunks: Mask = prose[snapshot.corpus.content_of_chunk]

    def of(self, store: VectorStore) -> tuple[VectorView, VectorView]:
        if store not in self._views:
            self._views[store] = store.view(self._file_keys), store.view(self._chunk_keys)
        return self._views[store]


class Meaning:
    def __init__(self, snapshot: Snapshot, embeddings: Embeddings, store: VectorStore) -> None:
        self._snapshot, self._embeddings, self._store = snapshot, embeddings, store

    @property
    def files(self) -> VectorView:
        """Two vectors a file: of every file's names, and then of every file's prose."""
        return self._snapshot.derived(_Views).of(self._store)[0]

    @property
    def chunks(self) -> VectorView:
        return self._snapshot.derived(_Views).of(self._store)[1]

    @property
    def obstacle(self) -> str | None:
        return self._embeddings.obstacle

    def pending(self) -> int:
        return len(self.files.missing()) + len(self._missing_chunks())

    def embed_query(self, query: str) -> Vectors:
        if self._snapshot.files and not self._store.loaded().size:
            if not self._embeddings.is_queued(self._job(Priority.FILES)):
                self.embed_in_background()
            raise EmbedderUnavailableError(self.obstacle or NOT_YET)
        return self._embeddings.embed_query(query, QUERY_WAIT_SECONDS)

    def embed_in_background(self, delay: float = 0) -> None:
        for priority, texts in (Priority.FILES, self._file_texts()), (Priority.SYMBOLS, self._chunk_texts()):
            self._embeddings.submit(self._job(priority), self._store, texts, priority, delay)

    def _job(self, priority: Priority) -> str:
        return f"{priority.name} of {self._snapshot.root}"

    def _missing_chunks(self) -> Numbers:
        missing = self.chunks.missing()
        return missing[self._snapshot.derived(_Views).embedded_chunks[missing]]

    def _file_texts(self) -> Iterator[str]:
        paths = self._snapshot.paths
        for position in self.files.missing().tolist():
            which, file = divmod(position, len(paths))
            yield _gists_of(self._snapshot, paths[file])[which]

    def _chunk_texts(self) -> Iterator[str]:
        snapshot, corpus = self._snapshot, self._snapshot.corpus
        by_content = groupby(self._missing_chunks().tolist(), key=corpus.content_of_chunk.item)
        missing = {content: list(chunks) for content, chunks in by_content}
        is_source = snapshot.derived(Catalog).paths.has_role[Role.SOURCE]
        for file in np.argsort(~is_source, kind="stable").tolist():
            path, content = snapshot.paths[file], snapshot.content_of_file.item(file)
            if chunks := missing.pop(content, None):
                # The file may have changed since. Its next snapshot will then ask for it again.
                gists = chunk_gists(snapshot.text(path), snapshot.symbols(path))
                wanted = set(corpus.chunks["vector"][chunks].tolist())
                yield from (gist for gist in gists if text_key(gist) in wanted)


def drop_unused_vectors(index: IndexStore, store: VectorStore) -> None:
    gists = [gist for file in index.summaries() for gist in _file_gists(*file)]
    file_keys = np.array([text_key(gist) for gist in gists], dtype=np.int64)
    store.retain(np.append(file_keys, np.frombuffer(index.chunk_records(), dtype=CHUNK_RECORD)["vector"]))


def _gists_of(snapshot: Snapshot, path: str) -> tuple[str, str]:
    content = snapshot.content(path)
    return _file_gists(path, content.summary, content.about)


def _file_gists(path: str, summary: str, about: str) -> tuple[str, str]:
    """The nearest two folders tell the subject. Those above are much the same for every file."""
    *folders, name = path.split("/")[-3:]
    subject = " ".join(map(_spelt_out, [*folders, name.rpartition(".")[0] or name]))
    return f"{subject}: {summary}", f"{subject}: {about or summary}"


_spelt_out = lru_cache(maxsize=1 << 14)(plain_words)
