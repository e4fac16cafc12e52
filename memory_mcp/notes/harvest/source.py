"""What transcripts and documents have in common."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol


class Passage(NamedTuple):
    text: str
    # For a transcript: user or assistant, and the branch and time at which it was said.
    role: str | None = None
    branch: str | None = None
    at: float | None = None


class Position(NamedTuple):
    """See the table `inbox_progress`."""

    byte: int = 0
    character: int = 0


class Source(Protocol):
    # What progress is stored under.
    key: str
    size: int
    # How replies name it.
    label: dict[str, str]

    def records(self, start: int) -> Iterator[tuple[Passage | None, int]]:
        """Yield what each record from byte `start` on says, if anything, and the byte at which it ends."""
