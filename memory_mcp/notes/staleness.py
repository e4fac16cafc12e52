"""How many notes each branch has, and when it was last written to."""

import math
import time
from sqlite3 import Connection
from typing import NamedTuple

from memory_mcp.notes import store
from memory_mcp.notes.model import DAY, HANDOFF, Note
from memory_mcp.notes.visibility import WAITING, kept, live
from memory_mcp.scopes.model import MAIN

# `main` or `master` may be a long-lived branch even where it is not the default one.
NEVER_PRUNED = (MAIN, WAITING, "main", "master")

# The condition that a row of `notes` called `n` is on offer once its branch ends. Some only track the work.
UNREVIEWED = f"""(
    {live("n")} AND n.reviewed IS NULL AND n.verdict IS NOT 'doubted' AND n.key IS NOT '{HANDOFF}'
    AND coalesce(n.kind, '') NOT IN ('handoff', 'progress', 'scratch', 'status', 'wip')
)"""


class Activity(NamedTuple):
    scope: str
    notes: int
    last_write: float

    @property
    def is_branch(self) -> bool:
        return self.scope not in (MAIN, WAITING)

    def is_stale(self, days: int) -> bool:
        return self.scope not in NEVER_PRUNED and (not days or time.time() - self.last_write >= days * DAY)


def activity(db: Connection, repository: str, scope: str | None = None) -> list[Activity]:
    """Return the scopes that have notes, or just one of them, the longest idle first."""
    rows = db.execute(
        f"""
        SELECT scope, sum({kept("n")}) AS count, max(touched) AS last
        FROM notes AS n INDEXED BY notes_by_activity
        WHERE repository = :repository {"AND scope = :scope" if scope else ""}
        GROUP BY scope HAVING count ORDER BY last
        """,
        {"repository": repository, "scope": scope},
    )
    return [Activity(*row) for row in rows]


def on_offer(db: Connection, repository: str, scope: str, limit: int, before: float = math.inf) -> list[Note]:
    """Return the notes that `unreviewed` counts, the most trusted and newest first."""
    where = f"""
        repository = :repository AND scope = :scope AND created < :before AND {UNREVIEWED}
        ORDER BY pinned DESC, verdict IS NULL, created DESC LIMIT :limit
    """
    return store.select(db, where, repository=repository, scope=scope, before=before, limit=limit)


def unreviewed(db: Connection, repository: str) -> dict[str, int]:
    """Count each scope's notes that might last, and that nobody has promoted or marked as reviewed."""
    rows = db.execute(
        f"""
        SELECT scope, count(*) FROM notes AS n INDEXED BY notes_by_age
        WHERE repository = ? AND scope != ? AND {UNREVIEWED} GROUP BY scope
        """,
        (repository, MAIN),
    )
    return dict(rows.fetchall())


def unreviewed_in(db: Connection, repository: str, scope: str, before: float = math.inf) -> int:
    query = (
        f"SELECT count(*) FROM notes AS n WHERE repository = ? AND scope = ? AND created < ? AND {UNREVIEWED}"
    )
    return int(db.execute(query, (repository, scope, before)).fetchone()[0])
