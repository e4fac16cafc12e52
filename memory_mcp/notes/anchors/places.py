"""From code to the notes on it, also where that code has moved since they were written."""

from collections.abc import Callable, Iterable
from sqlite3 import Connection
from typing import NamedTuple

from memory_mcp.codebase.graph.model import split_id
from memory_mcp.codebase.snapshot import Snapshot
from memory_mcp.notes import store
from memory_mcp.notes.anchors import sources, versions
from memory_mcp.notes.anchors.judging import judge
from memory_mcp.notes.anchors.sources import short_name
from memory_mcp.notes.visibility import VISIBLE, View

# Up to this many vacant places are all followed. Past it, only those with a sign of leading here.
_FOLLOWED_BLINDLY = 16

_ALL_PLACES = """
    SELECT place, content FROM anchors
    WHERE +note IN (SELECT number FROM notes WHERE repository = :repository)
"""
_CHANGED_PLACES = """
    SELECT place, content FROM note_changes AS change CROSS JOIN notes AS n ON n.number = change.note
    CROSS JOIN anchors ON anchors.note = n.number WHERE change.number > :since AND repository = :repository
"""


class Tie(NamedTuple):
    note: int
    # Where the anchor's code is now.
    entity: str


class Places:
    """Every place that one repository's notes are anchored at: this process's copy, which follows the log.

    It may hold places that no note has any more. Use it inside a transaction, whose lock keeps threads out.
    """

    def __init__(self, repository: str) -> None:
        self._repository = repository
        self._watermark = 0
        # For each file, its anchored places and the contents that they were accepted in.
        self._files: dict[str, dict[str, set[str]]] = {}
        # For each file, a content that was looked at and the places that it lacks.
        self._lacking: dict[str, tuple[bytes | None, list[str]]] = {}
        # The same for all of the last snapshot's files, since a walk asks again at every node.
        self._vacant: tuple[dict[str, bytes], list[str]] | None = None

    def files(self, db: Connection) -> Iterable[str]:
        """Catch up, and return the files that have anchors."""
        if (watermark := store.watermark(db)) != self._watermark:
            query = _CHANGED_PLACES if self._watermark else _ALL_PLACES
            rows = db.execute(query, {"repository": self._repository, "since": self._watermark})
            for place, content in rows:
                path = split_id(place)[0]
                self._files.setdefault(path, {}).setdefault(place, set()).add(content)
                self._lacking.pop(path, None)
                self._vacant = None
            self._watermark = watermark
        return self._files.keys()

    def ties(
        self,
        db: Connection,
        view: View,
        snapshot: Snapshot | None,
        files: set[str],
        wanted: Callable[[str], bool],
    ) -> list[Tie]:
        """Return the visible notes on wanted entities of these files, the most trusted and newest first."""
        if not self.files(db):
            return []
        here = {place for path in files for place in self._files.get(path, ()) if wanted(place)}
        moved = self._leading_to(snapshot, files) if snapshot else []
        if not here and not moved:
            return []
        rows = db.execute(
            f"""
            SELECT DISTINCT note, entity, place FROM anchors CROSS JOIN notes AS n ON n.number = note
            WHERE place IN {store.among("places")} AND {VISIBLE}
            ORDER BY pinned DESC, verdict IS 'doubted', verdict IS NULL, created DESC
            """,
            {**view._asdict(), "places": store.to_json([*here, *moved])},
        ).fetchall()
        vacant = set(moved)
        held = versions.of_notes(db, {note for note, _, place in rows if place in vacant})
        ties = []
        for note, entity, place in rows:
            if place in vacant:
                (now,) = judge(db, snapshot, {entity: held[note][entity]})
                ties += [Tie(note, now.id)] * (split_id(now.id)[0] in files and wanted(now.id))
            ties += [Tie(note, place)] * (place in here)
        return list(dict.fromkeys(ties))

    def touched(self, db: Connection, snapshot: Snapshot) -> list[str]:
        """Return the places in files that are not as they were for some note."""
        return [
            place
            for path in self.files(db)
            for content in [sources.digest(snapshot, path)]
            for place, contents in self._files[path].items()
            if contents != {content}
        ]

    def _leading_to(self, snapshot: Snapshot, files: set[str]) -> list[str]:
        """Return the places that are vacant in a snapshot, and whose code may now be in these files."""
        if self._vacant is None or self._vacant[0] is not snapshot.files:
            self._vacant = (
                snapshot.files,
                [p for path in self._files for p in self._lacked_by(snapshot, path)],
            )
        vacant = self._vacant[1]
        if len(vacant) <= _FOLLOWED_BLINDLY:
            return vacant
        present = files & snapshot.files.keys()
        names = {name.rpartition(".")[2] for path in present for name in sources.definitions(snapshot, path)}
        names |= {short_name(path) for path in present}

        def is_likely(place: str) -> bool:
            path = split_id(place)[0]
            if path in files or short_name(place) in names:
                return True
            # A file's other anchors, and its content, tell of a file that has a new name too.
            return path not in snapshot.files and (
                any(short_name(other) in names for other in self._files[path])
                or not contents.isdisjoint(self._files[path][place])
            )

        contents = {sources.digest(snapshot, path) for path in present}
        return list(filter(is_likely, vacant))

    def _lacked_by(self, snapshot: Snapshot, path: str) -> list[str]:
        key = snapshot.files.get(path)
        known = self._lacking.get(path)
        if not known or known[0] != key:
            content, places = sources.digest(snapshot, path), self._files[path].items()
            lacked = [
                p
                for p, contents in places
                if not (content and content in contents) and not sources.exists(snapshot, p)
            ]
            known = self._lacking[path] = (key, lacked)
        return known[1]
