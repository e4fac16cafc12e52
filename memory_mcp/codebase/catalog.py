"""A snapshot's files as arrays, so that a search treats them all at once."""

import math
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from memory_mcp.codebase.index.postings import Field, Numbers, Postings, pack, term_ids
from memory_mcp.codebase.roles import Role, role_of
from memory_mcp.codebase.snapshot import Snapshot
from memory_mcp.codebase.syntax.languages import language_of
from memory_mcp.words import terms

Mask = NDArray[np.bool_]
Scores = NDArray[np.float64]

_FOLDER_FILES = frozenset({"__init__", "index", "init", "lib", "main", "mod"})


class PathTable:
    """What follows from the paths alone, and so outlives an edit."""

    def __init__(self, paths: list[str]) -> None:
        self.paths = paths
        roles = [role_of(path) for path in paths]
        self.has_role: dict[Role, Mask] = {
            role: np.array([found is role for found in roles], dtype=np.bool_) for role in Role
        }
        self.depths: Numbers = np.array([path.count("/") for path in paths], dtype=np.intp)
        # The terms of a file's folders, and under NAME those of its title.
        documents = [_folder_ids(path.rpartition("/")[0]) + _title_ids(title_of(path)) for path in paths]
        self.postings = Postings((pack(documents),))

    @cached_property
    def languages(self) -> NDArray[np.str_]:
        return np.array([language_of(path) for path in self.paths], dtype=np.str_)


class Catalog:
    def __init__(self, snapshot: Snapshot, previous: "Catalog | None") -> None:
        same_paths = previous is not None and previous.paths.paths == snapshot.paths
        self.paths: PathTable = previous.paths if previous and same_paths else PathTable(snapshot.paths)
        corpus = snapshot.corpus
        self.content_of_file = snapshot.content_of_file
        # The corpus also holds other checkouts' contents, and earlier ones.
        self.live_contents: Mask = np.zeros(len(corpus.contents), dtype=np.bool_)
        self.live_contents[self.content_of_file] = True
        self.live_chunks: Mask = self.live_contents[corpus.content_of_chunk]
        self.chunk_lengths: Scores = corpus.chunks["length"].astype(np.float64)
        self.content_lengths = np.bincount(corpus.content_of_chunk, self.chunk_lengths, len(corpus.contents))
        self.chunk_count, self.content_count = int(self.live_chunks.sum()), int(self.live_contents.sum())
        total = max(1.0, self.content_lengths[self.live_contents].sum())
        self.mean_chunk_length = total / max(1, self.chunk_count)
        self.mean_content_length = total / max(1, self.content_count)
        self._bounds, self._postings = corpus.bounds, corpus.postings
        self._content_of_chunk = corpus.content_of_chunk
        self._fame: dict[str, float] = {}

    def fame(self, name: str) -> float:
        """Return from 0, if no file refers to a name, to 1, if all do."""
        if name not in self._fame:
            mentions = np.count_nonzero(self.live_chunks[self._postings.find(name, Field.MENTIONED)[0]])
            self._fame[name] = math.log1p(mentions) / math.log1p(self.content_count)
        return self._fame[name]

    def chunks_in(self, files: Mask) -> Mask:
        if files.all():
            return self.live_chunks
        contents = np.zeros(len(self.live_contents), dtype=np.bool_)
        contents[self.content_of_file[files]] = True
        return np.repeat(contents, np.diff(self._bounds))

    def chunks_of(self, file: int) -> Numbers:
        content = self.content_of_file[file]
        return np.arange(self._bounds[content], self._bounds[content + 1])

    def best_of_each_file(self, chunks: Numbers, scores: Scores | float) -> Scores:
        best = np.zeros(len(self.live_contents))
        np.maximum.at(best, self._content_of_chunk[chunks], scores)
        return best[self.content_of_file]


def title_of(path: str) -> str:
    """Return a file's name without its extension, or its folder's name if the file stands for the folder."""
    folder, _, name = path.rpartition("/")
    stem = name.rpartition(".")[0] or name
    return folder.rpartition("/")[2] if folder and stem in _FOLDER_FILES else stem


@lru_cache(maxsize=1 << 14)
def _folder_ids(folder: str) -> bytes:
    parent, _, name = folder.rpartition("/")
    return (_folder_ids(parent) if parent else b"") + term_ids(terms(name))


@lru_cache(maxsize=1 << 14)
def _title_ids(title: str) -> bytes:
    return term_ids(terms(title), Field.NAME)
