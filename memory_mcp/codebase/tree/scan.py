"""Keeping a record of a checkout's files true, reading only those that may have changed."""

import hashlib
import os
import stat
import time
import zlib
from collections import Counter
from collections.abc import Container
from functools import cache
from pathlib import Path
from typing import NamedTuple

from memory_mcp.codebase.syntax.languages import language_of, syntax_version
from memory_mcp.codebase.tree.content import MAX_FILE_BYTES, is_secret, read_bytes
from memory_mcp.codebase.tree.feed import ChangeFeed
from memory_mcp.codebase.tree.walk import DECISIVE_NAMES, git_guards, list_files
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
        self._listed: dict[str, None] = {}
        self.skipped_folders: Counter[str] = Counter()
        self._guards: dict[str, int] = {}
        # Outside the feed's reach, so these few are looked at on every call.
        self._outer_guards = {str(checkout.root): UNSETTLED}
        self._git_guards: dict[Path, list[str]] = {}
        self._watching = False

    def is_unchanged(self) -> bool:
        """Say whether it is certain, without a scan, that the last scan still holds."""
        return self._feed.touched() == set() and _hold(self._outer_guards)

    def scan(self) -> None:
        """Bring `entries` up to date. It stays the same object if no file was touched."""
        touched, began = self._feed.take(), time.time_ns()
        try:
            outer_guards_hold = _hold(self._outer_guards)
            if touched is not None and outer_guards_hold and all(map(self._keeps_listing, touched)):
                self._look_at([path for path in touched if path in self._listed], began)
                return
            if not (outer_guards_hold and _hold(self._guards)):
                self._list(began)
            self._look_at([*self._listed, *self.entries.keys() - self._listed], began)
        except BaseException:
            self._feed.lose_track()
            raise

    def keep_only(self, keys: Container[bytes]) -> None:
        """Have the next scan hash again each file whose key is not among these."""
        self.entries = {path: e for path, e in self.entries.items() if not e.key or e.key in keys}
        self._feed.lose_track()

    def close(self) -> None:
        self._feed.close()

    def _look_at(self, paths: list[str], began: int) -> None:
        changed = {}
        for path in paths:
            entry = self._entry(path, began) if path in self._listed else None
            if entry is not self.entries.get(path):
                changed[path] = entry
        if changed or not self._watching:
            entries = self.entries | changed
            is_in_order = len(entries) == len(self.entries) and self._watching
            self.entries = {p: e for p in (entries if is_in_order else sorted(entries)) if (e := entries[p])}
        self._feed.watch(filter(changed.get, changed) if self._watching else self.entries)
        self._watching = True

    def _entry(self, path: str, began: int) -> Entry | None:
        try:
            status = os.lstat(self._prefix + path)
        except OSError:
            return None
        entry = self.entries.get(path)
        if entry and entry.signature == _signature(status):
            return entry
        return None if stat.S_ISDIR(status.st_mode) else self._examine(path, status, began)

    def _keeps_listing(self, path: str) -> bool:
        """Say whether git need not be asked again, as after a save by way of a temporary file."""
        folder, _, name = path.rpartition("/")
        if self._prefix + path in self._guards:
            return self._guard_holds(path)
        if name in DECISIVE_NAMES:
            return False
        if path in self._listed:
            return not os.path.isdir(self._prefix + path)
        return not os.path.lexists(self._prefix + path) or self._guard_holds(folder)

    def _guard_holds(self, path: str) -> bool:
        guard = self._prefix + path
        return _hold({guard: self._guards.get(guard, UNSETTLED)})

    def _list(self, began: int) -> None:
        listing = list_files(self.checkout)
        if unnamed := {path for path in listing.files if not (path.isascii() or _is_unicode(path))}:
            listing.skipped["unreadable_name"] = len(unnamed)
        for root in listing.repositories:
            if root not in self._git_guards:
                self._git_guards[root] = git_guards(root)
        outer = [path for root in listing.repositories for path in self._git_guards[root]]
        guards = {self._prefix + path: _guard(self._prefix + path, began) for path in listing.guards}
        self._feed.watch(p for p in listing.guards if not _same(self._guards, guards, self._prefix + p))
        self._outer_guards = {path: _guard(path, began) for path in (str(self.checkout.root), *outer)}
        self._listed, self._guards = dict.fromkeys(sorted(set(listing.files) - unnamed)), guards
        self.skipped_folders = listing.skipped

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
