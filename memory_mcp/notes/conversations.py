"""What hooks keep of a conversation: the notes that it was shown, and where its transcript is.

These are small files, so that a hook need not wait for the database's write lock.
"""

import json
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memory_mcp.database.sqlite import make_private_folder

_FOLDER = "conversations"
_KEPT_SECONDS = 90 * 86_400


class Queued(NamedTuple):
    transcript: str
    # The worktree that it was held in, and that worktree's clone, which may outlast it.
    root: str
    location: str


class Conversation:
    def __init__(self, home: Path, session_id: str) -> None:
        name = "".join(c if c.isascii() and c.isalnum() else "-" for c in session_id[:100])
        self._shown = home / _FOLDER / f"{name}.shown"
        self._transcript = home / _FOLDER / f"{name}.transcript"

    def shown(self) -> set[str]:
        try:
            return set(self._shown.read_text(encoding="ascii", errors="ignore").split())
        except FileNotFoundError:
            return set()

    def add_shown(self, note_ids: Iterable[str]) -> None:
        make_private_folder(self._shown.parent)
        with self._shown.open("a", encoding="ascii") as file:
            file.writelines(f"{note_id}\n" for note_id in note_ids)

    def clear_shown(self) -> None:
        self._shown.unlink(missing_ok=True)

    def queue(self, queued: Queued) -> None:
        make_private_folder(self._transcript.parent)
        self._transcript.write_text(json.dumps(queued), encoding="ascii")


def queue(home: Path) -> list[Queued]:
    return list(filter(None, map(_read, (home / _FOLDER).glob("*.transcript"))))


def forget_old(home: Path) -> None:
    for entry in (home / _FOLDER).glob("*.*"):
        with suppress(OSError):
            is_old = entry.stat().st_mtime < time.time() - _KEPT_SECONDS
            if is_old and not ((queued := _read(entry)) and Path(queued.transcript).exists()):
                entry.unlink()


def _read(entry: Path) -> Queued | None:
    # A hook may be writing it at this moment.
    with suppress(OSError, ValueError):
        return Queued(*json.loads(entry.read_bytes()))
    return None
