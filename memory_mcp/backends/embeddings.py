"""Getting texts embedded: at once for queries and notes, in the background for all else."""

import logging
import os
import re
import sqlite3
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import islice
from pathlib import Path

from memory_mcp.backends.embedder import Embedder, EmbedderUnavailableError, Role, Vectors
from memory_mcp.backends.minilm import MiniLM
from memory_mcp.backends.vectors import Remote, VectorStore, text_key
from memory_mcp.database.derived import DiscardedError
from memory_mcp.database.locks import LockAbandonedError, process_lock
from memory_mcp.settings import Settings

log = logging.getLogger(__name__)

RETRY_SECONDS = 1
NICENESS = 10
BATCH_WAIT_SECONDS = 120


class Priority(IntEnum):
    NOTES = 0
    FILES = 1
    SYMBOLS = 2


@dataclass
class _Job:
    store: VectorStore
    texts: Iterator[str]
    priority: Priority
    # By the monotonic clock.
    due: float
    # Taken from `texts` but not yet stored.
    batch: list[str] = field(default_factory=list)


class Embeddings:
    def __init__(self, settings: Settings) -> None:
        self.embedder: Embedder = _embedder(settings)
        # Why the queue stands still, if it does.
        self.obstacle: str | None = None
        # The model whose vectors the stores hold.
        self.model = self.embedder.model
        # The vector server, which must be set before any store is opened.
        self.remote: Remote | None = None
        self._settings = settings
        self._stores: dict[Path, VectorStore] = {}
        self._jobs: dict[str, _Job] = {}
        self._changed = threading.Condition()
        self._closing = threading.Event()
        self._thread: threading.Thread | None = None

    def store(self, folder: Path) -> VectorStore:
        """Return the current model's vectors in a folder of derived data."""
        with self._changed:
            if folder not in self._stores:
                self._stores[folder] = VectorStore(folder / self._file_name(), self.remote)
            return self._stores[folder]

    def embed_query(self, text: str, wait: float) -> Vectors:
        vector: Vectors = self._embed([text], "query", wait)[1][0]
        return vector

    def embed_now(self, store: VectorStore, texts: Sequence[str], wait: float) -> None:
        """Store a vector for each of the texts that has none."""
        by_key = {text_key(text): text for text in texts}
        held = store.held(list(by_key))
        if keys := [key for key in by_key if key not in held]:
            model, vectors = self._embed([by_key[key] for key in keys], "document", wait)
            with store.lock:
                if model == self.model:
                    store.put(keys, vectors)

    def vectors_of(self, store: VectorStore, texts: Sequence[str]) -> Vectors:
        """Return a row for each text, however long it takes to embed those that have none."""
        rest = iter(texts)
        while batch := list(islice(rest, self.embedder.appetite)):
            self.embed_now(store, batch, BATCH_WAIT_SECONDS)
        try:
            return store.get([text_key(text) for text in texts])
        except KeyError as error:
            raise EmbedderUnavailableError("The vectors were replaced meanwhile. Try again.") from error

    def submit(
        self, name: str, store: VectorStore, texts: Iterator[str], priority: Priority, delay: float = 0
    ) -> None:
        """Embed texts in the background, in place of any job of that name. They are drawn as needed."""
        self.embedder.warm_up()
        with self._changed:
            self._jobs[name] = _Job(store, texts, priority, time.monotonic() + delay)
            if self._thread is None:
                self._thread = threading.Thread(target=self._work, name="embed", daemon=True)
                self._thread.start()
            self._changed.notify_all()

    def is_queued(self, name: str) -> bool:
        return name in self._jobs

    def wait_until_idle(self, seconds: float) -> bool:
        """Wait for the queue to empty, and say whether it has."""
        with self._changed:
            return self._changed.wait_for(lambda: not self._jobs, seconds)

    def close(self) -> None:
        with self._changed:
            self._closing.set()
            self._changed.notify_all()
        self.embedder.close()
        if self._thread:
            self._thread.join(timeout=2)
        for store in self._stores.values():
            store.database.close()

    def _embed(self, texts: Sequence[str], role: Role, wait: float) -> tuple[str, Vectors]:
        """Return vectors and their model. If a server's model was replaced, the stores follow it first."""
        while True:
            model = self.model
            vectors = self.embedder.embed(texts, role, wait)
            with self._changed:
                if model == self.embedder.model:
                    return model, vectors
                self.model = self.embedder.model
                for folder, store in self._stores.items():
                    store.switch_to(folder / self._file_name())

    def _file_name(self) -> str:
        model = re.sub(r"[^\w.-]", lambda match: f"%{ord(match[0]):02x}", self.model)
        return f"vectors-{model}.db"

    def _work(self) -> None:
        if sys.platform == "linux":
            # Only Linux gives each thread a priority of its own.
            os.nice(NICENESS)
        while chosen := self._next_job():
            name, job = chosen
            try:
                unfinished = self._embed_batch(job)
            except LockAbandonedError:
                return
            except DiscardedError:
                continue
            except (EmbedderUnavailableError, sqlite3.Error, OSError) as error:
                self.obstacle = str(error)
                self._closing.wait(RETRY_SECONDS)
                continue
            except Exception:
                log.exception("Embedding %s failed", name)
                unfinished = False
            with self._changed:
                self.obstacle = None
                if not unfinished and self._jobs.get(name) is job:
                    del self._jobs[name]
                self._changed.notify_all()

    def _next_job(self) -> tuple[str, _Job] | None:
        with self._changed:
            while not self._closing.is_set():
                now = time.monotonic()
                if due := [item for item in self._jobs.items() if item[1].due <= now]:
                    return min(due, key=lambda item: item[1].priority)
                self._changed.wait(min((job.due - now for job in self._jobs.values()), default=None))
            return None

    def _embed_batch(self, job: _Job) -> bool:
        job.batch = job.batch or list(islice(job.texts, self.embedder.appetite))
        if not job.batch:
            return False
        # One process at a time, so that all the servers of a home take one core between them.
        with process_lock(self._settings.index_folder / "embedding.lock", self._closing):
            self.embed_now(job.store, job.batch, BATCH_WAIT_SECONDS)
        job.batch = []
        return True


def _embedder(settings: Settings) -> Embedder:
    if not settings.ollama:
        return MiniLM(settings.embed_batch_size)
    from memory_mcp.backends.ollama import Ollama

    return Ollama(settings, settings.ollama)
