"""The log of changes to notes, as a service follows it."""

from collections.abc import Iterator
from sqlite3 import Connection
from typing import NamedTuple

from memory_mcp.database.notes import NotesDatabase
from memory_mcp.notes import store
from memory_mcp.notes.model import Note

BATCH_NOTES = 256


class Changes(NamedTuple):
    # The id of each note that changed or was deleted, by its number.
    ids: dict[int, str]
    # Those of them that a branch may be shown, if only as history.
    notes: list[Note]
    # What a service that has taken these keeps as its watermark.
    mark: str


class NoteLog:
    def __init__(self, database: NotesDatabase) -> None:
        self.database = database

    def latest(self) -> int:
        with self.database.read() as db:
            return store.watermark(db)

    def place(self, mark: str | None, latest: int) -> int:
        """Return how far a service has come. It starts again at 0 if the notes are now a backup's."""
        file, _, number = (mark or "").partition(":")
        return int(number) if file == self._file() and number.isdecimal() and int(number) <= latest else 0

    def after(self, place: int) -> Iterator[Changes]:
        while True:
            with self.database.read() as db:
                query = "SELECT number, note, id FROM note_changes WHERE number > ? ORDER BY number LIMIT ?"
                if not (rows := db.execute(query, (place, BATCH_NOTES)).fetchall()):
                    return
                ids, place = {note: note_id for _, note, note_id in rows}, rows[-1]["number"]
                notes = [note for note in store.by_numbers(db, ids) if not note.trashed and not note.suspect]
            yield Changes(ids, notes, f"{self._file()}:{place}")

    def _file(self) -> str:
        return str(self.database.path.stat().st_ino)


def changed_since(db: Connection, place: int) -> list[int]:
    return [note for (note,) in db.execute("SELECT note FROM note_changes WHERE number > ?", (place,))]
