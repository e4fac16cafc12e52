"""Edges as the graph server has them, for one walk. A node's details always come from local data."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from memory_mcp.codebase.graph.model import (
    CODE_EDGE_TYPES,
    USES,
    Direction,
    Edge,
    EdgeSource,
    Node,
)
from memory_mcp.notes.model import ABOUT, SUPERSEDES
from memory_mcp.notes.store import is_id
from memory_mcp.services.graph.bolt import Rows, uid

# Which notes these join depends on the asker's branch and working tree.
_JUDGED_LOCALLY = frozenset({SUPERSEDES, ABOUT})
_PATTERNS = {"both": "-[e]-", "out": "-[e]->", "in": "<-[e]-"}

# Runs a statement with parameters.
Read = Callable[..., Rows]


class _Remote:
    """Asked for one node's edges, it also fetches those of every node reached so far: one query a hop."""

    def __init__(self, local: EdgeSource, read: Read, prefix: str) -> None:
        self._local, self._read, self._prefix = local, read, prefix
        self._edges: dict[str, list[Edge]] = {}
        self._reached: set[str] = set()

    def node(self, node_id: str) -> Node | None:
        return self._local.node(node_id)

    def _fetched(self, node_id: str, direction: Direction, where: str, **parameters: object) -> list[Edge]:
        if node_id not in self._edges:
            wanted = {node_id} | (self._reached - self._edges.keys())
            rows = self._read(
                f"UNWIND $uids AS x MATCH (n:Memory {{uid: x}}){_PATTERNS[direction]}(m) WHERE {where} "
                "RETURN n.id, startNode(e).id, endNode(e).id, e.type, "
                "coalesce(e.evidence, 'resolved'), e.line, e.strength",
                uids=[uid(self._prefix, other) for other in wanted],
                **parameters,
            )
            found = defaultdict(list)
            for here, *fields in rows:
                found[here].append(Edge._make(fields))
            self._edges |= {other: found[other] for other in wanted}
            self._reached = {end for edges in found.values() for edge in edges for end in edge[:2]}
        return self._edges[node_id]


class RemoteCode(_Remote):
    def edges(self, node_id: str, direction: Direction, types: frozenset[str] | None) -> list[Edge]:
        wanted = CODE_EDGE_TYPES - {USES} if types is None else CODE_EDGE_TYPES & types
        if is_id(node_id) or not wanted:
            return []
        return self._fetched(node_id, direction, "type(e) IN $types", types=sorted(wanted))


class RemoteNotes(_Remote):
    def __init__(
        self, local: EdgeSource, read: Read, home: str, visible: Callable[[Iterable[str]], set[str]]
    ) -> None:
        super().__init__(local, read, home)
        self._visible = visible

    def edges(self, node_id: str, direction: Direction, types: frozenset[str] | None) -> list[Edge]:
        judged = _JUDGED_LOCALLY if types is None else _JUDGED_LOCALLY & types
        edges = list(self._local.edges(node_id, direction, judged)) if judged else []
        if not is_id(node_id):
            return edges
        links = self._fetched(node_id, direction, "e.strength IS NOT NULL")
        seen = self._visible({end for link in links for end in link[:2]})
        return edges + [
            link
            for link in links
            if seen.issuperset(link[:2]) and (types is None or link.type.upper() in types)
        ]
