"""Sending notes to the graph server."""

from sqlite3 import Connection
from typing import Any

from memory_mcp.notes.model import SUPERSEDES, Note, branch_of
from memory_mcp.notes.store import among, to_json
from memory_mcp.scopes import registry
from memory_mcp.services.graph.bolt import Bolt, Step, uid
from memory_mcp.services.graph.statements import (
    Arc,
    add_anchors,
    add_edges,
    delete_all,
    delete_nodes,
    put_nodes,
)
from memory_mcp.services.note_log import Changes
from memory_mcp.services.replica import Source

IN_SCOPE = "IN_SCOPE"

# A link or a supersession points at a lineage, and so at each of its notes.
_EDGES = f"""
    SELECT a.id, b.id, type, strength FROM (
        SELECT note, lineage, type, strength FROM note_links WHERE {{which}}
        UNION ALL SELECT note, lineage, '{SUPERSEDES}', NULL FROM supersessions WHERE {{which}}
    ) AS e CROSS JOIN notes AS a ON a.number = e.note CROSS JOIN notes AS b ON b.lineage = e.lineage
    WHERE a.repository = b.repository AND a.number != b.number
    AND (a.number IN {among("numbers")} OR b.number IN {among("numbers")})
""".format(which=f"note IN {among('numbers')} OR lineage IN {among('lineages')}")
_DROP_EMPTY_SCOPES = (
    f"MATCH (s:Scope {{home: $home}}) WHERE NOT exists((s)<-[:{IN_SCOPE}]-()) DETACH DELETE s"
)


class NoteNodes:
    def __init__(self, source: Source, bolt: Bolt) -> None:
        self._source, self._bolt = source, bolt

    @property
    def uid(self) -> str:
        """The node that keeps the watermark, and holds the notes."""
        return uid(self._source.home_id, "notes")

    def position(self) -> object:
        return self._source.log.latest()

    def is_current(self) -> bool:
        latest = self._source.log.latest()
        return self.place(self._mark()) >= latest

    def place(self, mark: str | None) -> int:
        return self._source.log.place(mark, self._source.log.latest())

    def send(self) -> None:
        home, mark = self._source.home_id, self._mark()
        if mark is None:
            self._bolt.create_indexes()
        if not (place := self.place(mark)) and mark != "":
            self._bolt.write([self._set_mark("")])
            delete_all(self._bolt, holder=self.uid)
        for changes in self._source.log.after(place):
            self._source.pace.give_way()
            with self._source.log.database.read() as db:
                steps = self._steps(db, changes)
            self._bolt.write([*steps, (_DROP_EMPTY_SCOPES, {"home": home}), self._set_mark(changes.mark)])

    def _mark(self) -> str | None:
        rows = self._bolt.read("MATCH (n:Memory {uid: $uid}) RETURN n.mark", uid=self.uid)
        return rows[0][0] if rows else None

    def _set_mark(self, mark: str) -> Step:
        return put_nodes("Watermark", [{"uid": self.uid, "home": self._source.home_id, "mark": mark}])

    def _steps(self, db: Connection, changes: Changes) -> list[Step]:
        """Replace each note with all its edges. An edge to a note that comes later is made in its turn."""
        home = self._source.home_id
        repositories = {repository.id: repository for repository in registry.repositories(db)}
        notes, scopes = [], {}
        arcs: list[Arc] = []
        for note in changes.notes:
            if repository := repositories.get(note.repository):
                place = {"repo": repository.name, "branch": branch_of(note.scope, repository)}
                place |= {"home": home, "holder": self.uid}
                scope = uid(home, note.repository, note.scope)
                scopes[scope] = {"uid": scope, **place}
                notes.append({"uid": uid(home, note.id), **place, **_properties(note)})
                arcs.append((uid(home, note.id), scope, {"type": IN_SCOPE}))
        which = {
            "numbers": to_json([note.number for note in changes.notes]),
            "lineages": to_json([note.lineage for note in changes.notes]),
        }
        for source, target, kind, strength in db.execute(_EDGES, which):
            arcs.append((uid(home, source), uid(home, target), {"type": kind, "strength": strength}))
        anchors = anchor_pairs(db, home, f"note IN {among('numbers')}", numbers=which["numbers"])
        return [
            delete_nodes("uid", [uid(home, note_id) for note_id in changes.ids.values()]),
            put_nodes("Scope", list(scopes.values())),
            put_nodes("Note", notes),
            *add_edges(arcs),
            add_anchors(anchors),
        ]


def anchor_pairs(db: Connection, home: str, where: str, **parameters: str) -> list[list[str]]:
    """Return what `add_anchors` takes."""
    rows = db.execute(
        f"SELECT DISTINCT id, repository, place FROM anchors JOIN notes ON notes.number = note WHERE {where}",
        parameters,
    )
    return [[uid(home, note), uid(home, repository, place)] for note, repository, place in rows]


def _properties(note: Note) -> dict[str, Any]:
    shown = ("id", "text", "kind", "key", "tags", "source", "created", "trust")
    return {name: getattr(note, name) for name in shown} | {"superseded": bool(note.replaced_by)}
