"""From the definitions that a query found to a file's nested symbols and blocks."""

from dataclasses import dataclass

from tree_sitter import Node

from memory_mcp.codebase.syntax.facts import CALLABLE_KINDS, Block, Symbol
from memory_mcp.codebase.syntax.grammar import Match, Pattern
from memory_mcp.codebase.syntax.source import Source

_HASH = ((b"#",), None)
_SLASHES = ((b"//",), (b"/*", b"*/"))
# What starts a line comment, and what opens and closes a longer one.
_COMMENTS: dict[str, tuple[tuple[bytes, ...], tuple[bytes, bytes] | None]] = {
    "bash": _HASH,
    "elixir": _HASH,
    "haskell": ((b"--",), (b"{-", b"-}")),
    "lua": ((b"--",), None),
    "python": _HASH,
    "ruby": _HASH,
}
# Qualified names grow with the square of the depth, so definitions nested deeper are left to their parent.
_MAX_NESTING = 40
_MAX_NAME = 200


@dataclass(slots=True)
class _Found:
    node: Node
    # Empty for a block that is no symbol.
    kind: str = ""
    name: str = ""
    line: int = 0
    type: str = ""
    # Clauses of one function, which follow each other, make one symbol.
    clause: bool = False


class Outline:
    """Collects definitions in any order, then nests them."""

    def __init__(self, source: Source, language: str) -> None:
        self._source = source
        self._lines = source.data.split(b"\n")
        self._line_comments, self._long_comment = _COMMENTS.get(language, _SLASHES)
        self._definitions: dict[int, _Found] = {}
        self._nodes: set[int] = set()
        self._blocks: dict[int, _Found] = {}
        # For the offset at which something starts, the decorator or keyword before it.
        self._prefixes: dict[int, Node] = {}

    def names_at(self) -> set[int]:
        """Return the offsets of the names that are being defined."""
        return set(self._definitions)

    def add_definitions(self, pattern: Pattern, matches: list[Match]) -> None:
        source, kind = self._source, pattern.subject.removeprefix("define.")
        for match in matches:
            node = match[pattern.subject][0]
            name_node = match["name"][0] if "name" in match else node
            # The first pattern to claim a name or a node wins, so query files put special cases first.
            if name_node.start_byte in self._definitions or node.id in self._nodes:
                continue
            if (
                "unless" in pattern.settings
                and node.parent
                and node.parent.type == pattern.settings["unless"]
            ):
                continue
            name = pattern.settings.get("name") or self._name(name_node)
            if not name:
                continue
            if "owner" in match and (owner := source.path(match["owner"][0])):
                name = f"{owner}.{name}"
            returns = source.type(match["type"][0]) if "type" in match else ""
            line = name_node.start_point[0] + 1
            found = _Found(node, kind, name, line, returns, "clause" in pattern.settings)
            self._definitions[name_node.start_byte] = found
            self._nodes.add(node.id)

    def add_blocks(self, pattern: Pattern, matches: list[Match]) -> None:
        for match in matches:
            node = match[pattern.subject][0]
            owner = self._source.path(match["owner"][0]) if "owner" in match else ""
            self._blocks.setdefault(node.id, _Found(node, name=owner))

    def add_prefixes(self, matches: list[Match]) -> None:
        """Take in nodes that belong to the definition which they wrap, or which follows them."""
        data = self._source.data
        for match in matches:
            node = match["prefix"][0]
            if "wrapped" in match:
                following = match["wrapped"][0].start_byte
            else:
                gap = data[node.end_byte : node.end_byte + _MAX_NAME]
                following = node.end_byte + len(gap) - len(gap.lstrip())
            if following > node.start_byte:
                self._prefixes[following] = node

    def _name(self, node: Node) -> str:
        text = self._source.text(node)
        if text.isidentifier():
            return text
        if text.startswith('"'):
            return text[:_MAX_NAME].strip('"').replace(".", " ")
        if text.startswith("operator") or not any(map(str.isalnum, text)):
            return "".join(text[:_MAX_NAME].split()).replace(".", "·")
        if "::operator" in text:
            owner, _, symbol = text.partition("::operator")
            return f"{owner.partition('<')[0].replace('::', '.')}.operator{''.join(symbol.split())}"
        return self._source.path(node).strip("\"'`")[:_MAX_NAME] or text[:_MAX_NAME].replace(".", "·")

    def nest(self) -> tuple[list[Symbol], list[Block]]:
        spans = [self._span(found) for found in (*self._definitions.values(), *self._blocks.values())]
        spans.sort(key=lambda span: (span[0], -span[1]))
        symbols: list[Symbol] = []
        blocks: list[Block] = []
        # The open blocks: where each ends, its position, its symbol's, and what qualifies names in it.
        around = [(len(self._source.data) + 1, -1, -1, "")]
        for at, until, start, end, found in _joined(spans):
            while at >= around[-1][0]:
                around.pop()
            if len(around) > _MAX_NESTING:
                continue
            _, outer, parent, qualifier = around[-1]
            kind, name = found.kind, found.name
            if name and qualifier:
                name = f"{qualifier}.{name}"
            if kind:
                in_type = outer >= 0 and blocks[outer].holder
                if (
                    kind == "function"
                    and in_type
                    and not (
                        parent >= 0 and symbols[parent].block == outer and symbols[parent].kind == "module"
                    )
                ):
                    kind = "method"
                lead = self._lead(start)
                symbols.append(
                    Symbol(name, kind, start, end, lead, parent, found.line, len(blocks), found.type)
                )
                parent = len(symbols) - 1
            around.append((until, len(blocks), parent, name or qualifier))
            blocks.append(Block(at, until, outer, parent, "" if kind in CALLABLE_KINDS else name))
        return symbols, blocks

    def _span(self, found: _Found) -> "_Span":
        first = last = found.node
        while found.kind and first.start_byte in self._prefixes:
            first = self._prefixes[first.start_byte]
        start, (end, column) = first.start_point[0] + 1, last.end_point
        end += column > 0
        while end > start and not self._lines[end - 1].strip():
            end -= 1
        return first.start_byte, last.end_byte, start, max(start, end), found

    def _lead(self, start: int) -> int:
        lines, lead = self._lines, start
        while lead > 1:
            above = lines[lead - 2].strip()
            if above.startswith(self._line_comments) and not above.startswith(b"#!"):
                lead -= 1
            elif self._long_comment and above.endswith(self._long_comment[1]):
                opening, row = self._long_comment[0], lead - 2
                while row > 0 and opening not in lines[row]:
                    row -= 1
                if not lines[row].lstrip().startswith(opening):
                    break
                lead = row + 1
            else:
                break
        return lead


# Offsets, lines, and what was found there.
_Span = tuple[int, int, int, int, _Found]


def _joined(spans: list[_Span]) -> list[_Span]:
    """Join each run of clauses of one function."""
    joined: list[_Span] = []
    last = -1
    for span in spans:
        at, until, _, end, found = span
        if last >= 0 and at >= joined[last][1]:
            first_at, _, start, _, first = joined[last]
            if found.kind and found.name == first.name:
                joined[last] = (first_at, until, start, end, first)
                continue
            last = -1
        if found.clause and last < 0:
            last = len(joined)
        joined.append(span)
    return joined
