"""Asking the operating system what was touched, which is cheaper than looking at every file.

Linux queues an inotify event before the write that causes it returns, so the queue names all that changed.
Files are watched as well as folders, which covers writes through a hard link. Wherever there is no such proof
(another system, a network or shared file system, too many files) the feed says that anything may have.
"""

import os
import sys
import weakref
from collections.abc import Iterable
from pathlib import Path
from posixpath import join
from typing import Any, ClassVar

_LOCAL_FILE_SYSTEMS = frozenset({"ext2", "ext3", "ext4", "xfs", "btrfs", "f2fs", "zfs", "tmpfs", "overlay"})
# The user's editor draws on the same allowance, so a process takes a small part of it.
_MOST_FEEDS = 8
_SHARE_OF_WATCHES = 8


class ChangeFeed:
    _open: ClassVar[weakref.WeakSet["ChangeFeed"]] = weakref.WeakSet()

    def __init__(self, root: Path) -> None:
        self._root = root
        self._inotify: Any = None
        # A watch follows its file through renames and hard links, so it can have several paths.
        self._watches: dict[int, tuple[str, ...]] = {}
        self._touched: set[str] | None = None
        self._allowance = 0
        if sys.platform == "linux" and len(self._open) < _MOST_FEEDS:
            from inotify_simple import INotify

            try:
                if _is_local(root):
                    limit = int(Path("/proc/sys/fs/inotify/max_user_watches").read_text())
                    self._allowance, self._inotify = limit // _SHARE_OF_WATCHES, INotify()
                    self._open.add(self)
            except OSError:
                pass

    def touched(self) -> set[str] | None:
        """Return the paths that may have changed since `take`, or None if any may."""
        if self._inotify is None:
            return None
        from inotify_simple import flags

        for event in self._inotify.read(timeout=0):
            if event.mask & (flags.Q_OVERFLOW | flags.UNMOUNT):
                self.lose_track()
            if self._touched is not None:
                paths = self._watches.get(event.wd, ())
                self._touched.update(join(path, event.name) if event.name else path for path in paths)
            if event.mask & flags.IGNORED:
                self._watches.pop(event.wd, None)
        return self._touched

    def take(self) -> set[str] | None:
        """Return what was touched, and start afresh. Call this before looking at the files."""
        touched, self._touched = self.touched(), set()
        return touched

    def lose_track(self) -> None:
        self._touched = None

    def watch(self, paths: Iterable[str]) -> None:
        if self._inotify is None:
            return
        from inotify_simple import flags, masks

        paths = list(paths)
        if len(paths) + sum(len(feed._watches) for feed in self._open) > self._allowance:
            self.close()
            return
        mask = int(masks.ALL_EVENTS & ~(flags.ACCESS | flags.OPEN | flags.CLOSE_NOWRITE) | flags.DONT_FOLLOW)
        for path in paths:
            try:
                watch = self._inotify.add_watch(f"{self._root}/{path}", mask)
            except (FileNotFoundError, NotADirectoryError, PermissionError):
                # Its folder is watched, and will tell when that changes.
                continue
            except OSError:
                self.close()
                return
            if path not in (known := self._watches.get(watch, ())):
                self._watches[watch] = (*known, path)
                # It may have changed just before it was watched.
                if self._touched is not None:
                    self._touched.add(path)

    def close(self) -> None:
        if self._inotify is not None:
            self._inotify.close()
            self._inotify = None
            self._open.discard(self)


def _is_local(root: Path) -> bool:
    """Say whether every write below the root goes through this kernel."""
    lines = os.fsdecode(Path("/proc/self/mounts").read_bytes()).splitlines()
    mounts = {Path(line.split()[1].replace("\\040", " ")): line.split()[2] for line in lines}
    holder = next((mounts[folder] for folder in (root, *root.parents) if folder in mounts), None)
    below = {kind for folder, kind in mounts.items() if folder.is_relative_to(root)}
    return {holder, *below} <= _LOCAL_FILE_SYSTEMS
