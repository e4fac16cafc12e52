"""One page of the inbox."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from memory_mcp.notes.harvest.progress import Positions
from memory_mcp.notes.harvest.source import Passage, Position, Source
from memory_mcp.notes.redaction import redact
from memory_mcp.notes.store import to_json

PAGE_BYTES = 16_000
# A long passage is cut into pieces, so that it can go on in the next page. As JSON, one always fits a page.
PIECE_CHARACTERS = 2_000
_FRAME_BYTES = 60


class Excerpt(NamedTuple):
    """Passages of one source that follow one another on one branch."""

    source: Source
    passages: list[Passage]


@dataclass
class Page:
    excerpts: list[Excerpt] = field(default_factory=list)
    # Where it ends, in each source that it moved on in.
    ends: Positions = field(default_factory=dict)
    full: bool = False
    out_of_time: bool = False
    warnings: list[str] = field(default_factory=list)


def read_page(sources: list[Source], starts: Positions, seconds: float | None) -> Page:
    page, room = Page(), PAGE_BYTES
    deadline = None if seconds is None else time.monotonic() + seconds
    for source in sources:
        position = page.ends.get(source.key) or starts.get(source.key, Position())
        try:
            for piece, end in _pieces(source, position) if position.byte < source.size else ():
                if piece:
                    last = page.excerpts[-1] if page.excerpts else None
                    goes_on = last and last.source is source and last.passages[-1].branch == piece.branch
                    frame = () if goes_on else (source.label, piece.branch, " " * _FRAME_BYTES)
                    room -= len(to_json([piece.text, frame]).encode()) + _FRAME_BYTES
                    if room < 0:
                        page.full = True
                        return page
                    if not (last and goes_on):
                        page.excerpts.append(Excerpt(source, [piece]))
                    elif position.character:
                        last.passages[-1] = piece._replace(text=last.passages[-1].text + piece.text)
                    else:
                        last.passages.append(piece)
                page.ends[source.key] = position = end
                if deadline and time.monotonic() > deadline:
                    page.out_of_time = True
                    return page
        except OSError as error:
            page.warnings.append(f"{source.key} was left out: {error.strerror}.")
    return page


def _pieces(source: Source, start: Position) -> Iterator[tuple[Passage | None, Position]]:
    byte, cut = start
    for passage, end in source.records(byte):
        if passage:
            # Whole, since a credential that is cut in two would not be recognised.
            text = _redacted(passage.text)
            while len(text) - cut > PIECE_CHARACTERS:
                limit = cut + PIECE_CHARACTERS
                since, cut = cut, text.rfind("\n", cut + PIECE_CHARACTERS // 2, limit) + 1 or limit
                yield passage._replace(text=text[since:cut]), Position(byte, cut)
            passage = passage._replace(text=text[cut:])
        yield passage, Position(end)
        byte, cut = end, 0


@lru_cache(maxsize=2)
def _redacted(text: str) -> str:
    """A long document is asked for again by each of its pages."""
    return redact(text)[0]
