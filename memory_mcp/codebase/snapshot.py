"""A checkout's files at one moment, with all that is known about them."""

import threading
from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from memory_mcp.codebase.index.corpus import Content, Corpus
from memory_mcp.codebase.index.parse import Blob, loose_name
from memory_mcp.codebase.index.postings import Field, Numbers
from memory_mcp.codebase.index.store import IndexStore
from memory_mcp.codebase.syntax.facts import Facts, Header, Symbol
from memory_mcp.codebase.syntax.languages import language_of
from memory_mcp.codebase.tree.content import read_bytes, source_text
from memory_mcp.codebase.tree.scan import Entry

T = TypeVar("T")


class _Outline(msgspec.Struct, array_like=True):
    """The first field of `Facts`, which is much quicker to decode than the rest."""

    symbols: list[Symbol]


_decode_header = msgspec.msgpack.Decoder(Header).decode


@lru_cache(maxsize=2048)
def _facts(store: IndexStore, key: bytes) -> Facts:
    return msgspec.msgpack.decode(store.facts(key), type=Facts)


@lru_cache(maxsize=2048)
def _symbols(store: IndexStore, key: bytes) -> list[Symbol]:
    return msgspec.msgpack.decode(store.facts(key), type=_Outline).symbols


class Snapshot:
    """It never changes. An edit makes another."""

    def __init__(
        self,
        root: Path,
        entries: Mapping[str, Entry] | None,
        corpus: Corpus,
        store: IndexStore,
        previous: "Snapshot | None" = None,
    ) -> None:
        self.root, self.corpus, self._store = root, corpus, store
        # Each indexed path, in order, and the key of its content.
        self.files: dict[str, bytes] = {}
        # Each path that was left out, and why.
        self.skipped: dict[str, str] = {}
        # Whether files are missing because they are still to be parsed.
        self.partial = entries is None
        for path, (_, key, reason) in (entries or {}).items():
            if key in corpus.contents:
                self.files[path] = key
            elif reason := reason or corpus.skipped.get(key or b""):
                self.skipped[path] = reason
            else:
                self.partial = True
        self._lock = threading.RLock()
        self._derived: dict[Any, Any] = {}
        self._inherited: dict[Any, Any] = {**previous._inherited, **previous._derived} if previous else {}

    @cached_property
    def paths(self) -> list[str]:
        return list(self.files)

    @cached_property
    def content_of_file(self) -> Numbers:
        contents = self.corpus.contents
        return np.array([contents[key].number for key in self.files.values()], dtype=np.intp)

    def shows_the_same_as(self, other: "Snapshot") -> bool:
        return (self.files, self.skipped, self.partial) == (other.files, other.skipped, other.partial)

    def content(self, path: str) -> Content:
        return self.corpus.contents[self.files[path]]

    def language(self, path: str) -> str:
        return language_of(path)

    def text(self, path: str) -> str:
        """Return an indexed file's text from the disk, or nothing if it has just gone."""
        if path not in self.files:
            raise KeyError(path)
        try:
            return source_text(read_bytes(f"{self.root}/{path}"))
        except OSError:
            return ""

    def facts(self, path: str) -> Facts:
        return _facts(self._store, self.files[path])

    def symbols(self, path: str) -> list[Symbol]:
        return _symbols(self._store, self.files[path])

    def stored_symbols(self, key: bytes) -> list[Symbol] | None:
        """Return the symbols of any content that the repository's index has parsed and kept."""
        parsed = any(not blob.skipped for blob in self._store.blobs([key]))
        return _symbols(self._store, key) if parsed else None

    def store_parses(self, blobs: list[Blob]) -> None:
        """Keep the parses of other versions of its files, for as long as the index keeps unused ones."""
        self._store.add(blobs)

    def header(self, path: str) -> Header:
        return _decode_header(self.content(path).header)

    def defining(self, name: str) -> list[str]:
        """Return the files with a symbol of this short name and, very rarely, one without."""
        return self._holding(name, Field.DEFINED)

    def defining_loosely(self, name: str) -> list[str]:
        """The same without regard to case or underscores."""
        return self._holding(loose_name(name), Field.DEFINED_LOOSELY)

    def mentioning(self, name: str) -> list[str]:
        """Return the files that refer to this name and, very rarely, one that does not."""
        return self._holding(name, Field.MENTIONED)

    def files_of_chunks(self, chunks: Numbers) -> list[tuple[int, int]]:
        """Pair each chunk with each file that has it. Both are given by number."""
        pairs = zip(self.corpus.content_of_chunk[chunks].tolist(), chunks.tolist(), strict=True)
        return [(file, chunk) for content, chunk in pairs for file in self._files_of_content.get(content, ())]

    def derived(self, build: Callable[["Snapshot", T | None], T]) -> T:
        """Return `build(self, earlier)`, built once. `earlier` is what it gave for an earlier snapshot."""
        if build not in self._derived:
            with self._lock:
                if build not in self._derived:
                    self._derived[build] = build(self, self._inherited.pop(build, None))
        value: T = self._derived[build]
        return value

    @cached_property
    def _files_of_content(self) -> dict[int, list[int]]:
        files: dict[int, list[int]] = {}
        for file, content in enumerate(self.content_of_file.tolist()):
            files.setdefault(content, []).append(file)
        return files

    def _holding(self, name: str, field: Field) -> list[str]:
        files = {file for file, _ in self.files_of_chunks(self.corpus.postings.find(name, field)[0])}
        return [self.paths[file] for file in sorted(files)]
