"""Cutting a file into the chunks that search answers with."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memory_mcp.codebase.syntax.facts import CALLABLE_KINDS, Symbol

SYMBOL_PAGE_LINES = 400
WINDOW_LINES = 60
WINDOW_OVERLAP = 10

# First and last line, counted from 1.
Span = tuple[int, int]


class Chunk(NamedTuple):
    # A position in the file's symbols, or -1.
    symbol: int
    start: int
    end: int
    # The lines that it is found by: with the comment above it, and without the symbols inside it.
    own: list[Span]
    # Whether the symbol's definition begins here.
    defines: bool = False


def cut(symbols: Sequence[Symbol], lines: Sequence[bytes]) -> list[Chunk]:
    """Return at least one chunk, in source order. Lines without words may be in none."""
    inner: dict[int, list[Span]] = {}
    for symbol in symbols:
        inner.setdefault(symbol.parent, []).append((symbol.lead, symbol.end))
    chunks = list(_windows(-1, _gaps((1, len(lines)), inner.get(-1, [])), lines))
    for position, symbol in enumerate(symbols):
        members = inner.get(position, [])
        own = _gaps((symbol.lead, symbol.end), members)
        end = symbol.end
        if members and symbol.kind not in CALLABLE_KINDS:
            end = _trimmed((symbol.start, max(symbol.start, members[0][0] - 1)), lines)[1]
            chunks += _windows(position, [span for span in own if span[0] > end], lines)
        for start in range(symbol.start, end + 1, SYMBOL_PAGE_LINES):
            first, last = start == symbol.start, min(start + SYMBOL_PAGE_LINES - 1, end)
            chunks.append(
                Chunk(position, start, last, _within(own, symbol.lead if first else start, last), first)
            )
    return sorted(chunks, key=lambda chunk: chunk.start) or [Chunk(-1, 1, 1, [])]


def _gaps(whole: Span, taken: list[Span]) -> list[Span]:
    start, end = whole
    gaps = []
    for first, last in taken:
        if first > start:
            gaps.append((start, first - 1))
        start = max(start, last + 1)
    return [*gaps, (start, end)] if start <= end else gaps


def _within(spans: list[Span], start: int, end: int) -> list[Span]:
    return [(max(first, start), min(last, end)) for first, last in spans if first <= end and last >= start]


def _windows(symbol: int, spans: list[Span], lines: Sequence[bytes]) -> Iterator[Chunk]:
    for span in spans:
        start, end = _trimmed(span, lines)
        if start == end and lines[start - 1].strip(b" \t\f{}()[];,") in (b"", b"end"):
            continue
        for first in range(start, max(end - WINDOW_OVERLAP, start) + 1, WINDOW_LINES - WINDOW_OVERLAP):
            last = min(first + WINDOW_LINES - 1, end)
            yield Chunk(symbol, first, last, [(first, last)])


def _trimmed(span: Span, lines: Sequence[bytes]) -> Span:
    start, end = span[0], min(span[1], len(lines))
    while end > start and not lines[end - 1].strip():
        end -= 1
    while start < end and not lines[start - 1].strip():
        start += 1
    return min(start, end), end
