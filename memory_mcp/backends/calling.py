"""Calling a service that may be down, or may hang."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")

SHORTEST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 10


class ServiceError(Exception):
    """A service can't be used just now. The message names the cause and the next step."""


class Backoff:
    """Remembers a failure for longer each time, so that an outage costs calls no time."""

    def __init__(self) -> None:
        self.failure: str | None = None
        self._pause = self._until = 0.0

    @property
    def seconds_left(self) -> float:
        return max(0, self._until - time.monotonic())

    def fail(self, reason: str) -> None:
        # Calls that were under way together count as one failure.
        if not self.seconds_left:
            self._pause = min(max(2 * self._pause, SHORTEST_PAUSE_SECONDS), LONGEST_PAUSE_SECONDS)
            self._until = time.monotonic() + self._pause
        self.failure = reason

    def succeed(self) -> None:
        self.failure, self._pause, self._until = None, 0, 0


def in_background(work: Callable[[], T]) -> Future[T]:
    """Start work that its caller may give up on. Unlike a pool's threads, it never holds up the exit."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:  # noqa: BLE001 - the caller raises it.
            future.set_exception(error)

    threading.Thread(target=run, name="service-call", daemon=True).start()
    return future
