"""Walking the graph of notes and code."""

from typing import Literal

from memory_mcp.actions.code import STILL_INDEXING
from memory_mcp.actions.home import Home
from memory_mcp.actions.replies import Reply, fit, present, reply, require_range, require_text
from memory_mcp.codebase.graph import CodeGraph, graph_of
from memory_mcp.codebase.graph.mermaid import flowchart
from memory_mcp.codebase.graph.model import (
    CALLS,
    CODE_EDGE_TYPES,
    Direction,
    Edge,
    EdgeSource,
    Node,
    split_id,
)
from memory_mcp.codebase.graph.walk import walk
from memory_mcp.codebase.roles import is_test
from memory_mcp.errors import RefusalError
from memory_mcp.notes.graph import NoteGraph
from memory_mcp.notes.store import is_id
from memory_mcp.notes.visibility import View
from memory_mcp.scopes.model import Scope

MAX_ENTITY_CHARACTERS = 1000
MAX_HOPS = 5
MAX_NODES = 200
# How many unresolved calls and overridden methods are named.
_EXAMPLES = 5


def get_entity_graph(
    home: Home,
    entity: str,
    repo: str,
    branch: str | None = None,
    include_main: bool = True,
    hops: int = 1,
    direction: Direction = "both",
    edges: list[str] | None = None,
    limit: int = 40,
    format: Literal["json", "mermaid"] = "json",
) -> Reply:
    require_text("entity", entity, MAX_ENTITY_CHARACTERS)
    require_range("hops", hops, 1, MAX_HOPS)
    require_range("limit", limit, 1, MAX_NODES)
    deadline = home.deadline()
    types = frozenset(name.strip().upper() for name in edges) if edges else None
    scope = home.repositories.resolve(repo, branch, "read")
    notes = NoteGraph(home.notebook, scope, include_main)
    note = notes.find(entity)
    if is_id(entity) and not note:
        raise RefusalError(f"{scope.branch} sees no note {entity}. Use search_memory to find a note's id.")
    try:
        code = None if is_id(entity) and not notes.has_anchors else open_graph(home, repo, branch)[1]
    except RefusalError:
        # Notes need no checkout.
        if not note:
            raise
        code = None
    start = _start(entity, code, note)

    sources: list[EdgeSource] = [notes, code] if code else [notes]
    found = home.services.walk(
        View.of(scope, include_main),
        sources,
        lambda held: walk(held, start, hops, direction, types, limit, deadline),
    )
    partial = bool(code and code.snapshot.partial)
    wants_callers = direction != "out" and (types is None or CALLS in types)
    doubts = _doubts(code, start) if code and wants_callers else {}
    warnings = index_warnings(code) if code else []
    if found.stopped_after:
        warnings.append(
            f"The walk ended after {found.stopped_after} of {hops} hops. Raise `limit` or narrow `edges`."
        )

    def showing(count: int) -> Reply:
        nodes = [start, *found.nodes[:count]]
        links = found.edges_among(nodes)
        graph: Reply = (
            {"mermaid": flowchart(nodes, links)}
            if format == "mermaid"
            else {"nodes": list(map(node_reply, nodes)), "edges": list(map(_edge_reply, links))}
        )
        return reply(scope, **graph, **doubts, partial=partial or None, warnings=warnings)

    return fit(showing, len(found.nodes), found.total)


def open_graph(home: Home, repo: str, branch: str | None) -> tuple[Scope, CodeGraph]:
    scope = home.repositories.resolve(repo, branch, "code")
    return scope, graph_of(home.codebases.snapshot(scope, home.time_limit))


def index_warnings(graph: CodeGraph) -> list[str]:
    """Ask last: a configuration is found to be broken only when a link needs it."""
    return [STILL_INDEXING] * graph.snapshot.partial + [
        f"{path} does not parse ({reason}). Imports that rely on it are missing until it is fixed."
        for path, reason in graph.broken_manifests()[:_EXAMPLES]
    ]


def node_reply(node: Node) -> Reply:
    return {"id": node.id, "kind": node.kind, **node.details}


def _start(entity: str, code: CodeGraph | None, note: Node | None) -> Node:
    """A note's key counts only where no one file or symbol has that name."""
    if note and not (code and len(code.entities.candidates(entity)) == 1):
        return note
    assert code is not None
    return code.entities.find(entity)


def _doubts(graph: CodeGraph, node: Node) -> Reply:
    """Return what keeps a list of callers from being certainly complete."""
    if not split_id(node.id)[1]:
        return {}
    sites = sorted(graph.unresolved(node.id), key=lambda site: is_test(split_id(site.source)[0]))
    places = dict.fromkeys(f"{split_id(site.source)[0]}:{site.line}" for site in sites)
    return present(
        unresolved=len(sites),
        unresolvedAt=list(places)[:_EXAMPLES] or None,
        overrides=graph.calls.overridden(node.id)[:_EXAMPLES] or None,
    )


def _edge_reply(edge: Edge) -> Reply:
    ends = {"from": edge.source, "to": edge.target}
    evidence = edge.evidence if edge.type in CODE_EDGE_TYPES else None
    return ends | present(type=edge.type, evidence=evidence, line=edge.line, strength=edge.strength)
