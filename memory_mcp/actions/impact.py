"""What a change touches."""

from memory_mcp.actions.code_notes import notes_on
from memory_mcp.actions.graph import (
    MAX_ENTITY_CHARACTERS,
    MAX_HOPS,
    MAX_NODES,
    index_warnings,
    node_reply,
    open_graph,
)
from memory_mcp.actions.home import Home
from memory_mcp.actions.replies import Reply, fit, present, reply, require_range, require_text
from memory_mcp.codebase.graph import CodeGraph
from memory_mcp.codebase.graph.impact.changes import Change, changes_in, versions_of
from memory_mcp.codebase.graph.impact.spread import Reached, spread
from memory_mcp.codebase.graph.model import split_id, symbol_id
from memory_mcp.codebase.roles import Role, role_of
from memory_mcp.errors import RefusalError
from memory_mcp.scopes.changes import changed_files, read_blobs
from memory_mcp.scopes.model import Scope

# Nearer dependents are shown first, so those far past the limit would only lengthen the wait.
_LEAST_FOLLOWED = 120


def get_impact(
    home: Home,
    repo: str,
    entity: str | None = None,
    branch: str | None = None,
    hops: int = 3,
    limit: int = 30,
) -> Reply:
    if entity is not None:
        require_text("entity", entity, MAX_ENTITY_CHARACTERS)
    require_range("hops", hops, 1, MAX_HOPS)
    require_range("limit", limit, 1, MAX_NODES)
    deadline = home.deadline()
    scope, graph = open_graph(home, repo, branch)
    changes = _changes_against_main(home, scope, graph) if entity is None else _all_of(graph, entity)
    found = spread(graph, changes, hops, max(_LEAST_FOLLOWED, 4 * limit), deadline)
    # Asked about a file or a class, the asker knows what is in it.
    changed = changes if entity is None else changes[:1]
    unresolved = graph.unresolved(changes[0].id) if entity else []
    warnings = index_warnings(graph)
    if found.stopped_after is not None:
        warnings.append(
            f"The change reaches far: the lists are complete only to distance {found.stopped_after}. "
            "A higher `limit` follows more."
        )
    ids = [*(change.id for change in changes), *(item.id for item in found.affected[:limit])]
    notes: dict[str, Reply] = {}
    for about, theirs in notes_on(home, scope, graph.snapshot, ids).items():
        notes |= {note["id"]: note | {"about": about} for note in theirs if note["id"] not in notes}
    lists = {
        "changed": [_change_reply(graph, change) for change in changed[:limit]],
        "affected": [_reached_reply(graph, item) for item in found.affected[:limit]],
        "tests": [_reached_reply(graph, item) for item in found.tests[:limit]],
        "notes": list(notes.values())[:limit],
    }
    totals = {"changed": len(changed), "affected": len(found.affected), "tests": len(found.tests)}
    totals["notes"] = len(notes)

    def showing(count: int) -> Reply:
        cut = {name: total for name, total in totals.items() if total > count}
        return reply(
            scope,
            **{name: items[:count] for name, items in lists.items()},
            unresolved=len(unresolved) if entity and split_id(changes[0].id)[1] else None,
            totals=cut or None,
            truncated=sum(totals.values()) if cut else None,
            partial=graph.snapshot.partial or None,
            warnings=warnings,
        )

    # The reply gives its own totals, since it has several lists.
    return fit(showing, limit, total=0)


def _all_of(graph: CodeGraph, entity: str) -> list[Change]:
    """Return a file or a symbol, and the symbols in it."""
    node = graph.entities.find(entity)
    path, name = split_id(node.id)
    inner = (s for s in graph.snapshot.symbols(path) if not name or s.name.startswith(f"{name}."))
    return [Change(node.id, node.kind), *(Change(symbol_id(path, s.name), s.kind) for s in inner)]


def _changes_against_main(home: Home, scope: Scope, graph: CodeGraph) -> list[Change]:
    snapshot = graph.snapshot
    if not scope.checkout or not scope.checkout.git_dir:
        raise RefusalError(
            "This folder has no git history to compare with. Pass a file or symbol as `entity`."
        )
    # A new file that the index leaves out, such as one in node_modules, is no change to the code.
    files = {path: blob for path, blob in changed_files(scope).items() if blob or path in snapshot.files}
    contents = read_blobs(
        snapshot.root, (b for path, b in files.items() if b and path not in snapshot.skipped)
    )
    earlier = {path: contents[blob] for path, blob in files.items() if blob in contents}
    old = versions_of(snapshot, home.codebases.pool, earlier)
    changes = [
        c for path in sorted(files) for c in changes_in(snapshot, path, not files[path], old.get(path))
    ]
    return sorted(changes, key=lambda c: (role_of(split_id(c.id)[0]) is not Role.SOURCE, c.how == "added"))


def _change_reply(graph: CodeGraph, change: Change) -> Reply:
    node = graph.node(change.id)
    return (node_reply(node) if node else {"id": change.id, "kind": change.kind}) | present(change=change.how)


def _reached_reply(graph: CodeGraph, item: Reached) -> Reply:
    node, edge = graph.node(item.id), item.edge
    shown = present(id=item.id, kind=node.kind if node else None, distance=item.distance)
    return shown | (
        present(type=edge.type, via=edge.target, evidence=edge.evidence, line=edge.line) if edge else {}
    )
