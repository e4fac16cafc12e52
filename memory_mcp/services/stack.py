"""The services that the settings name."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from memory_mcp.codebase.graph.model import EdgeSource
from memory_mcp.scopes.model import Scope
from memory_mcp.services.health import Health

T = TypeVar("T")


class Services:
    def health(self) -> list[Health]:
        """Ask the three ports side by side. It changes nothing, and takes a few seconds at most."""
        return [
            Health("embeddings", "embedded", "MiniLM"),
            Health("vectors", "embedded", "SQLite"),
            Health("graph", "embedded", "in memory"),
        ]

    def walk(
        self, scope: Scope, sources: Sequence[EdgeSource], run: Callable[[Sequence[EdgeSource]], T]
    ) -> T:
        return run(sources)

    def catch_up(self, deadline: float) -> None:
        """Wait for the services to hold what this process has seen."""
