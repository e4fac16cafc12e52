"""What depends directly on a file or a symbol. It errs towards more than the graph's own edges."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from memory_mcp.codebase.graph.code_graph import CodeGraph
from memory_mcp.codebase.graph.impact.changes import Change, owners_of_lines
from memory_mcp.codebase.graph.model import IMPORTS, OVERRIDES, USES, Edge, split_id, symbol_id
from memory_mcp.codebase.syntax.facts import CALLABLE_KINDS, DEFAULT


class Dependents:
    """Each edge leads from a dependent."""

    def __init__(self, graph: CodeGraph) -> None:
        self._graph, self._snapshot = graph, graph.snapshot

    def of_change(self, change: Change) -> Iterator[Edge]:
        path, name = split_id(change.id)
        if change.how == "removed":
            yield from self._graph.calls.dangling(change.id) if name else self._left_importing(path)
        elif name:
            yield from self.of_symbol(change.id)
            heirs = self._graph.calls.overriders(change.id)
            yield from (Edge(heir, change.id, OVERRIDES) for heir in heirs)
        elif path in self._snapshot.files:
            yield from self.of_lines(path, change.lines)
            # Lines that were only added, such as an import, break no importer.
            if change.loses_lines:
                yield from (Edge(other, path, IMPORTS) for other in self._graph.importers(path))

    def of_symbol(self, node_id: str) -> Iterator[Edge]:
        calls = self._graph.calls
        yield from calls.incoming(node_id).edges
        for base in calls.overridden(node_id):
            # A call of the base's method may arrive here.
            heirs = set(calls.overriders(base))
            callers = (edge for edge in calls.incoming(base).edges if edge.source not in heirs)
            yield from (edge._replace(target=node_id, evidence="name") for edge in callers)
        path, name = split_id(node_id)
        outer, _, short = name.rpartition(".")
        node, around = self._graph.node(node_id), self._graph.node(symbol_id(path, outer))
        # Nothing names `__eq__` or a nested `Meta`, yet its class behaves by it.
        is_implicit = short.endswith("__") or short.startswith("operator")
        if node and around and (is_implicit or node.kind == "class" or around.kind in CALLABLE_KINDS):
            yield Edge(around.id, node_id, USES)

    def of_lines(self, path: str, lines: Iterable[int]) -> Iterator[Edge]:
        """Yield the users of the top-level variables declared on some lines. Variables are no symbols."""
        if not (names := self._variables_on(path, set(lines))):
            return
        word = re.compile(rf"(?<![\w$])(?:{'|'.join(map(re.escape, names))})(?![\w$])")
        for other in (path, *self._graph.importers(path)):
            if other != path and DEFAULT in names:
                yield Edge(other, path, IMPORTS)
            if word.search(text := self._snapshot.text(other)):
                rows = text.split("\n")
                owners = owners_of_lines(self._snapshot.symbols(other), len(rows))
                users = {owners[n]: n for n, row in reversed(list(enumerate(rows, 1))) if word.search(row)}
                for owner, line in reversed(users.items()):
                    yield Edge(symbol_id(other, owner) if owner else other, path, USES, "name", line)

    def _variables_on(self, path: str, lines: set[int]) -> list[str]:
        if not lines:
            return []
        data, variables = self._snapshot.text(path).encode(), self._snapshot.facts(path).variables
        return [
            name
            for name in self._snapshot.header(path).defines.split()
            for variable in variables.get(name, ())[:1]
            for first in [data.count(b"\n", 0, variable.at) + 1]
            if not lines.isdisjoint(range(first, first + data.count(b"\n", variable.at, variable.until) + 1))
        ]

    def _left_importing(self, gone: str) -> Iterator[Edge]:
        """Yield the files with an import that names a deleted file and now leads nowhere."""
        modules, place = self._graph.modules, PurePosixPath(gone)
        stem = place.parent.name if place.stem in ("__init__", "index", "mod", "init") else place.stem
        ending = re.compile(rf"(?:^|\W){re.escape(stem)}(?:{re.escape(place.suffix)}|\.js)?\W?$")
        for path in self._snapshot.files:
            if modules.rule(path) is modules.rule(gone):
                named = (e for e in modules.header(path).imports if e.name == stem or ending.search(e.module))
                if any(not modules.follow(path, entry) for entry in named):
                    yield Edge(path, gone, IMPORTS, "name")
