"""Where an event happened, found without the parts of the server that are slow to import."""

from pathlib import Path
from sqlite3 import Connection

from memory_mcp.database.notes import NotesDatabase
from memory_mcp.scopes.model import Scope
from memory_mcp.scopes.repositories import Repositories
from memory_mcp.settings import Settings


def locate(home: Path, folder: str) -> tuple[NotesDatabase, Scope]:
    database = NotesDatabase(home, daily_backup=False)
    repositories = Repositories(Settings(home=home), database, _move_notes)
    return database, repositories.resolve(str(Path(folder).absolute()))


def _move_notes(db: Connection, source: tuple[str, str | None], target: tuple[str, str | None]) -> None:
    # Needed only just after a branch was renamed.
    from memory_mcp.notes.moves import move_notes

    move_notes(db, source, target)
