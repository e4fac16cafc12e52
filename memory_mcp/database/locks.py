"""Locks between processes. The operating system frees them when their holder dies."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memory_mcp.database.sqlite import make_private_folder


class LockAbandonedError(Exception):
    """The process is shutting down, so it stopped waiting."""


@contextmanager
def process_lock(path: Path, closing: threading.Event) -> Iterator[None]:
    from filelock import FileLock, Timeout

    make_private_folder(path.parent)
    lock = FileLock(path)
    try:
        lock.acquire(poll_interval=0.01, cancel_check=closing.is_set)
    except Timeout as error:
        raise LockAbandonedError from error
    try:
        yield
    finally:
        lock.release()
