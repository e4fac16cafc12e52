"""The parses that this process has loaded for a repository, shared by all of its checkouts."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from memory_mcp.codebase.index.parse import CHUNK_RECORD, Blob
from memory_mcp.codebase.index.postings import MOST_DOCUMENTS, Numbers, Postings, renumber
from memory_mcp.errors import RefusalError


class Content(NamedTuple):
    # Contents, and their chunks, are numbered in the order of loading.
    number: int
    symbols: int
    summary: str
    about: str
    header: bytes


@dataclass(frozen=True)
class Corpus:
    """Immutable, so that a search is never disturbed by an update."""

    contents: dict[bytes, Content] = field(default_factory=dict)
    skipped: dict[bytes, str] = field(default_factory=dict)
    chunks: NDArray[Any] = field(default_factory=lambda: np.empty(0, dtype=CHUNK_RECORD))
    # The chunks of content n are those from `bounds[n]` up to `bounds[n + 1]`.
    bounds: Numbers = field(default_factory=lambda: np.zeros(1, dtype=np.intp))
    postings: Postings = field(default_factory=Postings)

    def __contains__(self, key: object) -> bool:
        return key in self.contents or key in self.skipped

    @cached_property
    def content_of_chunk(self) -> Numbers:
        return np.repeat(np.arange(len(self.contents)), np.diff(self.bounds))

    def plus(self, blobs: Iterable[Blob]) -> "Corpus":
        contents, skipped, bounds = dict(self.contents), dict(self.skipped), self.bounds.tolist()
        records, postings = bytearray(self.chunks.data), bytearray()
        for blob in blobs:
            if blob.skipped:
                skipped[blob.key] = blob.skipped
                continue
            contents[blob.key] = Content(len(contents), blob.symbols, blob.summary, blob.about, blob.header)
            offset = len(postings)
            postings += blob.postings
            renumber(np.frombuffer(postings, dtype=np.uint64, offset=offset), bounds[-1])
            records += blob.chunks
            bounds.append(len(records) // CHUNK_RECORD.itemsize)
        if bounds[-1] >= MOST_DOCUMENTS:
            raise RefusalError(
                f"This repository has over {MOST_DOCUMENTS:,} chunks. Ignore what is generated."
            )
        segment = np.frombuffer(postings, dtype=np.uint64)
        segment.sort()
        chunks = np.frombuffer(records, dtype=CHUNK_RECORD)
        return Corpus(contents, skipped, chunks, np.array(bounds), self.postings.plus(segment))
