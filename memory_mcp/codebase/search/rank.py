"""From a query to hits: the files in order, and the best chunks of each."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from memory_mcp.codebase.index.parse import PLAIN_KIND
from memory_mcp.codebase.meaning import Meaning
from memory_mcp.codebase.search.evidence import WEIGHTS, Evidence, weigh
from memory_mcp.codebase.search.exact import CERTAIN
from memory_mcp.codebase.search.filters import Filters
from memory_mcp.codebase.search.query import Query
from memory_mcp.codebase.snapshot import Snapshot

# What a file's later hits give up, since a reader of the first is about to see its neighbours.
# Each also gives up 1 for every hit before it.
REPEAT = 4

# A score, a file, a chunk, and the line that holds a literal text.
_Candidate = tuple[float, int, int, int | None]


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
    snapshot: Snapshot, meaning: Meaning, query: Query, filters: Filters, limit: int
) -> tuple[list[Hit], list[str]]:
    """Return the best hits, and any warnings."""
    if not (snapshot.files and query.terms):
        return [], []
    evidence = Evidence(snapshot, meaning, query, filters, limit)
    hits: list[Hit] = []
    for candidate in sorted(_candidates(evidence, limit), key=lambda candidate: -candidate[0]):
        if len(hits) == limit:
            break
        hit = _hit(snapshot, candidate)
        if not any(_adds_nothing(hit, earlier, query) for earlier in hits):
            hits.append(hit)
    return hits, evidence.closeness.warnings


def _candidates(evidence: Evidence, limit: int) -> Iterator[_Candidate]:
    of_file = dict(zip(evidence.files.tolist(), weigh(evidence.signals, WEIGHTS["file"]), strict=True))
    exact = {(one.file, one.chunk): one for one in evidence.exact if one.file in of_file}
    for file, chunk, certainty, line in exact.values():
        yield of_file[file] + CERTAIN * certainty, file, chunk, line

    answered = {file for file, _ in exact}
    scores = weigh(evidence.chunk_signals, WEIGHTS["chunk"])
    for file, (first, last) in zip(of_file, pairwise(evidence.bounds), strict=True):
        numbers, own = evidence.chunks[first:last], scores[first:last]
        order = np.argsort(-own, kind="stable")[:limit]
        others = zip(numbers[order].tolist(), (own.max() - own[order]).tolist(), strict=True)
        unanswered = ((chunk, behind) for chunk, behind in others if (file, chunk) not in exact)
        for repeats, (chunk, behind) in enumerate(unanswered, start=file in answered):
            yield of_file[file] - behind - (REPEAT + repeats if repeats else 0), file, chunk, None


def _hit(snapshot: Snapshot, candidate: _Candidate) -> Hit:
    score, file, chunk, line = candidate
    path, (position, start, end, *_) = snapshot.paths[file], snapshot.corpus.chunks[chunk].item()
    symbol = snapshot.symbols(path)[position] if position >= 0 else None
    name, kind = (symbol.name, symbol.kind) if symbol else (None, PLAIN_KIND)
    return Hit(path, name, kind, min(start, line or start), end, float(score), line)


def _adds_nothing(hit: Hit, earlier: Hit, query: Query) -> bool:
    """Overloads and constructors of the name that was asked for are one answer."""
    if not (query.name and earlier.symbol and hit.file == earlier.file):
        return False
    name = query.name[-1]
    return earlier.symbol.endswith(name) and hit.symbol in (earlier.symbol, f"{earlier.symbol}.{name}")
