"""Walk outwards from one node, over any number of edge sources, and rank what is reached."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from memory_mcp.codebase.graph.model import (
    DEFINES,
    EXTENDS,
    IMPORTS,
    Direction,
    Edge,
    EdgeSource,
    Node,
    split_id,
)
from memory_mcp.codebase.roles import is_test

# How much an edge says about its ends. Calls, and links between notes, count in full.
_WEIGHTS = {EXTENDS: 1.1, IMPORTS: 0.9, DEFINES: 0.6}


@dataclass(frozen=True)
class Neighbourhood:
    start: Node
    # The best of what was reached: nearest first, then most relevant.
    nodes: list[Node]
    # How many nodes were reached, the start and its own file aside.
    total: int
    # How many hops were walked, if the limit or the time ran out before the last.
    stopped_after: int | None
    _edges: list[Edge]

    def edges_among(self, nodes: Sequence[Node]) -> list[Edge]:
        ids = {node.id for node in nodes}
        return [edge for edge in self._edges if edge.source in ids and edge.target in ids]


def walk(
    sources: Sequence[EdgeSource],
    start: Node,
    hops: int,
    direction: Direction,
    types: frozenset[str] | None,
    limit: int,
    deadline: float,
) -> Neighbourhood:
    in_tests = cache(is_test)
    scores = {start.id: 1.0}
    ranked: list[str] = []
    edges: dict[Edge, None] = {}
    frontier, stopped_after = [start.id], None
    for hop in range(hops):
        # Nearer nodes come first, so once the limit is passed a further hop could show nothing.
        if len(ranked) > limit or (hop and time.monotonic() > deadline):
            stopped_after = hop if frontier else None
            break
        reached: dict[str, float] = {}
        for here in frontier:
            for edge in _edges_at(sources, here, direction, types):
                edges[edge] = None
                there = edge.target if edge.source == here else edge.source
                if there not in scores:
                    score = scores[here] * _weight(edge) * (0.4 if in_tests(split_id(there)[0]) else 1)
                    reached[there] = reached.get(there, 0) + score
        scores |= reached
        frontier = sorted(reached, key=lambda node_id: -reached[node_id])
        ranked += frontier
    # The start's own file is in its id already, so it is the first to make room.
    own_file = split_id(start.id)[0]
    others = [node_id for node_id in ranked if node_id != own_file]
    shown = ranked if len(ranked) <= limit else others[:limit]
    nodes = [node for node_id in shown if (node := _node(sources, node_id))]
    return Neighbourhood(start, nodes, len(others), stopped_after, list(edges))


def _edges_at(
    sources: Sequence[EdgeSource], node_id: str, direction: Direction, types: frozenset[str] | None
) -> list[Edge]:
    """A source may give its edges in any order."""
    edges = (edge for source in sources for edge in source.edges(node_id, direction, types))
    return sorted(edges, key=lambda e: (e.type, split_id(e.source)[0], e.line or 0, e.source, e.target))


def _node(sources: Sequence[EdgeSource], node_id: str) -> Node | None:
    return next(filter(None, (source.node(node_id) for source in sources)), None)


def _weight(edge: Edge) -> float:
    strength = 1 if edge.strength is None else 0.5 + edge.strength
    return _WEIGHTS.get(edge.type, 1) * strength * (0.8 if edge.evidence == "name" else 1)
