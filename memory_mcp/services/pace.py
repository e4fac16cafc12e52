"""How work in the background keeps out of the way of calls."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from memory_mcp.database.locks import LockAbandonedError

# A call that has run this long is waiting for something, perhaps for the work in the background.
QUICK_CALL_SECONDS = 0.25


class Pace:
    def __init__(self) -> None:
        self.closing = threading.Event()
        self._calls = 0
        self._latest = 0.0
        self._changed = threading.Condition()

    @contextmanager
    def call(self) -> Iterator[None]:
        with self._changed:
            self._calls, self._latest = self._calls + 1, time.monotonic()
        try:
            yield
        finally:
            with self._changed:
                self._calls -= 1
                self._changed.notify_all()

    def give_way(self) -> None:
        """Call this between small steps. A busy thread costs a call 5 ms each time that it needs the GIL."""
        if self.closing.is_set():
            raise LockAbandonedError
        with self._changed:
            self._changed.wait_for(
                lambda: not self._calls, max(0, self._latest + QUICK_CALL_SECONDS - time.monotonic())
            )
