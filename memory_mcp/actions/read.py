"""Reading one symbol, or a file's outline."""

from collections.abc import Callable
from functools import partial

from memory_mcp.actions.code import STILL_INDEXING
from memory_mcp.actions.code_notes import notes_on
from memory_mcp.actions.graph import MAX_ENTITY_CHARACTERS, open_graph
from memory_mcp.actions.home import Home
from memory_mcp.actions.replies import Reply, fit, reply, require_range, require_text
from memory_mcp.codebase.graph.entities import Lines, lines_named
from memory_mcp.codebase.graph.model import Node, split_id
from memory_mcp.codebase.graph.signatures import signature
from memory_mcp.codebase.syntax.facts import Symbol
from memory_mcp.errors import RefusalError

# Even if every character is escaped, one line fits in a reply.
_LONGEST_LINE = 2500
_LONGEST_COMMENT = 2000
_CONTEXT_LINES = 10
_MOST_NOTES = 5

# Completes a reply.
_Finish = Callable[..., Reply]


def read_code(
    home: Home, repo: str, entity: str, branch: str | None = None, start: int | None = None
) -> Reply:
    require_text("entity", entity, MAX_ENTITY_CHARACTERS)
    scope, graph = open_graph(home, repo, branch)
    snapshot, node = graph.snapshot, graph.entities.find(entity)
    asked = lines_named(entity)
    path, name = split_id(node.id)
    if asked and asked.last:
        node, name = Node(path, "file"), ""
    lines = snapshot.text(path).removesuffix("\n").split("\n")
    symbols = graph.entities.definitions(node.id)
    first, last = (symbols[0].start, max(s.end for s in symbols)) if symbols else (1, len(lines))
    if asked and not name:
        first, last = _within(asked, len(lines))
    if start is not None:
        require_range("start", start, first, last)
    notes = notes_on(home, scope, snapshot, [node.id], _MOST_NOTES).get(node.id)

    def finish(*warnings: str, **fields: object) -> Reply:
        return reply(
            scope,
            file=path,
            symbol=name or None,
            kind=node.kind,
            **fields,
            notes=notes,
            partial=snapshot.partial or None,
            warnings=[*warnings, *[STILL_INDEXING] * snapshot.partial],
        )

    if asked and not name:
        return _text(finish, lines, [(start or first, last)])
    if not name and snapshot.symbols(path):
        return _outline(partial(finish, lines=len(lines)), lines, snapshot.symbols(path), start or 1)
    if not name:
        return _text(partial(finish, outline=[]), lines, [(start or first, last)])
    comment = "" if start else "\n".join(lines[symbols[0].lead - 1 : first - 1])[-_LONGEST_COMMENT:]
    spans = [(max(low, start or low), high) for low, high in _spans(lines, symbols) if high >= (start or 0)]
    return _text(partial(finish, comment=comment or None), lines, spans)


def _within(asked: Lines, count: int) -> tuple[int, int]:
    """Return the lines that were asked for. A single one, being in no symbol, comes with those around it."""
    if asked.first > count or (asked.last or count) < asked.first:
        raise RefusalError(f"`{asked.path}` has {count:,} lines. Pass a range of them, the first one first.")
    if asked.last:
        return asked.first, min(asked.last, count)
    return max(1, asked.first - _CONTEXT_LINES), min(asked.first + _CONTEXT_LINES, count)


def _spans(lines: list[str], symbols: list[Symbol]) -> list[tuple[int, int]]:
    """Return the lines of overloads and accessors, joined where nothing else lies between them."""
    spans = [(symbols[0].start, symbols[0].end)]
    for symbol in symbols[1:]:
        low, high = spans[-1]
        if any(line.strip() for line in lines[high : symbol.lead - 1]):
            spans.append((symbol.start, symbol.end))
        else:
            spans[-1] = (low, max(high, symbol.end))
    return spans


def _text(finish: _Finish, lines: list[str], spans: list[tuple[int, int]]) -> Reply:
    numbers = [number for low, high in spans for number in range(low, min(high, len(lines)) + 1)]

    def showing(count: int) -> Reply:
        end = numbers[count - 1] if count else spans[0][0]
        parts = [(low, min(high, end)) for low, high in spans if low <= end]
        shown = [lines[low - 1 : high] for low, high in parts]
        warnings = [f"The text is cut. Pass start={numbers[count]} for the rest."] if numbers[count:] else []
        if any(len(line) > _LONGEST_LINE for part in shown for line in part):
            warnings.append(f"Lines are cut at {_LONGEST_LINE:,} characters.")
        return finish(
            *warnings,
            start=parts[0][0],
            end=end,
            parts=[{"start": low, "end": high} for low, high in parts] if parts[1:] else None,
            text="\n\n".join("\n".join(line[:_LONGEST_LINE] for line in part) for part in shown),
        )

    return fit(showing, len(numbers))


def _outline(finish: _Finish, lines: list[str], symbols: list[Symbol], start: int) -> Reply:
    entries = [
        {"symbol": s.name, "kind": s.kind, "start": s.start, "end": s.end, "signature": signature(lines, s)}
        for s in symbols
        if s.start >= start
    ]

    def showing(count: int) -> Reply:
        rest = [
            f"The outline is cut. Pass start={e['start']} for the rest." for e in entries[count : count + 1]
        ]
        return finish(*rest, outline=entries[:count])

    return fit(showing, len(entries))
