"""Parser processes: all cores are used, and a crash in native code costs one file."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from typing import TYPE_CHECKING

from memory_mcp.errors import RefusalError

if TYPE_CHECKING:
    from memory_mcp.codebase.index.parse import Blob

# An absolute path, and its language.
Task = tuple[str, str]

BATCH_FILES = 24
SPARE_WORKER_SECONDS = 20
# `-P` keeps the working folder, which may be anybody's repository, off the import path.
WORKER_COMMAND = [sys.executable, "-P", "-m", "memory_mcp.codebase.index.worker"]


class _WorkerDiedError(Exception):
    pass


class _Worker:
    def __init__(self) -> None:
        self._process = subprocess.Popen(WORKER_COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._ready = False

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def parse(self, batch: Sequence[Task]) -> "list[Blob | None]":
        assert self._process.stdin and self._process.stdout
        try:
            if not self._ready:
                pickle.load(self._process.stdout)
                self._ready = True
            pickle.dump(batch, self._process.stdin)
            self._process.stdin.flush()
            blobs: list[Blob | None] = pickle.load(self._process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError) as error:
            self.stop()
            if not self._ready:
                raise RefusalError("A parser process could not start. See the log, or reinstall.") from error
            raise _WorkerDiedError from error
        return blobs

    def stop(self) -> None:
        self._process.kill()
        with suppress(OSError), self._process:
            pass


class ParserPool:
    def __init__(self, concurrency: int) -> None:
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        self._size = min(concurrency, cores)
        self._threads = ThreadPoolExecutor(self._size, thread_name_prefix="parse")
        self._lock = threading.Lock()
        self._all: set[_Worker] = set()
        self._idle: list[_Worker] = []
        self._retirement: threading.Timer | None = None
        self._closed = False

    def warm_up(self) -> None:
        """Start a worker, which gets ready on another core while this process does the same."""
        self._give_back(self._take())

    def parse(self, tasks: Sequence[Task]) -> "Iterator[list[tuple[Task, Blob | str]]]":
        """Yield batches as they finish. In place of a blob stands the reason why there is none."""
        # A few files go to one worker, which is quicker than starting another.
        batches = [tasks[i : i + BATCH_FILES] for i in range(0, len(tasks), BATCH_FILES)]
        futures = {self._threads.submit(self._parse_batch, batch) for batch in batches}
        try:
            for future in as_completed(futures):
                futures.remove(future)
                yield future.result()
        finally:
            for future in futures:
                future.cancel()
            self._retire_spares_later()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            workers, self._all, self._idle = self._all, set(), []
        for worker in workers:
            worker.stop()
        self._threads.shutdown()

    def _parse_batch(self, batch: Sequence[Task], again: bool = False) -> "list[tuple[Task, Blob | str]]":
        worker = self._take()
        try:
            blobs = worker.parse(batch)
        except _WorkerDiedError:
            # A file is blamed only the second time, since a worker may be killed from outside.
            if again and not self._closed:
                return [(batch[0], "parser_failed")]
            return [result for task in batch for result in self._parse_batch([task], again=True)]
        finally:
            self._give_back(worker)
        return [(task, blob or "unreadable") for task, blob in zip(batch, blobs, strict=True)]

    def _take(self) -> _Worker:
        with self._lock:
            if self._closed:
                raise RefusalError("The server is shutting down. Start it again.")
            while self._idle:
                if (worker := self._idle.pop()).is_alive():
                    return worker
                self._all.discard(worker)
            self._all.add(worker := _Worker())
            return worker

    def _give_back(self, worker: _Worker) -> None:
        with self._lock:
            self._idle.append(worker)

    def _retire_spares_later(self) -> None:
        with self._lock:
            if self._retirement:
                self._retirement.cancel()
            if len(self._all) > 1:
                self._retirement = threading.Timer(SPARE_WORKER_SECONDS, self._retire_spares)
                self._retirement.daemon = True
                self._retirement.start()

    def _retire_spares(self) -> None:
        """Keep one worker, so that the next saved file does not wait for one to start."""
        with self._lock:
            spares, self._idle = self._idle[:-1], self._idle[-1:]
            self._all.difference_update(spares)
        for worker in spares:
            worker.stop()
