"""Sending each checkout's files, symbols and edges to the graph server.

An edit can change the edges of any file, so all are worked out again, and only files that differ are sent.
"""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from importlib.metadata import version
from typing import Any, NamedTuple

import msgspec

from memory_mcp.codebase.graph import graph_of
from memory_mcp.codebase.graph.model import CODE_EDGE_TYPES, Edge, Node, split_id
from memory_mcp.codebase.index.checkout import CheckoutIndex
from memory_mcp.codebase.snapshot import Snapshot
from memory_mcp.scopes import registry
from memory_mcp.services.graph.bolt import Bolt, Step, uid
from memory_mcp.services.graph.notes import anchor_pairs
from memory_mcp.services.graph.statements import add_anchors, add_edges, delete_all, delete_nodes, put_nodes
from memory_mcp.services.replica import Source

# About this many nodes and edges go in one transaction.
BATCH_ROWS = 5000
_RELEASE = version("memory-mcp")

_DROP_EDGES = "UNWIND $files AS file MATCH (n:Memory {holder: file})-[e]->() DELETE e"
_DROP_FILES_EDGES = "UNWIND $files AS file MATCH (n:Memory {uid: file})-[e]->() DELETE e"
_DROP_SYMBOLS = (
    "UNWIND $files AS file MATCH (n:Memory {holder: file.uid}) WHERE NOT n.id IN file.ids DETACH DELETE n"
)
_SET_DIGESTS = "UNWIND $files AS file MATCH (n:Memory {uid: file.uid}) SET n.digest = file.digest"


class _File(NamedTuple):
    path: str
    digest: str
    # The file's own comes first.
    nodes: list[Node]
    edges: list[Edge]


class _OutdatedError(Exception):
    """The working tree has changed again."""


def mark_of(snapshot: Snapshot, _earlier: str | None) -> str:
    """Return a checkout's watermark, which stands for everything that its graph follows from."""
    return _digest([_RELEASE, snapshot.files])


def checkout_uid(home: str, repository: str, snapshot: Snapshot) -> str:
    return uid(home, repository, "checkout", str(snapshot.root))


