"""The order in which notes answer a query: by their words and their meaning together."""

from sqlite3 import Connection

import numpy as np
from numpy.typing import NDArray

from memory_mcp.backends.embedder import Vectors
from memory_mcp.notes.shelf import Mask, Numbers, Shelf, numbers
from memory_mcp.words import query_terms

Scores = NDArray[np.float64]

# A search finds at most this many notes by words, and as many by meaning.
CANDIDATES = 500
MAX_QUERY_TERMS = 64

SATURATION = 1.2
LENGTH_PENALTY = 0.75
MEANING_WEIGHT = 1.5
# A note that has none of the query's words must be at least this close to it.
LEAST_COSINE = 0.15


def rank(
    db: Connection, shelf: Shelf, allowed: Mask, query: str, vector: Vectors | None
) -> tuple[Numbers, Scores]:
    """Return the numbers and scores of the allowed notes that match, the best first."""
    by_words = _keyword_scores(db, shelf, allowed, query)
    found = np.flatnonzero(by_words)
    if len(found) > CANDIDATES:
        found = found[np.argpartition(-by_words[found], CANDIDATES)[:CANDIDATES]]
    scores = by_words[found]
    if vector is not None:
        found = np.union1d(found, shelf.vectors.nearest(vector, CANDIDATES, allowed))
        cosines = shelf.vectors.similarity(vector, found)
        matches = (by_words[found] > 0) | (cosines >= LEAST_COSINE)
        found, cosines = found[matches], cosines[matches]
        scores = (by_words[found] + MEANING_WEIGHT * cosines.clip(0)) / (1 + MEANING_WEIGHT)
    order = np.lexsort((-found, -scores))
    return found[order], scores[order]


def _keyword_scores(db: Connection, shelf: Shelf, allowed: Mask, query: str) -> Scores:
    """Return BM25, scaled to the best note. How rare a term is depends on the allowed notes alone."""
    scores = np.zeros(len(allowed))
    if not (total := np.count_nonzero(allowed)):
        return scores
    lengths = shelf.rows["term_count"]
    usual_length = max(lengths[allowed].mean(), 1)
    for term in query_terms(query)[:MAX_QUERY_TERMS]:
        uses = numbers(db, "SELECT doc FROM note_postings WHERE term = :term", {"term": term})
        holders, counts = np.unique(uses[allowed[uses]], return_counts=True)
        rarity = np.log1p((total - len(holders) + 0.5) / (len(holders) + 0.5))
        damping = SATURATION * (1 - LENGTH_PENALTY + LENGTH_PENALTY * lengths[holders] / usual_length)
        scores[holders] += rarity * counts / (counts + damping)
    return scores / (scores.max() or 1)
