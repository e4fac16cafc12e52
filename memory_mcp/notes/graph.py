"""Notes as a source of nodes and edges, narrowed to what one branch sees."""

from collections.abc import Iterator

from memory_mcp.codebase.graph.model import Direction, Edge, Node
from memory_mcp.notes import links, store, succession
from memory_mcp.notes.model import SUPERSEDES, Note, branch_of, shortened
from memory_mcp.notes.notebook import Notebook
from memory_mcp.notes.visibility import IN_VIEW, View
from memory_mcp.scopes.model import Scope


class NoteGraph:
    """An `EdgeSource` for one call."""

    def __init__(self, notebook: Notebook, scope: Scope, include_main: bool = True) -> None:
        self._notebook = notebook
        self._scope = scope
        self._view = View.of(scope, include_main)

    def find(self, entity: str) -> Node | None:
        """Return the note that an id or a key stands for."""
        with self._notebook.database.read() as db:
            note = store.named(db, self._view, entity)
        return self.node(note.id if note else entity)

    def node(self, node_id: str) -> Node | None:
        note, is_visible = self._note(node_id)
        if not note:
            return None
        branch = branch_of(note.scope, self._scope.repository)
        details = {"text": shortened(note.text), "branch": branch, "key": note.key}
        details |= {} if is_visible else {"state": "superseded"}
        return Node(note.id, "note", {name: value for name, value in details.items() if value})

    def edges(self, node_id: str, direction: Direction, types: frozenset[str] | None) -> list[Edge]:
        wanted = types and {name.upper() for name in types}
        return [
            edge
            for edge in self._all_edges(node_id)
            if (not wanted or edge.type.upper() in wanted)
            and (direction == "both" or (direction == "out") == (edge.source == node_id))
        ]

    def _all_edges(self, node_id: str) -> Iterator[Edge]:
        note, is_visible = self._note(node_id)
        if not note:
            return
        with self._notebook.database.read() as db:
            steps = links.steps_from(db, self._view, [note.number]) if is_visible else []
            older = {old.lineage: old.id for old in succession.superseded(db, note, self._view)}
            newer = None if is_visible else succession.successor(db, self._view, note)
        for step in steps:
            ends = (note.id, step.end_id) if step.outward else (step.end_id, note.id)
            yield Edge(*ends, step.type, strength=step.strength)
        yield from (Edge(note.id, old, SUPERSEDES) for old in older.values())
        if newer and self._note(newer)[0]:
            yield Edge(newer, note.id, SUPERSEDES)

    def _note(self, node_id: str) -> tuple[Note | None, bool]:
        """Return a note that the branch sees or has in its history, and whether it sees it."""
        if not store.is_id(node_id):
            return None, False
        with self._notebook.database.read() as db:
            if found := store.visible(db, self._view, "n.id = :id", id=node_id):
                return found[0], True
            where = f"n.id = :id AND {IN_VIEW} AND n.trashed IS NULL AND NOT n.suspect"
            found = store.select(db, where, id=node_id, **self._view._asdict())
            return next((old for old in found if succession.successor(db, self._view, old)), None), False