class CodeNodes:
    def __init__(
        self, source: Source, bolt: Bolt, notes_turn: Callable[[], AbstractContextManager[None]]
    ) -> None:
        self._source, self._bolt, self._notes_turn = source, bolt, notes_turn

    def _holder(self) -> str:
        return uid(self._source.home_id, "checkouts")

    def position(self) -> object:
        return [snapshot.derived(mark_of) for _, snapshot in self._checkouts()]

    def is_current(self) -> bool:
        return not self._behind(self._held())

    def send(self) -> None:
        held = self._held()
        for checkout, (root, _) in held.items():
            if not os.path.isdir(root):
                self._drop(checkout)
        for index in self._behind(held):
            # Another process may have seen a later state of the tree, and sent it.
            snapshot = index.update(None).snapshot
            checkout = self._uid(index, snapshot)
            if not snapshot.partial and held.get(checkout, ("", None))[1] != snapshot.derived(mark_of):
                try:
                    self._send(index, snapshot, checkout)
                except _OutdatedError:
                    continue

    def _checkouts(self) -> list[tuple[CheckoutIndex, Snapshot]]:
        latest = [(index, index.latest) for index in self._source.codebases.opened()]
        return sorted(((i, s) for i, s in latest if s and not s.partial), key=lambda pair: pair[1].root)

    def _uid(self, index: CheckoutIndex, snapshot: Snapshot) -> str:
        return checkout_uid(self._source.home_id, index.repository.folder.name, snapshot)

    def _held(self) -> dict[str, tuple[str, str | None]]:
        statement = "MATCH (n:Memory {holder: $holder}) RETURN n.uid, n.root, n.mark"
        return {key: (root, mark) for key, root, mark in self._bolt.read(statement, holder=self._holder())}

    def _behind(self, held: dict[str, tuple[str, str | None]]) -> list[CheckoutIndex]:
        return [
            index
            for index, snapshot in self._checkouts()
            if held.get(self._uid(index, snapshot), ("", None))[1] != snapshot.derived(mark_of)
            and snapshot.root.is_dir()
        ]

    def _digests(self, checkout: str) -> dict[str, str | None]:
        statement = "MATCH (n:Memory {holder: $holder}) RETURN n.id, n.digest"
        return dict(self._bolt.read(statement, holder=checkout))

    def _drop(self, checkout: str) -> None:
        self._bolt.write([("MATCH (n:Memory {uid: $uid}) REMOVE n.mark", {"uid": checkout})])
        for path in self._digests(checkout):
            delete_all(self._bolt, holder=uid(checkout, path))
        delete_all(self._bolt, holder=checkout)
        delete_all(self._bolt, uid=checkout)

    def _send(self, index: CheckoutIndex, snapshot: Snapshot, checkout: str) -> None:
        home, repository = self._source.home_id, index.repository.folder.name
        held = self._digests(checkout)
        changed = [file for file in self._files(index, snapshot) if file.digest != held.get(file.path)]
        with self._source.log.database.read() as db:
            name = next((known.name for known in registry.repositories(db) if known.id == repository), None)
        place = {"home": home, "repo": name, "root": str(snapshot.root)}
        unmarked = {"uid": checkout, "holder": self._holder(), **place}
        if not held:
            with self._notes_turn():
                self._bolt.create_indexes()
        self._bolt.write([put_nodes("Checkout", [unmarked])])
        # A file has no digest from the first pass to the last, so one that is left half sent is sent again.
        # Nothing is deleted before the last, when no file that keeps its digest has an edge to it.
        writer = _Writer(checkout, place, lambda entity: uid(home, repository, entity))
        for stage, steps in (("nodes", writer.nodes), ("edges", writer.edges), (None, writer.ends)):
            for done, batch in _batches(changed):
                self._source.pace.give_way()
                self._bolt.write(steps(batch))
                if stage:
                    self._source.progress(f"Sending {stage}", done, len(changed))
        gone = [uid(checkout, path) for path in held if path not in snapshot.files]
        for start in range(0, len(gone), 100):
            self._bolt.write([delete_nodes(key, gone[start : start + 100]) for key in ("holder", "uid")])
        marked = put_nodes("Checkout", [unmarked | {"mark": snapshot.derived(mark_of)}])
        # A note that is sent meanwhile would miss the new nodes, and be missed here.
        with self._notes_turn():
            with self._source.log.database.read() as db:
                anchors = anchor_pairs(db, home, "repository = :repository", repository=repository)
            self._bolt.write([add_anchors(anchors), marked])

    def _files(self, index: CheckoutIndex, snapshot: Snapshot) -> Iterator[_File]:
        graph = graph_of(snapshot)
        for done, path in enumerate(snapshot.paths, 1):
            self._source.pace.give_way()
            if index.latest is not snapshot:
                raise _OutdatedError
            nodes, edges = graph.file_graph(path, CODE_EDGE_TYPES)
            yield _File(path, _digest([nodes, edges]), nodes, edges)
            self._source.progress("Linking", done, len(snapshot.paths))


class _Writer(NamedTuple):
    checkout: str
    place: dict[str, Any]
    ref: Callable[[str], str]

    def nodes(self, files: list[_File]) -> list[Step]:
        uids = {"files": [uid(self.checkout, file.path) for file in files]}
        symbols = [
            self._row(node, uid(self.checkout, file.path))
            | {"file": file.path, "name": split_id(node.id)[1], "kind": node.kind, **node.details}
            for file in files
            for node in file.nodes[1:]
        ]
        return [
            (_DROP_EDGES, uids),
            (_DROP_FILES_EDGES, uids),
            put_nodes("File", [self._row(file.nodes[0], self.checkout) for file in files]),
            put_nodes("Symbol", symbols),
        ]

    def edges(self, files: list[_File]) -> list[Step]:
        return add_edges(
            (
                uid(self.checkout, edge.source),
                uid(self.checkout, edge.target),
                {"type": edge.type, "evidence": edge.evidence, "line": edge.line},
            )
            for file in files
            for edge in file.edges
        )

    def ends(self, files: list[_File]) -> list[Step]:
        rows = [
            {"uid": uid(self.checkout, file.path), "digest": file.digest, "ids": [n.id for n in file.nodes]}
            for file in files
        ]
        return [(_DROP_SYMBOLS, {"files": rows}), (_SET_DIGESTS, {"files": rows})]

    def _row(self, node: Node, holder: str) -> dict[str, Any]:
        keys = {"uid": uid(self.checkout, node.id), "holder": holder, "ref": self.ref(node.id)}
        return {"id": node.id, **keys, **self.place}


def _batches(files: list[_File]) -> Iterator[tuple[int, list[_File]]]:
    """Yield the files in batches, each with how many there have been."""
    start = rows = 0
    for end, file in enumerate(files, 1):
        rows += len(file.nodes) + len(file.edges)
        if rows >= BATCH_ROWS or end == len(files):
            yield end, files[start:end]
            start, rows = end, 0


def _digest(value: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(value)).hexdigest()[:24]
