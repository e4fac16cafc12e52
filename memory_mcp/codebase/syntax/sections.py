"""The sections of a Markdown file, as symbols."""

import re
from collections import Counter

from memory_mcp.codebase.syntax.facts import Symbol
from memory_mcp.codebase.syntax.grammar import grammar_of
from memory_mcp.codebase.syntax.source import Source

# Anchors, tags, the targets of links, closing hashes and marks of style are not part of a title.
_MARKUP = re.compile(r"\{[^{}]*\}|<[^<>]*>|\]\([^()]*\)|[\[\]`*]|\s#+\s*$")
_MAX_TITLE = 200


def sections(source: Source) -> list[Symbol]:
    """A section is named by its heading. One that is not unique is qualified by the heading above it."""
    headings = sorted(
        (match["define.section"][0].start_point[0] + 1, _level(match["level"][0].type), title)
        for _, matches in grammar_of("markdown").find(source.data)
        for match in matches
        if (title := " ".join(_MARKUP.sub("", source.text(match["name"][0])[:_MAX_TITLE]).split()))
    )
    lines = source.data.split(b"\n")
    ends = [len(lines)] * len(headings)
    parents, around = [], list[int]()
    for place, (start, level, _) in enumerate(headings):
        while around and headings[around[-1]][1] >= level:
            ends[around.pop()] = start - 1
        parents.append(around[-1] if around else -1)
        around.append(place)
    repeats = Counter(title for _, _, title in headings)
    symbols: list[Symbol] = []
    for (start, _, title), end, parent in zip(headings, ends, parents, strict=True):
        while not lines[end - 1].strip():
            end -= 1
        name = f"{symbols[parent].name}.{title}" if repeats[title] > 1 and parent >= 0 else title
        symbols.append(Symbol(name, "section", start, end, start, parent, start))
    return symbols


def _level(marker: str) -> int:
    """Read the level from a node type such as `atx_h2_marker`."""
    return int(marker.split("_")[1][1])
