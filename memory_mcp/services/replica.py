"""A service that holds a copy of the notes and one of the code."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from memory_mcp.codebase.codebases import Codebases
from memory_mcp.database.lasting import lasting_random
from memory_mcp.notes.notebook import Notebook
from memory_mcp.services.follower import Feed, Follower
from memory_mcp.services.note_log import NoteLog
from memory_mcp.services.pace import Pace
from memory_mcp.settings import Settings


@dataclass
class Source:
    """The local data that services copy."""

    settings: Settings
    notebook: Notebook
    codebases: Codebases
    pace: Pace
    # Told what is being done, how much of it is, and how much there is.
    progress: Callable[[str, int, int], None] = lambda *_: None

    @cached_property
    def home_id(self) -> str:
        """What a service's data is stamped with."""
        return lasting_random(self.settings.home / "id", 8)

    @cached_property
    def log(self) -> NoteLog:
        return NoteLog(self.notebook.database)


class Replica(ABC):
    def __init__(self, name: str, port: str, source: Source, notes: Feed, code: Feed) -> None:
        self.name = name
        folder, closing = source.settings.index_folder, source.pace.closing
        self.notes = Follower(name, notes, folder / f"{port}-notes.lock", closing)
        self.code = Follower(name, code, folder / f"{port}-code.lock", closing)

    def is_current(self) -> bool:
        return all([self.notes.feed.is_current(), self.code.feed.is_current()])

    def catch_up(self) -> None:
        self.notes.catch_up()
        self.code.catch_up()

    def empty(self) -> None:
        """Remove this home's data from the service."""
        with self.code.turn(), self.notes.turn():
            self._empty()

    @abstractmethod
    def counts(self) -> dict[str, int]:
        """Return how much of this home's data the service holds."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _empty(self) -> None: ...
