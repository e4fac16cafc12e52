"""Finding the notes that answer a search, a page at a time."""

from dataclasses import dataclass, field
from sqlite3 import Connection
from typing import Any, NamedTuple

from memory_mcp.errors import RefusalError
from memory_mcp.notes import store
from memory_mcp.notes.model import Note
from memory_mcp.notes.visibility import View


@dataclass(frozen=True)
class Filters:
    # A note must have all of them.
    tags: list[str] = field(default_factory=list)
    kind: str | None = None
    key: str | None = None
    # The only notes that may pass, if there is such a list.
    numbers: list[int] | None = None

    @property
    def is_narrow(self) -> bool:
        """Whether so few notes pass that they are a better way in than their scope."""
        return bool(self.key) or self.numbers is not None

    def sql(self) -> tuple[str, dict[str, Any]]:
        """Return a condition on the notes `n`, or none, and its parameters."""
        parameters: dict[str, Any] = {f"tag{i}": tag.casefold() for i, tag in enumerate(self.tags)}
        conditions = [f"n.number IN (SELECT note FROM note_tags WHERE tag = :{name})" for name in parameters]
        for name, value in (("kind", self.kind), ("key", self.key)):
            if value:
                conditions.append(f"n.{name} = :{name}")
                parameters[name] = value
        if self.numbers is not None:
            conditions.append(f"n.number IN {store.among('numbers')}")
            parameters["numbers"] = store.to_json(self.numbers)
        return " AND ".join(conditions), parameters


class Found(NamedTuple):
    note: Note
    # None where there was no query.
    score: float | None
    # What to pass for the notes after this one.
    cursor: str


def newest(
    db: Connection, views: list[View], filters: Filters, limit: int, cursor: str | None
) -> list[Found]:
    condition, parameters = filters.sql()
    # One scope at a time, since its index gives the order and the first few notes end the scan.
    where = [
        "+n.scope = :listed" if filters.is_narrow else "n.repository = :repository AND n.scope = :listed"
    ]
    where += [condition] if condition else []
    if cursor:
        where.append("(n.created, n.number) < (:created, :number)")
        parameters["created"], parameters["number"] = read_cursor(cursor, "before", 2)
    query = f"{' AND '.join(where)} ORDER BY n.created DESC, n.number DESC LIMIT :limit"
    notes = [
        note
        for view in views
        for scope in {view.scope, view.main}
        for note in store.visible(db, view, query, listed=scope, limit=limit, **parameters)
    ]
    notes.sort(key=lambda note: (note.created, note.number), reverse=True)
    return [Found(note, None, f"before:{note.created!r}:{note.number}") for note in notes[:limit]]


def read_cursor(cursor: str, kind: str, count: int) -> list[float]:
    name, *parts = cursor.split(":")
    if name == kind and len(parts) == count and all(_is_number(part) for part in parts):
        return [float(part) for part in parts]
    raise RefusalError(
        "`cursor` is not from this search. Pass it as the last reply gave it, or leave it out."
    )


def _is_number(text: str) -> bool:
    return len(text) < 30 and text.replace(".", "", 1).isdecimal()
