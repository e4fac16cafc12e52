"""Notes as rows. Each function works inside its caller's transaction."""

import re
import secrets
import time
from collections.abc import Iterable
from sqlite3 import Connection
from typing import Any

import msgspec

from memory_mcp.notes.model import Event, Note
from memory_mcp.notes.visibility import IN_VIEW, VISIBLE, View, kept
from memory_mcp.words import terms

_FIELDS = Note.__struct_fields__
_COLUMNS = ", ".join(f"n.{name}" for name in _FIELDS)
_JSON_FIELDS = ("tags", "metadata")


def among(parameter: str) -> str:
    """Return SQL for the members of a named parameter that was made by `to_json`."""
    return f"(SELECT value FROM json_each(:{parameter}))"


def to_json(value: Any) -> str:
    return msgspec.json.encode(value).decode()


def new_id() -> str:
    return f"n_{secrets.token_hex(6)}"


def is_id(text: str) -> bool:
    return re.fullmatch("n_[0-9a-f]{12}", text) is not None


def select(db: Connection, where: str, **parameters: Any) -> list[Note]:
    """Return notes whoever may see them. To show notes, use `visible`."""
    notes = []
    for row in db.execute(f"SELECT {_COLUMNS} FROM notes AS n WHERE {where}", parameters):
        values = dict(zip(_FIELDS, row, strict=True))
        values.update((name, msgspec.json.decode(values[name])) for name in _JSON_FIELDS)
        notes.append(msgspec.convert(values, Note, strict=False))
    return notes


def visible(db: Connection, view: View, where: str, **parameters: Any) -> list[Note]:
    """Return the notes that a view sees. `where` may end in ORDER BY and LIMIT."""
    return select(db, f"{VISIBLE} AND {where}", **view._asdict(), **parameters)


def by_id(db: Connection, note_id: str) -> Note | None:
    return next(iter(select(db, "id = :id", id=note_id)), None)


def by_numbers(db: Connection, numbers: Iterable[int]) -> list[Note]:
    """Return the notes in the order of their numbers as given."""
    numbers = list(numbers)
    found = {n.number: n for n in select(db, f"number IN {among('numbers')}", numbers=to_json(numbers))}
    return [found[number] for number in numbers if number in found]


def named(db: Connection, view: View, name: str) -> Note | None:
    """Return the visible note that an id or a key stands for. Any id of a lineage stands for all of it."""
    found = visible(db, view, "n.lineage = (SELECT lineage FROM notes WHERE id = :name)", name=name)
    found = found or visible(
        db, view, "n.key = :name ORDER BY n.scope = :scope DESC, created DESC", name=name
    )
    return next(iter(found), None)


def with_text(
    db: Connection, repository: str, scope: str, text: str, even_retired: bool = False
) -> Note | None:
    """Return the scope's note of exactly this text. A retired one is replaced, or in the trash."""
    where = f"n.text_key = :text_key AND n.text = :text AND {IN_VIEW} AND {even_retired or kept('n')}"
    found = select(db, where, text_key=_text_key(text), text=text, **View(repository, scope, scope)._asdict())
    return next(iter(found), None)


def insert(db: Connection, note: Note) -> None:
    note.revised, note.touched = note.revised or note.created, note.touched or note.created
    values = _encoded(msgspec.structs.asdict(note)) | _derived(note, words := _words(note))
    del values["number"]
    marks = ", ".join("?" * len(values))
    cursor = db.execute(f"INSERT INTO notes ({', '.join(values)}) VALUES ({marks})", list(values.values()))
    note.number = cursor.lastrowid or 0
    _index(db, note, words)


def update(db: Connection, note: Note, **changes: Any) -> None:
    """Set fields, in the row and in `note`."""
    for name, value in changes.items():
        setattr(note, name, value)
    values = _encoded(changes)
    if changes.keys() & {"text", "key", "tags"}:
        values |= _derived(note, words := _words(note))
        db.execute("DELETE FROM note_terms WHERE rowid = ?", (note.number,))
        db.execute("DELETE FROM note_tags WHERE note = ?", (note.number,))
        _index(db, note, words)
    assignments = ", ".join(f"{name} = ?" for name in values)
    db.execute(f"UPDATE notes SET {assignments} WHERE number = ?", [*values.values(), note.number])


def change(
    db: Connection, note: Note, event: str, details: dict[str, Any] | None = None, **changes: Any
) -> None:
    """Set fields, and say why in the note's history."""
    update(db, note, touched=time.time(), **changes)
    record(db, note, Event(note.touched, event, details or {}))


def record(db: Connection, note: Note, event: Event) -> None:
    db.execute(
        "INSERT INTO note_history (note, at, event, details) VALUES (?, ?, ?, ?)",
        (note.number, event.at, event.event, to_json(event.details)),
    )


def history(db: Connection, note: Note) -> list[Event]:
    rows = db.execute(
        "SELECT at, event, details FROM note_history WHERE note = ? ORDER BY number", (note.number,)
    )
    return [Event(at, event, msgspec.json.decode(details)) for at, event, details in rows]


def watermark(db: Connection) -> int:
    """Return the number of the latest change to any note."""
    return int(db.execute("SELECT coalesce(max(number), 0) FROM note_changes").fetchone()[0])


def _encoded(values: dict[str, Any]) -> dict[str, Any]:
    return {name: to_json(value) if name in _JSON_FIELDS else value for name, value in values.items()}


def _words(note: Note) -> list[str]:
    return terms(" ".join([note.text, note.key or "", *note.tags]))


def _derived(note: Note, words: list[str]) -> dict[str, Any]:
    return {"text_key": _text_key(note.text), "term_count": len(words)}


def _text_key(text: str) -> int:
    # Imported here so that a hook can read notes without NumPy.
    from memory_mcp.backends.vectors import text_key

    return text_key(text)


def _index(db: Connection, note: Note, words: list[str]) -> None:
    db.execute("INSERT INTO note_terms (rowid, terms) VALUES (?, ?)", (note.number, " ".join(words)))
    tags = {tag.casefold() for tag in note.tags}
    db.executemany("INSERT INTO note_tags VALUES (?, ?)", [(tag, note.number) for tag in tags])
