"""Notes as a source of nodes and edges, narrowed to what one branch sees."""

from collections.abc import Iterator
from functools import cached_property

from memory_mcp.codebase.graph.model import Direction, Edge, Node, split_id
from memory_mcp.codebase.snapshot import Snapshot
from memory_mcp.notes import links, store, succession
from memory_mcp.notes.anchors.judging import Judged, worst
from memory_mcp.notes.anchors.sources import exists
from memory_mcp.notes.model import ABOUT, SUPERSEDES, Note, branch_of, shortened
from memory_mcp.notes.notebook import Notebook
from memory_mcp.notes.visibility import IN_VIEW, View
from memory_mcp.scopes.model import Scope


class NoteGraph:
    """An `EdgeSource` for one call."""

    def __init__(self, notebook: Notebook, scope: Scope, include_main: bool = True) -> None:
        self._notebook = notebook
        self._scope = scope
        self._view = View.of(scope, include_main)

    @cached_property
    def _code(self) -> Snapshot | None:
        snapshot = self._notebook.anchoring.code(self._scope, None)
        self._notebook.anchoring.catch_up(self._view, snapshot)
        return snapshot

    @cached_property
    def has_anchors(self) -> bool:
        """Whether a walk from a note may come to code."""
        return self._notebook.anchoring.has_any(self._scope)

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
        details["state"] = worst(self._anchors(note)) if is_visible else "superseded"
        return Node(note.id, "note", {name: value for name, value in details.items() if value})

    def edges(self, node_id: str, direction: Direction, types: frozenset[str] | None) -> list[Edge]:
        wanted = types and {name.upper() for name in types}
        if not store.is_id(node_id) and (direction == "out" or (wanted and ABOUT not in wanted)):
            return []
        return [
            edge
            for edge in self._all_edges(node_id)
            if (not wanted or edge.type.upper() in wanted)
            and (direction == "both" or (direction == "out") == (edge.source == node_id))
        ]

    def _all_edges(self, node_id: str) -> Iterator[Edge]:
        note, is_visible = self._note(node_id)
        if not note:
            yield from self._notes_about(node_id)
            return
        for anchor in self._anchors(note) if is_visible else ():
            if anchor.state and self._code and exists(self._code, anchor.id):
                yield Edge(note.id, anchor.id, ABOUT)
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

    def _anchors(self, note: Note) -> list[Judged]:
        return self._notebook.anchoring.judged(self._scope, None, [note]).get(note.number, [])

    def _notes_about(self, entity: str) -> list[Edge]:
        if store.is_id(entity) or not self.has_anchors:
            return []
        ties = self._notebook.anchoring.ties(self._view, self._code, [split_id(entity)[0]], entity.__eq__)
        with self._notebook.database.read() as db:
            notes = store.by_numbers(db, (tie.note for tie in ties)) if ties else []
        return [Edge(note.id, entity, ABOUT) for note in notes]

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
