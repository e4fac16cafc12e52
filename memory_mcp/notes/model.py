"""A note, and the limits on what it holds."""

import time
from typing import Any, Literal

from msgspec import Struct, field

from memory_mcp.scopes.model import MAIN, Repository

DAY = 86_400
TRASH_DAYS = 30
# An unconfirmed note that has gone unused this long starts to lose rank, and is listed for review.
FADING_DAYS = 60

MAX_TEXT = 200_000
MAX_LABEL = 200
MAX_ENTITY = 1_000
MAX_ITEMS = 50
MAX_TAG_BYTES = 2_000
MAX_METADATA_BYTES = 4_000
MAX_METADATA_DEPTH = 50

RELATES_TO = "RELATES_TO"
SUPERSEDES = "SUPERSEDES"
ABOUT = "ABOUT"

# The reserved key of the note that says where a branch's work stands.
HANDOFF = "handoff"

Trust = Literal["provisional", "corroborated", "fixed", "suspect"]
Verdict = Literal["confirmed", "doubted"]


class Note(Struct, kw_only=True):
    """A row of `notes`. The migration that makes the table says what each field means."""

    # 0 until it is stored.
    number: int = 0
    id: str
    lineage: str
    repository: str
    scope: str
    created: float = field(default_factory=lambda: time.time())
    revised: float = 0
    touched: float = 0
    used: float | None = None
    reviewed: float | None = None
    trashed: float | None = None
    pruned: bool = False
    replaced_by: str | None = None
    promoted_from: str | None = None
    promoted_branch: str | None = None
    verdict: Verdict | None = None
    pinned: bool = False
    suspect: bool = False
    unanchored: bool = False
    kind: str | None = None
    key: str | None = None
    source: str | None = None
    session_id: str | None = None
    tags: list[str] = []
    metadata: dict[str, Any] = {}
    text: str

    @property
    def trust(self) -> Trust:
        if self.suspect:
            return "suspect"
        if self.pinned:
            return "fixed"
        return "corroborated" if self.verdict == "confirmed" else "provisional"

    @property
    def restorable_until(self) -> float | None:
        return self.trashed and self.trashed + TRASH_DAYS * DAY


class Link(Struct, forbid_unknown_fields=True):
    """A link as users give it."""

    # A note's id or key.
    to: str
    type: str = RELATES_TO
    strength: float = 1.0


class Event(Struct):
    """An entry in a note's history."""

    at: float
    event: str
    details: dict[str, Any] = {}


def shortened(text: str, most: int = 160) -> str:
    """Return the start of a text, on one line."""
    line = " ".join(text[: 4 * most].split())
    return line if len(line) <= most and len(text) <= 4 * most else f"{line[: most - 1].rstrip()}…"


def branch_of(scope: str, repository: Repository) -> str:
    """Return a scope's key as replies name it."""
    return repository.default_branch if scope == MAIN else scope
