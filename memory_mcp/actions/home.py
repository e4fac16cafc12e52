"""One process's hold on the home folder: everything that an action works with."""

import math
import time
from types import TracebackType
from typing import Self

from memory_mcp.backends.embeddings import Embeddings
from memory_mcp.codebase.codebases import Codebases
from memory_mcp.codebase.index.pool import ParserPool
from memory_mcp.database.notes import NotesDatabase
from memory_mcp.notes.moves import move_notes
from memory_mcp.notes.notebook import Notebook
from memory_mcp.scopes.repositories import Repositories
from memory_mcp.services.stack import Services
from memory_mcp.settings import Settings

# Clients give up on a call after about a minute.
TIME_LIMIT_SECONDS = 40


class Home:
    """Nothing is opened until it is used."""

    def __init__(
        self,
        settings: Settings,
        time_limit: float | None = TIME_LIMIT_SECONDS,
        pool: ParserPool | None = None,
    ) -> None:
        self.settings = settings
        # How long a call waits for indexing before it answers from what is ready.
        self.time_limit = time_limit
        self.database = NotesDatabase(settings.home)
        self.repositories = Repositories(settings, self.database, move_notes)
        self.embeddings = Embeddings(settings)
        self.codebases = Codebases(settings, self.embeddings, pool)
        self.notebook = Notebook(settings, self.database, self.embeddings, self.codebases)
        self.services = Services(settings, self.notebook, self.codebases, is_command=time_limit is None)

    def deadline(self) -> float:
        """Return when a call that starts now must answer, by the monotonic clock."""
        return math.inf if self.time_limit is None else time.monotonic() + self.time_limit

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.services.close()
        self.embeddings.close()
        self.codebases.close()
        self.notebook.close()
        self.database.close()
