"""How far each source has been read. Each function works inside its caller's transaction."""

import json
import secrets
import time
from sqlite3 import Connection

from memory_mcp.errors import RefusalError
from memory_mcp.notes.harvest.source import Position
from memory_mcp.notes.model import DAY

Positions = dict[str, Position]

CURSOR_DAYS = 7


def done(db: Connection, repository: str) -> Positions:
    rows = db.execute(
        "SELECT source, byte, character FROM inbox_progress WHERE repository = ?", (repository,)
    )
    return {source: Position(*position) for source, *position in rows}


def mark_done(db: Connection, repository: str, positions: Positions) -> None:
    """Move on to these positions. An old cursor never moves one back."""
    db.executemany(
        """
        INSERT INTO inbox_progress VALUES (?1, ?2, ?3, ?4)
        ON CONFLICT DO UPDATE SET byte = ?3, character = ?4 WHERE (byte, character) < (?3, ?4)
        """,
        [(source, repository, *position) for source, position in positions.items()],
    )


def start_again(db: Connection, repository: str, source: str) -> None:
    db.execute("DELETE FROM inbox_progress WHERE repository = ? AND source = ?", (repository, source))


def new_cursor(db: Connection, repository: str, positions: Positions) -> str:
    cursor, now = f"c_{secrets.token_hex(6)}", time.time()
    db.execute("DELETE FROM inbox_cursors WHERE created < ?", (now - CURSOR_DAYS * DAY,))
    db.execute(
        "INSERT INTO inbox_cursors VALUES (?, ?, ?, ?)", (cursor, repository, now, json.dumps(positions))
    )
    return cursor


def at_cursor(db: Connection, repository: str, cursor: str) -> Positions:
    query = "SELECT positions FROM inbox_cursors WHERE cursor = ? AND repository = ?"
    if not (row := db.execute(query, (cursor.strip(), repository)).fetchone()):
        raise RefusalError(
            f"{cursor[:40]!r} is not a cursor of this repository's inbox, or is over {CURSOR_DAYS} days old. "
            "Call read_inbox without one."
        )
    return {source: Position(*position) for source, position in json.loads(row[0]).items()}
