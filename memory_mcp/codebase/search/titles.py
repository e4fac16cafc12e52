"""How well the names of files match a query. Names abbreviate and run words together, so this is lenient."""

from functools import lru_cache

import numpy as np

from memory_mcp.codebase.catalog import Scores
from memory_mcp.codebase.search.keywords import rarity, scaled
from memory_mcp.codebase.search.query import Query
from memory_mcp.words import split_words, stem, word_parts

# A part of a word or name, and its stem.
_Part = tuple[str, str]


def match_titles(query: Query, titles: list[str], total: int) -> tuple[Scores, Scores]:
    """Return each title's most telling match, and how much of a matching title is about other things."""
    emphasis = {part: word.emphasis for word in reversed(query.words) for part in _parts(word.text)}
    parts = [_parts(title) or ((title, title),) for title in titles]
    if not (emphasis and parts):
        return np.zeros(len(titles)), np.zeros(len(titles))
    rows = {part: [_likeness(part, asked) for asked in emphasis] for part in set().union(*parts)}
    likeness = np.array([rows[part] for title in parts for part in title])
    starts = np.cumsum([0, *map(len, parts[:-1])])
    by_title = np.maximum.reduceat(likeness, starts)
    weights = [rarity(holders, total) for holders in (by_title > 0).sum(axis=0).tolist()]
    best = (by_title * weights * list(emphasis.values())).max(axis=1)
    unmatched = np.add.reduceat(~likeness.any(axis=1), starts, dtype=np.float64)
    return scaled(best), unmatched.clip(max=3) / 3 * (best > 0)


@lru_cache(maxsize=1 << 14)
def _parts(text: str) -> tuple[_Part, ...]:
    return tuple((part, stem(part)) for word in split_words(text) for part in word_parts(word))


def _likeness(in_title: _Part, asked: _Part) -> float:
    (part, part_stem), (word, word_stem) = in_title, asked
    if part_stem == word_stem:
        return 1
    # `auth` for authentication, or `formparsers` for parsing.
    if (word.startswith(part) and len(part) >= 3) or (word_stem in part and len(word_stem) >= 4):
        return 0.7
    if word_stem.startswith(part_stem) and len(part_stem) >= 4:
        return 0.7
    return 0.4 if part[:5] == word[:5] else 0
