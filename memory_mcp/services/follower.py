"""Keeping one copy on a service in step with local data, and reading from it only while that works."""

import logging
import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol, TypeVar

from memory_mcp.backends.calling import Backoff, ServiceError, in_background
from memory_mcp.backends.embedder import EmbedderUnavailableError
from memory_mcp.database.locks import LockAbandonedError, process_lock
from memory_mcp.errors import RefusalError
from memory_mcp.services.notices import give_notice

log = logging.getLogger(__name__)

T = TypeVar("T")

POLL_SECONDS = 0.5
# How often an idle service is asked whether it still holds what it was sent.
RECHECK_SECONDS = 30
# How long a call waits for a service before it answers from local data.
READ_SECONDS = 2


class Feed(Protocol):
    """Local data of one kind, and the way to a service. The service keeps the watermark."""

    def position(self) -> object:
        """Return, without asking the service, something that changes whenever there is more to send."""

    def is_current(self) -> bool:
        """Ask the service whether it holds everything."""

    def send(self) -> None:
        """Send what the service lacks. It is safe to stop at any point."""


class BehindError(Exception):
    """The service works, but lacks something that a call needs."""


class Follower:
    def __init__(self, service: str, feed: Feed, lock: Path, closing: threading.Event) -> None:
        self.feed = feed
        self._service, self._lock, self._closing = service, lock, closing
        self._backoff = Backoff()
        self._due = 0.0

    def start(self) -> threading.Thread:
        thread = threading.Thread(target=self._follow, name=self._lock.stem, daemon=True)
        thread.start()
        return thread

    def turn(self) -> AbstractContextManager[None]:
        """One thread of one process writes to a copy at a time."""
        return process_lock(self._lock, self._closing)

    def catch_up(self) -> None:
        try:
            with self.turn():
                self.feed.send()
        except ServiceError as error:
            self._backoff.fail(str(error))
            raise
        self._backoff.succeed()

    def behind(self) -> BehindError:
        """Return what a read raises on finding that the copy lacks something, and catch up soon."""
        self._due = 0
        return BehindError(self._backoff.failure or "It is catching up.")

    def ask(self, read: Callable[[], T]) -> T | None:
        """Return what the service answers or, with a notice in the call's reply, None."""
        # Only catching up ends an outage, so that no call pays for finding out that it goes on.
        if not (reason := self._backoff.failure):
            try:
                return in_background(read).result(READ_SECONDS)
            except BehindError as error:
                reason = str(error)
            except TimeoutError:
                self._backoff.fail(reason := "It is slow to answer.")
            except ServiceError as error:
                self._backoff.fail(reason := str(error))
        give_notice(self._service, f"{self._service} is behind, so this is from local data. {reason}")
        return None

    def _follow(self) -> None:
        sent: object = None
        while not self._closing.is_set():
            began = time.monotonic()
            try:
                position = self.feed.position()
                if position != sent or self._backoff.failure or began >= self._due:
                    self._due = began + RECHECK_SECONDS
                    self.catch_up()
                    sent = position
            except LockAbandonedError:
                return
            except (ServiceError, EmbedderUnavailableError, RefusalError, sqlite3.Error, OSError):
                # Replies already tell of each of these.
                self._due = 0
            except Exception:
                log.exception("Catching up with %s failed", self._service)
                self._backoff.fail("Catching up failed. This is a bug; the server's log has details.")
            self._closing.wait(max(POLL_SECONDS, self._backoff.seconds_left))
