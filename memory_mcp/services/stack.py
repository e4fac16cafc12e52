"""The services that the settings name. With none, this costs nothing."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, TypeVar

from memory_mcp.backends.calling import ServiceError, in_background
from memory_mcp.backends.embedder import EmbedderUnavailableError
from memory_mcp.codebase.codebases import Codebases
from memory_mcp.codebase.graph.model import EdgeSource
from memory_mcp.errors import RefusalError
from memory_mcp.notes.notebook import Notebook
from memory_mcp.notes.visibility import View
from memory_mcp.services.follower import READ_SECONDS
from memory_mcp.services.health import Health, check_health, health_line
from memory_mcp.services.notices import collecting_notices
from memory_mcp.services.pace import Pace
from memory_mcp.settings import Settings

if TYPE_CHECKING:
    from memory_mcp.services.graph.replica import GraphServer
    from memory_mcp.services.qdrant.replica import Qdrant
    from memory_mcp.services.replica import Replica

log = logging.getLogger(__name__)

T = TypeVar("T")

# How long a command that changed notes waits, as it ends, for them to be sent.
PARTING_SECONDS = 10


class Services:
    """Only a server reads from them. A command would wait longer for a client to load than for its answer."""

    def __init__(
        self, settings: Settings, notebook: Notebook, codebases: Codebases, is_command: bool
    ) -> None:
        self._embeddings = notebook.embeddings
        self._pace = Pace()
        self._threads: list[threading.Thread] = []
        # Where the log of notes stood as a command began.
        self._began_at: int | None = None
        self.qdrant: Qdrant | None = None
        self.graph: GraphServer | None = None
        if settings.qdrant or settings.graph:
            from memory_mcp.services.graph import replica as graph
            from memory_mcp.services.qdrant import replica as qdrant
            from memory_mcp.services.replica import Source

            self.source = Source(settings, notebook, codebases, self._pace)
            self.qdrant = qdrant.Qdrant(self.source, settings.qdrant) if settings.qdrant else None
            self.graph = graph.GraphServer(self.source, settings.graph) if settings.graph else None
            # If the notes can't be opened, the command says so itself.
            with suppress(RefusalError):
                self._began_at = self.source.log.latest() if is_command else None
        self.replicas: list[Replica] = [replica for replica in (self.qdrant, self.graph) if replica]

    def start(self, report: Callable[[str], None]) -> None:
        """Keep the services up to date in the background, read from them, and report on them once."""
        in_background(lambda: report(health_line(self.health())))
        self._embeddings.remote = self.qdrant
        self._threads = [part.start() for replica in self.replicas for part in (replica.notes, replica.code)]

    @contextmanager
    def call(self) -> Iterator[None]:
        with self._pace.call(), collecting_notices():
            yield

    def health(self) -> list[Health]:
        """Ask the three ports side by side. It changes nothing, and takes a few seconds at most."""
        return check_health(self._embeddings.embedder, self.qdrant, self.graph)

    def walk(self, view: View, sources: Sequence[EdgeSource], run: Callable[[Sequence[EdgeSource]], T]) -> T:
        return self.graph.walk(view, sources, run) if self.graph and self._threads else run(sources)

    def catch_up(
        self, deadline: float, progress: Callable[[str, int, int], None], only: Sequence["Replica"] = ()
    ) -> list[str]:
        """Wait for the services to hold what this process has seen. Warn of each that does not."""
        if not self.replicas:
            return []
        self.source.progress = progress
        sending = {replica.name: in_background(replica.catch_up) for replica in only or self.replicas}
        # The wait for embeddings may have used up the call's time, and even a current service must be asked.
        return _outcomes(sending, max(deadline, time.monotonic() + READ_SECONDS))

    def close(self) -> None:
        if self._began_at is not None and self._began_at != self.source.log.latest():
            sending = {replica.name: in_background(replica.notes.catch_up) for replica in self.replicas}
            for warning in _outcomes(sending, time.monotonic() + PARTING_SECONDS):
                log.warning("%s", warning)
        self._pace.closing.set()
        for thread in self._threads:
            thread.join(timeout=0.25)
        for replica in self.replicas:
            replica.close()


def _outcomes(work: dict[str, Future[None]], deadline: float) -> list[str]:
    wait(work.values(), min(max(0, deadline - time.monotonic()), threading.TIMEOUT_MAX))
    warnings = []
    for service, future in work.items():
        try:
            future.result(0)
        except TimeoutError:
            warnings.append(f"{service} is behind. It is catching up.")
        except (ServiceError, EmbedderUnavailableError) as error:
            warnings.append(f"{service} is behind. {error}")
    return warnings
