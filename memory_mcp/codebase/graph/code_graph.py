"""The graph of one snapshot. Edges are worked out when asked for, so they always equal a rebuild."""

from collections.abc import Iterable, Iterator

from memory_mcp.codebase.graph.call_graph import CallGraph, Site
from memory_mcp.codebase.graph.entities import Entities
from memory_mcp.codebase.graph.import_graph import ImportGraph
from memory_mcp.codebase.graph.model import (
    CALLS,
    DEFINES,
    EXTENDS,
    IMPORTS,
    USES,
    Direction,
    Edge,
    Node,
    split_id,
    symbol_id,
)
from memory_mcp.codebase.snapshot import Snapshot


def graph_of(snapshot: Snapshot) -> "CodeGraph":
    return snapshot.derived(CodeGraph)


class CodeGraph:
    """An edge source over files and symbols."""

    def __init__(self, snapshot: Snapshot, earlier: "CodeGraph | None") -> None:
        self.snapshot = snapshot
        self.entities = Entities(snapshot)
        self._imports: ImportGraph = ImportGraph(snapshot, earlier._imports if earlier else None)
        self.modules = self._imports.modules
        self.calls: CallGraph = CallGraph(self._imports, earlier.calls if earlier else None)

    def imports(self, path: str) -> tuple[str, ...]:
        return self._imports.imports(path)

    def importers(self, path: str) -> list[str]:
        return self._imports.importers(path)

    def import_counts(self) -> dict[str, int]:
        """Return how many files import each file that any does. The caller must not change it."""
        return self._imports.counts

    def related_files(self, paths: Iterable[str], limit: int) -> list[str]:
        return self._imports.related(paths, limit)

    def node(self, node_id: str) -> Node | None:
        return self.entities.node(node_id)

    def edges(self, node_id: str, direction: Direction, types: frozenset[str] | None) -> Iterator[Edge]:
        path, name = (node_id, "") if node_id in self.snapshot.files else split_id(node_id)
        if path not in self.snapshot.files:
            return
        outwards, inwards = direction != "in", direction != "out"
        if not name and (types is None or IMPORTS in types):
            yield from (Edge(path, other, IMPORTS) for other in (self.imports(path) if outwards else ()))
            yield from (Edge(other, path, IMPORTS) for other in (self.importers(path) if inwards else ()))
        if types is None or DEFINES in types:
            if name and inwards:
                yield Edge(path, node_id, DEFINES)
            elif not name and outwards:
                yield from (Edge(path, symbol, DEFINES) for symbol in self._symbol_ids(path))
        wanted = {CALLS, EXTENDS} if types is None else types & {CALLS, EXTENDS, USES}
        if wanted and outwards:
            yield from (edge for edge in self.calls.outgoing(node_id) if edge.type in wanted)
        if wanted and inwards and name:
            yield from (edge for edge in self.calls.incoming(node_id).edges if edge.type in wanted)

    def unresolved(self, node_id: str) -> list[Site]:
        """Return the calls of a symbol's name that may or may not reach it."""
        return self.calls.incoming(node_id).unresolved if split_id(node_id)[1] else []

    def broken_manifests(self) -> list[tuple[str, str]]:
        """Return the configurations that linking has needed so far and could not parse, each with why."""
        return sorted(self.modules.layout.broken.copy().items())

    def file_graph(self, path: str, types: frozenset[str] | None = None) -> tuple[list[Node], list[Edge]]:
        """Return a file's nodes and the edges that leave them. Over all files, that is the whole graph."""
        ids = [path, *self._symbol_ids(path)]
        nodes = [node for node in map(self.node, ids) if node]
        return nodes, [edge for node_id in ids for edge in self.edges(node_id, "out", types)]

    def _symbol_ids(self, path: str) -> list[str]:
        return list(dict.fromkeys(symbol_id(path, symbol.name) for symbol in self.snapshot.symbols(path)))
