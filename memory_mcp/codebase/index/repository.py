"""One repository's index: parsing what no checkout has had before, and loading it."""

import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path

from memory_mcp.codebase.index.corpus import Corpus
from memory_mcp.codebase.index.parse import Blob
from memory_mcp.codebase.index.pool import ParserPool
from memory_mcp.codebase.index.store import IndexStore
from memory_mcp.codebase.syntax.languages import language_of
from memory_mcp.database.locks import process_lock

# Told how many files are parsed, and of how many.
Progress = Callable[[int, int], None]


class RepositoryIndex:
    def __init__(self, folder: Path, pool: ParserPool, closing: threading.Event) -> None:
        self.folder = folder
        self.store = IndexStore(folder)
        self._pool, self._closing = pool, closing
        self._lock = threading.Lock()
        self._corpus = Corpus()
        self._generation: int | None = None

    def writing(self) -> AbstractContextManager[None]:
        """Take turns with other processes, so that no two parse the same files."""
        return process_lock(self.folder / "index.lock", self._closing)

    def load(self, keys: Iterable[bytes]) -> Corpus:
        """Return a corpus with each of these contents that has been parsed."""
        with self._lock:
            if (generation := self.store.database.generation()) != self._generation:
                self._corpus, self._generation = Corpus(), generation
            if held := self.store.held({key for key in keys if key not in self._corpus}):
                self._corpus = self._corpus.plus(self.store.blobs(sorted(held)))
            return self._corpus

    def parse(self, root: Path, paths: Mapping[bytes, str], progress: Progress | None) -> set[bytes]:
        """Parse, from the path given for it, each content that is not stored. Return the keys of those."""
        loaded = self.load(())
        wanted = {key for key in paths if key not in loaded}
        if not (wanted := wanted - self.store.held(wanted)):
            return wanted
        with self.writing():
            wanted -= self.store.held(wanted)
            keys = {
                (f"{root}/{path}", language_of(path)): key for key, path in paths.items() if key in wanted
            }
            done = 0
            for batch in self._pool.parse(list(keys)):
                self.store.add(
                    [
                        Blob(keys[task], skipped=result) if isinstance(result, str) else result
                        for task, result in batch
                        # Its content is unknown, so nothing can be stored for it.
                        if result != "unreadable"
                    ]
                )
                done += len(batch)
                if progress:
                    progress(done, len(keys))
        return wanted
