"""BM25 over a snapshot's chunks, files, names and paths."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memory_mcp.codebase.catalog import Catalog, Mask, Scores
from memory_mcp.codebase.index.postings import Field, Numbers
from memory_mcp.codebase.search.query import Query
from memory_mcp.codebase.snapshot import Snapshot


class Keywords:
    """How well a query's terms match. Each array is scaled so that its best entry is 1."""

    def __init__(self, snapshot: Snapshot, query: Query, allowed: Mask) -> None:
        self._catalog = catalog = snapshot.derived(Catalog)
        self._corpus = corpus = snapshot.corpus
        chunks, contents, files = len(corpus.chunks), len(corpus.contents), len(snapshot.files)
        chunk, chunk_name = np.zeros((2, chunks))
        held = np.zeros(chunks, dtype=np.uint16)
        text, names, compounds = np.zeros((3, contents))
        folder, title = np.zeros((2, files))
        for term, emphasis in query.terms.items():
            holders, counts = self._find(term, Field.BODY)
            weight = rarity(len(holders), catalog.chunk_count)
            # A long function is seldom long by repeating itself, so its length counts little against it.
            lengths = catalog.chunk_lengths[holders] / catalog.mean_chunk_length
            chunk[holders] += weight * _saturated(counts, 1.2 * (0.7 + 0.3 * lengths)) * allowed[holders]
            held[holders] += 1
            # A file is about what it says again and again, so here repeats count for long.
            holders, counts = self._by_content(holders, counts)
            lengths = catalog.content_lengths[holders] / catalog.mean_content_length
            text[holders] += weight * emphasis * _saturated(counts, 8 * (0.4 + 0.6 * lengths))

            holders, counts = self._find(term, Field.NAME)
            chunk_name[holders] += weight
            holders, counts = self._by_content(holders, counts)
            names[holders] += rarity(len(holders), catalog.content_count) * _saturated(counts, 1.2)

            for scores, field in (folder, Field.BODY), (title, Field.NAME):
                holders, _ = catalog.paths.postings.find(term, field)
                scores[holders] += rarity(len(holders), files) * emphasis
        for term in query.compounds:
            holders, _ = self._by_content(*self._find(term, Field.BODY))
            compounds[holders] += rarity(len(holders), catalog.content_count)

        # By chunk. `held` is the number of the query's terms that each has.
        self.chunk, self.chunk_name, self.held = chunk, chunk_name, held
        # A symbol's name is part of its text, so no other chunk has a score.
        matching = np.flatnonzero(held > 0)
        for scores in chunk, chunk_name:
            scores[matching] = scaled(scores[matching])
        # By file.
        self.best_chunk = catalog.best_of_each_file(matching, chunk[matching])
        self.text, self.names, self.compounds = (
            scaled(scores[catalog.content_of_file]) for scores in (text, names, compounds)
        )
        self.folder, self.title = scaled(folder), scaled(title)

    def _find(self, term: str, field: Field) -> tuple[Numbers, Numbers]:
        holders, counts = self._corpus.postings.find(term, field)
        live = self._catalog.live_chunks[holders]
        return holders[live], counts[live]

    def _by_content(self, chunks: Numbers, counts: Numbers) -> tuple[Numbers, NDArray[Any]]:
        totals = np.bincount(self._corpus.content_of_chunk[chunks], counts)
        holders = np.flatnonzero(totals)
        return holders, totals[holders]


def rarity(holders: int, total: int) -> float:
    return math.log(1 + (total - holders + 0.5) / (holders + 0.5))


def scaled(scores: Scores) -> Scores:
    return scores / float(scores.max(initial=0) or 1)


def _saturated(counts: NDArray[Any], halfway: Scores | float) -> Scores:
    scores: Scores = counts / (counts + halfway)
    return scores
