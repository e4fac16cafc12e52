"""The order in which notes answer a query: by words and meaning together, then by context and standing."""

import time
from sqlite3 import Connection

import numpy as np
from numpy.typing import NDArray

from memory_mcp.backends.embedder import Vectors
from memory_mcp.notes.model import DAY, FADING_DAYS
from memory_mcp.notes.shelf import CORROBORATED, Mask, Numbers, Shelf, numbers
from memory_mcp.words import query_terms

Scores = NDArray[np.float64]

# A search finds at most this many notes by words, and as many by meaning.
CANDIDATES = 500
MAX_QUERY_TERMS = 64

# BM25's k1 and b. Both are low, since a note says a thing once and a longer one is seldom padded.
SATURATION = 0.5
LENGTH_PENALTY = 0.2
# Above 1, so that one shared word counts for little beside a paraphrase and all of them count for much.
COVERAGE_POWER = 1.5
MEANING_WEIGHT = 1.2
# A note that has none of the query's words must be at least this close to it.
LEAST_COSINE = 0.15

# Notes written one after another are often on one subject, which only the first may name.
CONTEXT_LIFT = 0.4
SITTING_SECONDS = 600

# For a note that is doubted, provisional, corroborated and fixed. Relevance must still come first.
STANDING_WEIGHTS = np.array([0.8, 1.0, 1.08, 1.15])
# What an unconfirmed note loses in the end. It starts to after FADING_DAYS unused, and takes as long again.
MOST_FADING = 0.2


def rank(
    db: Connection, shelf: Shelf, allowed: Mask, query: str, vector: Vectors | None
) -> tuple[Numbers, Scores]:
    """Return the numbers and scores of the allowed notes that match, the best first."""
    coverage = _coverage(db, shelf, allowed, query)
    found = np.flatnonzero(coverage)
    if len(found) > CANDIDATES:
        found = np.sort(found[np.argpartition(-coverage[found], CANDIDATES)[:CANDIDATES]])
    scores = coverage[found] ** COVERAGE_POWER
    if vector is not None:
        found = np.union1d(found, shelf.vectors.search(vector, CANDIDATES, allowed))
        cosines = shelf.vectors.similarity(vector, found)
        matches = (coverage[found] > 0) | (cosines >= LEAST_COSINE)
        found, cosines = found[matches], cosines[matches]
        scores = (coverage[found] ** COVERAGE_POWER + MEANING_WEIGHT * cosines.clip(0)) / (1 + MEANING_WEIGHT)
    scores = _in_context(shelf, allowed, found, scores) * _standing(shelf, found)
    order = np.lexsort((-found, -scores))
    return found[order], scores[order]


def _coverage(db: Connection, shelf: Shelf, allowed: Mask, query: str) -> Scores:
    """Return BM25 as a share of what a note with each of the query's terms would get.

    How rare a term is depends on the allowed notes alone, so other branches and repositories have no say.
    """
    scores, whole = np.zeros(len(allowed)), 0.0
    if not (total := np.count_nonzero(allowed)):
        return scores
    lengths = shelf.rows["term_count"]
    usual_length = max(lengths[allowed].mean(), 1)
    for term in query_terms(query)[:MAX_QUERY_TERMS]:
        uses = numbers(db, "SELECT doc FROM note_postings WHERE term = :term", {"term": term})
        holders, counts = np.unique(uses[allowed[uses]], return_counts=True)
        rarity = np.log1p((total - len(holders) + 0.5) / (len(holders) + 0.5))
        damping = SATURATION * (1 - LENGTH_PENALTY + LENGTH_PENALTY * lengths[holders] / usual_length)
        scores[holders] += rarity * counts * (1 + SATURATION) / (counts + damping)
        whole += rarity
    return scores / (whole or 1)


def _in_context(shelf: Shelf, allowed: Mask, found: Numbers, scores: Scores) -> Scores:
    """Lift each score part of the way to that of the note written just before or after. `found` is sorted."""
    places = np.searchsorted(np.flatnonzero(allowed), found)
    follows = (np.diff(places) == 1) & (np.abs(np.diff(shelf.rows["created"][found])) < SITTING_SECONDS)
    best = scores.copy()
    best[1:] = np.maximum(best[1:], scores[:-1] * follows)
    best[:-1] = np.maximum(best[:-1], scores[1:] * follows)
    return scores + CONTEXT_LIFT * (best - scores)


def _standing(shelf: Shelf, found: Numbers) -> Scores:
    rows = shelf.rows[found]
    idle = (time.time() - rows["active"]) // DAY
    fading = MOST_FADING * (idle / FADING_DAYS - 1).clip(0, 1) * (rows["standing"] < CORROBORATED)
    weights: Scores = STANDING_WEIGHTS[rows["standing"]] * (1 - fading)
    return weights
