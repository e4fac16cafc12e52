"""A snapshot's files as arrays, so that a search treats them all at once."""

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


class PathTable:
    """What follows from the paths alone, and so outlives an edit."""

    def __init__(self, paths: list[str]) -> None:
        self.paths = paths
        roles = [role_of(path) for path in paths]
        self.has_role: dict[Role, Mask] = {
            role: np.array([found is role for found in roles], dtype=np.bool_) for role in Role
        }
        documents = []
        name_lengths = []
        for path in paths:
            folder, _, name = path.rpartition("/")
            body, stem = _name_ids(name)
            documents.append(_folder_ids(folder) + body + stem)
            name_lengths.append(max(1, len(stem) // 4))
        # The terms of the whole path, and under NAME those of the file's name without its extension.
        self.postings = Postings((pack(documents),))
        self.name_lengths: Numbers = np.array(name_lengths, dtype=np.intp)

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


@lru_cache(maxsize=1 << 14)
def _folder_ids(folder: str) -> bytes:
    parent, _, name = folder.rpartition("/")
    return (_folder_ids(parent) if parent else b"") + term_ids(terms(name))


@lru_cache(maxsize=1 << 14)
def _name_ids(name: str) -> tuple[bytes, bytes]:
    stem, _, extension = name.rpartition(".") if "." in name[1:] else (name, "", "")
    stem_terms = terms(stem)
    return term_ids([*stem_terms, extension.lower()]), term_ids(set(stem_terms), Field.NAME)
