"""From a query to hits."""

from dataclasses import dataclass

import numpy as np

from memory_mcp.backends.embedder import EmbedderUnavailableError
from memory_mcp.codebase.catalog import Catalog, Scores
from memory_mcp.codebase.index.parse import PLAIN_KIND, loose_name
from memory_mcp.codebase.index.postings import Field
from memory_mcp.codebase.meaning import Meaning
from memory_mcp.codebase.roles import Role
from memory_mcp.codebase.search.filters import Filters
from memory_mcp.codebase.search.keywords import match
from memory_mcp.codebase.snapshot import Snapshot
from memory_mcp.words import query_terms


@dataclass(frozen=True)
class Hit:
    file: str
    symbol: str | None
    kind: str
    start: int
    end: int
    score: float
    line: int | None = None


def search(
    snapshot: Snapshot, meaning: Meaning, text: str, filters: Filters, limit: int
) -> tuple[list[Hit], list[str]]:
    """Return the best hits, and any warnings."""
    catalog, corpus = snapshot.derived(Catalog), snapshot.corpus
    if not snapshot.files:
        return [], []
    keywords = match(snapshot, query_terms(text))
    files, chunks = filters.files(snapshot), filters.chunks(snapshot)
    chunk = _scaled(keywords.chunk) + 0.3 * _scaled(keywords.chunk_name)
    chunk[corpus.postings.find(loose_name(text.strip().rpartition(".")[2]), Field.DEFINED_LOOSELY)[0]] += 1
    warnings = []
    closeness = np.zeros(len(snapshot.files))
    try:
        vector = meaning.embed_query(text)
        near = meaning.chunks.nearest(vector, 200, chunks)
        chunk[near] += (meaning.chunks.similarity(vector, near) - 0.25).clip(0)
        near = meaning.files.nearest(vector, 200, files)
        closeness[near] = meaning.files.similarity(vector, near)
    except EmbedderUnavailableError as error:
        warnings.append(str(error))
    chunk *= chunks
    of_file = catalog.content_of_file
    best = np.maximum.reduceat(chunk, corpus.bounds[:-1])[of_file]
    score = (
        3.9 * best
        + 2.0 * _scaled(keywords.content)[of_file]
        + 1.1 * _scaled(keywords.content_names)[of_file]
        + 1.8 * _scaled(keywords.path)
        + 1.4 * keywords.name_share
        + 2.3 * _scaled(np.log1p(catalog.content_lengths[of_file]))
        + 3.0 * closeness
        - 3.2 * ~catalog.paths.has_role[Role.SOURCE]
    )
    candidates = np.flatnonzero(files & (best > 0))
    ranked = []
    for file in candidates[np.argsort(-score[candidates], kind="stable")[:limit]]:
        first, last = corpus.bounds[of_file[file]], corpus.bounds[of_file[file] + 1]
        for place, number in enumerate(first + np.argsort(-chunk[first:last], kind="stable")[:limit]):
            if chunk[number] > 0:
                ranked.append((score[file] - 3.9 * (best[file] - chunk[number]) - 4 * place, file, number))
    ranked.sort(key=lambda entry: -entry[0])
    hits = []
    for value, file, number in ranked[:limit]:
        path, (position, start, end, *_) = snapshot.paths[file], corpus.chunks[number].item()
        symbol = snapshot.symbols(path)[position] if position >= 0 else None
        hits.append(
            Hit(path, symbol and symbol.name, symbol.kind if symbol else PLAIN_KIND, start, end, float(value))
        )
    return hits, warnings


def _scaled(scores: Scores) -> Scores:
    return scores / (scores.max() or 1)
