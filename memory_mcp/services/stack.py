"""The services that the settings name."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from memory_mcp.codebase.graph.model import EdgeSource
from memory_mcp.scopes.model import Scope

T = TypeVar("T")


class Services:
    def walk(
        self, scope: Scope, sources: Sequence[EdgeSource], run: Callable[[Sequence[EdgeSource]], T]
    ) -> T:
        return run(sources)

    def catch_up(self, deadline: float) -> None:
        """Wait for the services to hold what this process has seen."""
