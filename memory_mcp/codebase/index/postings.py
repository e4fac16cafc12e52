"""An inverted index that is one sorted array: each number packs a term, a document and a count.

A file's postings are stored with its parse, so the text index needs no upkeep of its own, and the
statistics of a search are those of exactly the files that the checkout has.
"""

import zlib
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

Packed = NDArray[np.uint64]
Numbers = NDArray[np.intp]

MOST_DOCUMENTS = 1 << 24
_MOST_SEGMENTS = 4


class Field(IntEnum):
    BODY = 0
    # The terms of a symbol's name.
    NAME = 0x1F3A5C71
    # A symbol's name as written, and without regard to case or underscores.
    DEFINED = 0x4B9D2E13
    DEFINED_LOOSELY = 0x7C51A9B5
    # A top-level name that is no symbol, as written.
    CONSTANT = 0x5E8B6C27
    # A name that the file refers to.
    MENTIONED = 0xA3E7F4D9


def term_id(term: str, field: Field = Field.BODY) -> int:
    """Return 32 bits that stand for a term. Among a million terms, one in 4,000 shares them with another."""
    return zlib.crc32(term.encode(), field)


def term_ids(terms: Iterable[str], field: Field = Field.BODY) -> bytes:
    """The `term_id` of each, with no Python call a term: every word of a repository comes this way."""
    return array("I", map(zlib.crc32, map(str.encode, terms), repeat(field))).tobytes()


def pack(documents: Sequence[bytes]) -> Packed:
    """Return the sorted postings of documents, each given as its `term_ids`."""
    terms = np.frombuffer(b"".join(documents), dtype=np.uint32).astype(np.uint64)
    numbers = np.repeat(np.arange(len(documents), dtype=np.uint64), [len(ids) // 4 for ids in documents])
    pairs, counts = np.unique(terms << 32 | numbers << 8, return_counts=True)
    packed: Packed = pairs | counts.clip(max=255).astype(np.uint64)
    return packed


def renumber(packed: Packed, first_document: int) -> None:
    packed += np.uint64(first_document << 8)


@dataclass(frozen=True)
class Postings:
    segments: tuple[Packed, ...] = ()

    def plus(self, segment: Packed) -> "Postings":
        """Add sorted postings of later documents. The first segment, the large one, is not copied."""
        if len(self.segments) < _MOST_SEGMENTS:
            return Postings((*self.segments, segment))
        return Postings((self.segments[0], np.sort(np.concatenate((*self.segments[1:], segment)))))

    def find(self, term: str, field: Field = Field.BODY) -> tuple[Numbers, Numbers]:
        """Return the documents that hold a term, in order, and how often each does."""
        low = term_id(term, field) << 32
        bounds = np.array([low, low | 0xFFFFFFFF], dtype=np.uint64)
        runs = [segment[slice(*segment.searchsorted(bounds))] for segment in self.segments]
        found = np.concatenate([bounds[:0], *runs]).view(np.int64)
        return found >> 8 & (MOST_DOCUMENTS - 1), found & 0xFF
