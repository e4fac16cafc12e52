"""Nodes and edges, and what a walk asks of anything that has them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

DEFINES = "DEFINES"
IMPORTS = "IMPORTS"
CALLS = "CALLS"
EXTENDS = "EXTENDS"
# Names a type without calling or extending it. A walk follows these only when asked to.
USES = "USES"
# Only an impact reports these: from a method to the one that it overrides or implements, and from a file of
# tests to the file that it is named after.
OVERRIDES = "OVERRIDES"
TESTS = "TESTS"
CODE_EDGE_TYPES = frozenset({DEFINES, IMPORTS, CALLS, EXTENDS, USES})

Direction = Literal["both", "in", "out"]
# `name` means that the receiver is unknown, and only a distinctive name matched.
Evidence = Literal["resolved", "name"]


@dataclass(frozen=True)
class Node:
    # A note's id, a file's path, or `path::Qualified.name`.
    id: str
    # "note", "file", or a symbol's kind.
    kind: str
    # What a reply shows besides: a symbol's lines, a note's text.
    details: Mapping[str, Any] = field(default_factory=dict)


class Edge(NamedTuple):
    source: str
    target: str
    type: str
    evidence: Evidence = "resolved"
    # The first line in the source's file that makes the edge.
    line: int | None = None
    # From 0 to 1, for a link between notes.
    strength: float | None = None


class EdgeSource(Protocol):
    """One part of the graph, already narrowed to what the asker may see."""

    def node(self, node_id: str) -> Node | None:
        """Return the node if this source holds it."""

    def edges(self, node_id: str, direction: Direction, types: frozenset[str] | None) -> Iterable[Edge]:
        """Return this source's edges at a node, which may be another source's. No `types` means all."""


def symbol_id(path: str, name: str) -> str:
    return f"{path}::{name}"


def split_id(node_id: str) -> tuple[str, str]:
    """Return the path and the qualified name, which is empty for a file."""
    path, _, name = node_id.partition("::")
    return path, name
