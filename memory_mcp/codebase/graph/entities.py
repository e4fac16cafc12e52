"""From what a user calls a file or a symbol to its id."""

import posixpath
import re
from pathlib import Path
from typing import NamedTuple

from memory_mcp.codebase.graph.model import Node, split_id, symbol_id
from memory_mcp.codebase.index.parse import loose_name
from memory_mcp.codebase.roles import originals
from memory_mcp.codebase.snapshot import Snapshot
from memory_mcp.codebase.syntax.facts import Symbol
from memory_mcp.errors import RefusalError

_MAX_CANDIDATES = 20
_MAX_ALIKE = 5
# As hits, compilers, stack traces and links write them: `a.py:7`, `a.py:7-9`, `a.py:7:15` and `a.py#L7-L9`.
_LINES = re.compile(r"(.*?[^:])(?::|#L)([1-9][0-9]{0,8})(?:-L?([1-9][0-9]{0,8})|:[0-9]+)?:?")


class Lines(NamedTuple):
    path: str
    first: int
    last: int | None


def lines_named(text: str) -> Lines | None:
    match = None if "::" in text else _LINES.fullmatch(text.strip())
    return Lines(match[1], int(match[2]), int(match[3]) if match[3] else None) if match else None


class AmbiguousError(RefusalError):
    def __init__(self, text: str, candidates: list[str]) -> None:
        self.candidates = candidates[:_MAX_CANDIDATES]
        more = f" and {len(candidates) - _MAX_CANDIDATES} more" if candidates[_MAX_CANDIDATES:] else ""
        super().__init__(f"`{text}` is ambiguous. Pass one of: {', '.join(self.candidates)}{more}.")


class Entities:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def definitions(self, entity: str) -> list[Symbol]:
        """Return the symbols that an id stands for: several for overloads and accessors, none for a file."""
        path, name = split_id(entity)
        if not name or path not in self._snapshot.files:
            return []
        return [symbol for symbol in self._snapshot.symbols(path) if symbol.name == name]

    def node(self, entity: str) -> Node | None:
        if entity in self._snapshot.files:
            return Node(entity, "file")
        if symbols := self.definitions(entity):
            # Of overloads, the longest is the one with the body.
            main = max(symbols, key=lambda symbol: symbol.end - symbol.start)
            return Node(entity, main.kind, {"start": main.start, "end": main.end})
        return None

    def find(self, text: str) -> Node:
        """Return the one file or symbol that a text names, or refuse."""
        candidates = self.candidates(text)
        if len(candidates) == 1 and (node := self.node(candidates[0])):
            return node
        if candidates:
            raise AmbiguousError(text, candidates)
        raise RefusalError(self._why_not(text))

    def candidates(self, text: str) -> list[str]:
        """Return the ids that a text could mean: a path or its end, `path::name`, `path:line`, or a name."""
        text = text.strip().removesuffix("()")
        if files := self._files(text, exactly=True):
            return files
        if (lines := lines_named(text)) and (files := self._files(lines.path)):
            return [self._around(path, lines) for path in files]
        path, name = split_id(text)
        if name and (files := self._files(path)):
            return self._symbols(files, name, exact_first=True)
        dotted = _dotted(text)
        paths = self._snapshot.defining(_short(dotted))
        # A heading in the docs does not make the code that it describes ambiguous.
        code = [path for path in paths if self._snapshot.language(path) != "markdown"]
        found = (self._symbols(among, dotted) for among in (originals(code), code, paths))
        return self._files(text) or next(filter(None, found), [])

    def _around(self, path: str, lines: Lines) -> str:
        """Return the innermost symbol that holds some lines, or else the file."""
        symbols = self._snapshot.symbols(path)
        around = [s for s in symbols if s.lead <= lines.first and (lines.last or lines.first) <= s.end]
        return symbol_id(path, around[-1].name) if around else path

    def _files(self, text: str, exactly: bool = False) -> list[str]:
        files = self._snapshot.files
        if text in files:
            return [text]
        path = posixpath.normpath(text.replace("\\", "/"))
        if "\0" not in text and Path(text).is_absolute():
            absolute, root = Path(text).resolve(), self._snapshot.root
            path = absolute.relative_to(root).as_posix() if absolute.is_relative_to(root) else ""
        if path in files:
            return [path]
        if exactly or "." not in posixpath.basename(path):
            return []
        tail = f"/{path}"
        return originals([other for other in files if other.endswith(tail)])

    def _symbols(self, paths: list[str], text: str, exact_first: bool = False) -> list[str]:
        dotted = _dotted(text)
        named = [
            (p, s.name) for p in paths for s in self._snapshot.symbols(p) if s.name.endswith(_short(dotted))
        ]
        found = [(path, name) for path, name in named if name in (text, dotted)] if exact_first else []
        found = found or [(path, name) for path, name in named if f".{name}".endswith(f".{dotted}")]
        # `shop.tax.due` and `tax.Rate` put a module or a package before the name.
        found = found or [(path, name) for path, name in named if self._is_in_module(path, name, dotted)]
        # A constructor that is named like its class does not make the class ambiguous.
        constructors = {(path, f"{name}.{_short(name)}") for path, name in found}
        found = [entry for entry in dict.fromkeys(found) if entry not in constructors]
        return [symbol_id(path, name) for path, name in sorted(found, key=lambda entry: entry[1].count("."))]

    def _is_in_module(self, path: str, name: str, dotted: str) -> bool:
        if not dotted.endswith(f".{name}"):
            return False
        stem = posixpath.splitext(path)[0]
        modules = (stem, posixpath.dirname(path), *self._snapshot.header(path).packages)
        return any(f".{module.replace('/', '.')}.{name}".endswith(f".{dotted}") for module in modules)

    def _why_not(self, text: str) -> str:
        path, name = split_id(text.strip())
        if reason := self._snapshot.skipped.get(path):
            return f"`{path}` is not indexed ({reason}). Pass another file or a symbol."
        if self._snapshot.partial:
            return f"`{text}` was not found, but the index is still being built. Try again in a moment."
        if name and self._files(path):
            return f"`{path}` has no symbol `{name}`. Call read_code on the file to see its outline."
        wanted = loose_name(_short(_dotted(text.strip())))
        alike = {
            symbol_id(path, symbol.name): None
            for path in originals(self._snapshot.defining_loosely(wanted))[:_MAX_ALIKE]
            for symbol in self._snapshot.symbols(path)
            if loose_name(symbol.short_name) == wanted
        }
        advice = (
            f"Alike: {', '.join(list(alike)[:_MAX_ALIKE])}." if alike else "Use search_code to find the name."
        )
        return f"`{text}` was not found: no file or symbol has that name. {advice}"


def _dotted(name: str) -> str:
    """Accept each language's own way to qualify a name."""
    for separator in ("::", "\\"):
        name = name.replace(separator, ".")
    return name


def _short(dotted: str) -> str:
    return dotted.rpartition(".")[2]
