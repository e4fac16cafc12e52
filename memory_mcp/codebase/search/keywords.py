"""BM25 over a snapshot's chunks, files, names and paths."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memory_mcp.codebase.catalog import Catalog, Scores
from memory_mcp.codebase.index.postings import Field
from memory_mcp.codebase.snapshot import Snapshot

K1, B = 1.2, 0.75


@dataclass(frozen=True)
class Keywords:
    # For each chunk of the corpus.
    chunk: Scores
    chunk_name: Scores
    # For each content of the corpus.
    content: Scores
    content_names: Scores
    # For each file.
    path: Scores
    name_share: Scores


def match(snapshot: Snapshot, terms: list[str]) -> Keywords:
    catalog, corpus = snapshot.derived(Catalog), snapshot.corpus
    chunks, contents, files = len(corpus.chunks), len(corpus.contents), len(snapshot.files)
    found = Keywords(*(np.zeros(size) for size in (chunks, chunks, contents, contents, files, files)))
    for term in terms:
        holders, counts = corpus.postings.find(term)
        live = catalog.live_chunks[holders]
        holders, counts = holders[live], counts[live]
        rarity = _rarity(len(holders), catalog.chunk_count)
        lengths = catalog.chunk_lengths[holders] / catalog.mean_chunk_length
        found.chunk[holders] += rarity * _saturate(counts, lengths)

        totals = np.bincount(corpus.content_of_chunk[holders], counts, contents)
        holders = np.flatnonzero(totals)
        file_rarity = _rarity(len(holders), catalog.content_count)
        lengths = catalog.content_lengths[holders] / catalog.mean_content_length
        found.content[holders] += file_rarity * _saturate(totals[holders], lengths)

        holders, _ = corpus.postings.find(term, Field.NAME)
        holders = holders[catalog.live_chunks[holders]]
        found.chunk_name[holders] += rarity
        totals = np.bincount(corpus.content_of_chunk[holders], minlength=contents)
        holders = np.flatnonzero(totals)
        found.content_names[holders] += _rarity(len(holders), catalog.content_count) * _saturate(
            totals[holders], 1
        )

        holders, _ = catalog.paths.postings.find(term)
        found.path[holders] += _rarity(len(holders), files)
        holders, _ = catalog.paths.postings.find(term, Field.NAME)
        found.name_share[holders] += 1 / catalog.paths.name_lengths[holders]
    return found


def _rarity(holders: int, total: int) -> float:
    return math.log(1 + (total - holders + 0.5) / (holders + 0.5))


def _saturate(counts: NDArray[Any], relative_length: Scores | float) -> Scores:
    return counts * (K1 + 1) / (counts + K1 * (1 - B + B * relative_length))
