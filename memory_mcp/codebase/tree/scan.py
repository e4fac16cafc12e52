"""Keeping a record of a checkout's files true, reading only those that may have changed."""

import hashlib
import os
import stat
import time
import zlib
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

from memory_mcp.codebase.syntax.languages import language_of, syntax_version
from memory_mcp.codebase.tree.content import MAX_FILE_BYTES, is_secret, read_bytes
from memory_mcp.codebase.tree.feed import ChangeFeed
from memory_mcp.codebase.tree.walk import Listing, git_guards, list_files
from memory_mcp.scopes.model import Checkout

# A signature that matches nothing: the file is so new that another edit could leave its times unchanged.
UNSETTLED = 0
_ABSENT = 1
_CLOCK_TICK_NS = 20_000_000
_COARSE_CLOCK_TICK_NS = 2_000_000_000


class Entry(NamedTuple):
    signature: int
    # Exactly one of these is set.
    key: bytes | None
    skipped: str | None


def content_key(data: bytes, language: str) -> bytes:
    """Return what a parse is stored under: the content, and all else that the parse depends on."""
    return _parser_stamp(language) + hashlib.sha256(data).digest()[:16]


@cache
def _parser_stamp(language: str) -> bytes:
    return zlib.crc32(f"{language} {syntax_version(language)}".encode()).to_bytes(4)


class WorkingTree:
    def __init__(self, checkout: Checkout, remembered: dict[str, Entry]) -> None:
        self.checkout = checkout
        self.entries = {
            path: entry
            for path, entry in remembered.items()
            if entry.key is None or entry.key.startswith(_parser_stamp(language_of(path)))
        }
        self._prefix = f"{checkout.root}/"
        self._feed = ChangeFeed(checkout.root)
        self._listing = Listing()
        self._guards: dict[str, int] = {}
        # Outside the feed's reach, so these few are looked at on every call.
        self._outer_guards = {str(checkout.root): UNSETTLED}
        self._git_guards: dict[Path, list[str]] = {}
        self._watching = False

    @property
    def skipped_folders(self) -> Counter[str]:
        return self._listing.skipped

    def is_unchanged(self) -> bool:
        """Say whether it is certain, without a scan, that the last scan still holds."""
        return self._feed.is_quiet() and _hold(self._outer_guards)

    def scan(self) -> None:
        """Bring `entries` up to date. It stays the same object if no file was touched."""
        self._feed.reset()
        began = time.time_ns()
        if not (_hold(self._outer_guards) and _hold(self._guards)):
            self._list(began)
        entries, touched = {}, []
        for path in self._listing.files:
            try:
                status = os.lstat(self._prefix + path)
            except OSError:
                continue
            entry = self.entries.get(path)
            if entry is None or entry.signature != _signature(status):
                if stat.S_ISDIR(status.st_mode):
                    continue
                entry = self._examine(path, status, began)
                touched.append(path)
            entries[path] = entry
        if touched or len(entries) != len(self.entries) or not self._watching:
            self.entries = entries
        self._feed.watch(touched if self._watching else entries)
        self._watching = True

    def close(self) -> None:
        self._feed.close()

    def _list(self, began: int) -> None:
        listing = list_files(self.checkout)
        if unnamed := {path for path in listing.files if not (path.isascii() or _is_unicode(path))}:
            listing.skipped["unreadable_name"] = len(unnamed)
        listing.files = sorted(set(listing.files) - unnamed)
        for root in listing.repositories:
            if root not in self._git_guards:
                self._git_guards[root] = git_guards(root)
        outer = [path for root in listing.repositories for path in self._git_guards[root]]
        guards = {self._prefix + path: _guard(self._prefix + path, began) for path in listing.guards}
        self._feed.watch(p for p in listing.guards if not _same(self._guards, guards, self._prefix + p))
        self._outer_guards = {path: _guard(path, began) for path in (str(self.checkout.root), *outer)}
        self._listing, self._guards = listing, guards

    def _examine(self, path: str, status: os.stat_result, began: int) -> Entry:
        signature = _settled_signature(status, began)
        if not stat.S_ISREG(status.st_mode):
            return Entry(signature, None, "symlink" if stat.S_ISLNK(status.st_mode) else "unreadable")
        if is_secret(path):
            return Entry(signature, None, "secret")
        if status.st_size > MAX_FILE_BYTES:
            return Entry(signature, None, "too_large")
        try:
            return Entry(signature, content_key(read_bytes(self._prefix + path), language_of(path)), None)
        except OSError:
            return Entry(UNSETTLED, None, "unreadable")


def _signature(status: os.stat_result) -> int:
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino))


def _settled_signature(status: os.stat_result, began: int) -> int:
    changed = max(status.st_mtime_ns, status.st_ctime_ns)
    tick = _CLOCK_TICK_NS if status.st_mtime_ns % 10_000_000 else _COARSE_CLOCK_TICK_NS
    return UNSETTLED if changed > began - tick else _signature(status)


def _guard(path: str, began: int) -> int:
    try:
        return _settled_signature(os.stat(path), began)
    except OSError:
        return _ABSENT


def _hold(guards: dict[str, int]) -> bool:
    now = time.time_ns()
    return all(
        signature != UNSETTLED and _guard(path, now) == signature for path, signature in guards.items()
    )


def _same(before: dict[str, int], after: dict[str, int], path: str) -> bool:
    return before.get(path) == after[path] != UNSETTLED


def _is_unicode(path: str) -> bool:
    return not any("\ud800" <= character <= "\udfff" for character in path)
