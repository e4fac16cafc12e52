"""Finding the line that holds a pasted text, such as an error message with its blanks filled in."""

import math
import re
from collections.abc import Iterator

import numpy as np

from memory_mcp.codebase.catalog import Catalog, Mask, Scores
from memory_mcp.codebase.roles import is_retired
from memory_mcp.codebase.search.exact import QUOTES, Exact
from memory_mcp.codebase.search.keywords import Keywords
from memory_mcp.codebase.search.query import MOST_WORDS, Query
from memory_mcp.codebase.snapshot import Snapshot

# The index has no word order, so this many of the likeliest files are read.
FILES_READ = 5

_PAIR = re.compile(r"(?<!\S)(?=(\S+\s+\S+))")
_STRING = re.compile(r""""([^"]{8,})"|(?<!\w)[bfru]{0,2}['`](.{8,})['`]""")
_PLAIN_WORD = re.compile(r"(?<!\S)[^\W\d_]+(?![^\s.,:;!?])")


def literal_lines(
    snapshot: Snapshot, query: Query, keywords: Keywords, preference: Scores, chunks: Mask
) -> Iterator[Exact]:
    """Look in the files where `preference` is above 0, the preferred first."""
    text = query.text.lower()
    if quoted := text[0] == text[-1] in QUOTES:
        text = text[1:-1]
    pairs = list(dict.fromkeys(_PAIR.findall(text)))[:MOST_WORDS] or [text]
    # One or two plain words are a topic.
    if not text or (len(pairs) < 2 and not quoted and text.replace(" ", "").isalnum()):
        return
    enough = np.flatnonzero((keywords.held >= min(4, math.ceil(len(query.terms) / 2))) & chunks)
    likelihood = 2 * keywords.held[enough] / len(query.terms) + keywords.chunk[enough]
    likelihood = snapshot.derived(Catalog).best_of_each_file(enough, likelihood) * preference
    holders = np.flatnonzero(likelihood)
    for file in holders[np.argsort(-likelihood[holders], kind="stable")[:FILES_READ]].tolist():
        source = snapshot.text(path := snapshot.paths[file]).lower()
        if len(present := [pair for pair in pairs if pair in source]) < min(2, len(pairs)):
            continue
        line, content, found = _best_line(source, text, present)
        strings = ["".join(groups) for groups in _STRING.findall(content)]
        strings = [string for string in strings if any(pair in string for pair in found)]
        if len(found) == len(pairs):
            # A few words in a comment are chance, and a changelog repeats whatever was once said.
            is_meant = quoted or bool(strings) or (len(pairs) not in (2, 3) and not is_retired(path))
        else:
            is_meant = any(_is_filled_in(string, text, len(found)) for string in strings)
        if is_meant:
            certainty = 0.4 + 0.5 * len(found) / len(pairs) + 0.1 * any(text == string for string in strings)
            yield from _at_line(snapshot, file, line, certainty, chunks)


def _best_line(source: str, text: str, pairs: list[str]) -> tuple[int, str, set[str]]:
    """Return the number and text of the line with most pairs, and those in it or in what it wraps onto."""
    by_line: dict[int, set[str]] = {}
    offsets = {}
    for pair in pairs:
        at, line, counted = source.find(pair), 1, 0
        while at >= 0:
            line, counted = line + source.count("\n", counted, at), at
            by_line.setdefault(line, set()).add(pair)
            offsets[line] = at
            at = source.find(pair, at + 1)
    near = {n: own.union(by_line.get(n + 1, ()), by_line.get(n + 2, ())) for n, own in by_line.items()}
    whole = source.count("\n", 0, at) + 1 if (at := source.find(text)) >= 0 else None
    line = max(by_line, key=lambda n: (n == whole, len(near[n]), len(by_line[n]), -n))
    start = source.rfind("\n", 0, offsets[line]) + 1
    return line, source[start : offsets[line] + 500].partition("\n")[0], near[line]


def _is_filled_in(template: str, text: str, shared_pairs: int) -> bool:
    """Say whether a text is a string with values put in, or a long stretch of it."""
    words = _PLAIN_WORD.findall(template)
    return shared_pairs >= 5 or (
        shared_pairs >= 2 and len(words) >= 3 and all(word in text for word in words)
    )


def _at_line(snapshot: Snapshot, file: int, line: int, certainty: float, chunks: Mask) -> Iterator[Exact]:
    numbers = snapshot.derived(Catalog).chunks_of(file)
    records = snapshot.corpus.chunks[numbers]
    # The last to begin is the innermost. A line in none is a comment on the chunk that follows.
    around = numbers[(records["start"] <= line) & (line <= records["end"])][-1:]
    for chunk in around if len(around) else numbers[records["start"] > line][:1]:
        if chunks[chunk]:
            yield Exact(file, int(chunk), certainty, line)
