"""Walking the graph on the server, while it holds what the caller would see."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import wait
from functools import partial
from typing import Any, TypeVar

from memory_mcp.backends.calling import in_background
from memory_mcp.codebase.graph import CodeGraph
from memory_mcp.codebase.graph.model import EdgeSource
from memory_mcp.notes.store import among, to_json
from memory_mcp.notes.visibility import VISIBLE, View
from memory_mcp.services.graph.bolt import Bolt, Rows
from memory_mcp.services.graph.code import CodeNodes, checkout_uid, mark_of
from memory_mcp.services.graph.notes import NoteNodes
from memory_mcp.services.graph.sources import RemoteCode, RemoteNotes
from memory_mcp.services.graph.statements import delete_all
from memory_mcp.services.replica import Replica, Source
from memory_mcp.settings import Service

T = TypeVar("T")

# A walk just after a write waits this long for the note to be sent.
NOTE_WAIT_SECONDS = 0.3
_LABELS = ("File", "Symbol", "Note", "Scope")


class _UnansweredError(Exception):
    """The call has been told why."""


class GraphServer(Replica):
    def __init__(self, source: Source, service: Service) -> None:
        self._source, self.bolt = source, Bolt(service)
        self._note_nodes = NoteNodes(source, self.bolt)
        code = CodeNodes(source, self.bolt, lambda: self.notes.turn())
        super().__init__(f"The graph server at {service.url}", "graph", source, self._note_nodes, code)

    def walk(self, view: View, sources: Sequence[EdgeSource], run: Callable[[Sequence[EdgeSource]], T]) -> T:
        home, latest = self._source.home_id, self._source.log.latest()
        remote: list[EdgeSource] = []
        # Each checkout's watermark, as it must be.
        marks = {}
        for source in sources:
            if isinstance(source, CodeGraph):
                checkout = checkout_uid(home, view.repository, source.snapshot)
                marks[checkout] = source.snapshot.derived(mark_of)
                remote.append(RemoteCode(source, self._read, checkout))
            else:
                remote.append(RemoteNotes(source, self._read, home, partial(self._visible, view)))
        try:
            self._ask(partial(self._require, latest, marks, NOTE_WAIT_SECONDS))
            found = run(remote)
            # Another process may have begun to send something else meanwhile.
            self._ask(partial(self._require, latest, marks, 0))
        except _UnansweredError:
            return run(sources)
        return found

    def counts(self) -> dict[str, int]:
        def count(pattern: str) -> int:
            return int(self.bolt.read(f"MATCH {pattern} RETURN count(*)", home=self._source.home_id)[0][0])

        nodes = {label: count(f"(:{label} {{home: $home}})") for label in _LABELS}
        return nodes | {"edges": count("(:Memory {home: $home})-->()")}

    def close(self) -> None:
        self.bolt.close()

    def _empty(self) -> None:
        home = self._source.home_id
        # First the watermarks and digests, so that nothing trusts what is left if this stops.
        for label, name in ("Watermark", "mark"), ("Checkout", "mark"), ("File", "digest"):
            self.bolt.write([(f"MATCH (n:{label} {{home: $home}}) REMOVE n.{name}", {"home": home})])
        delete_all(self.bolt, home=home)

    def _require(self, latest: int, marks: dict[str, str], patience: float) -> bool:
        if not self.bolt.is_loaded:
            raise self.notes.behind()
        notes = self._note_nodes.uid
        statement = "UNWIND $uids AS x MATCH (n:Memory {uid: x}) RETURN x, n.mark"
        held = dict(self.bolt.read(statement, uids=[notes, *marks]))
        if any(held.get(checkout) != mark for checkout, mark in marks.items()):
            raise self.code.behind()
        if self._note_nodes.place(held.get(notes)) >= latest:
            return True
        if not patience:
            raise self.notes.behind()
        wait([in_background(self.notes.catch_up)], patience)
        return self._require(latest, marks, 0)

    def _read(self, statement: str, **parameters: Any) -> Rows:
        return self._ask(partial(self.bolt.read, statement, **parameters))

    def _ask(self, read: Callable[[], T]) -> T:
        if (answer := self.notes.ask(read)) is None:
            raise _UnansweredError
        return answer

    def _visible(self, view: View, ids: Iterable[str]) -> set[str]:
        with self._source.log.database.read() as db:
            query = f"SELECT n.id FROM notes AS n WHERE n.id IN {among('ids')} AND {VISIBLE}"
            return {
                note_id for (note_id,) in db.execute(query, {**view._asdict(), "ids": to_json(list(ids))})
            }
