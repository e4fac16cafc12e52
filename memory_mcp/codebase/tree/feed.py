"""Asking the operating system whether anything was touched, which is cheaper than looking at every file.

Linux queues an inotify event before the write that causes it returns, so an empty queue is proof. Files are
watched as well as folders, which covers writes through a hard link. Wherever there is no such proof (another
system, a network or shared file system, too many files) the feed always says that something may have changed.
"""

import os
import sys
import weakref
from collections.abc import Iterable
from pathlib import Path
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
        self._watches: set[int] = set()
        self._quiet = False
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

    def is_quiet(self) -> bool:
        """Say whether it is certain that nothing watched has changed since `reset`."""
        if self._inotify is None:
            return False
        from inotify_simple import flags

        for event in self._inotify.read(timeout=0):
            self._quiet = False
            if event.mask & flags.IGNORED:
                self._watches.discard(event.wd)
        return self._quiet

    def reset(self) -> None:
        """Call this before looking at the files."""
        self.is_quiet()
        self._quiet = True

    def watch(self, paths: Iterable[str]) -> None:
        if self._inotify is None:
            return
        from inotify_simple import flags, masks

        paths = list(paths)
        if len(paths) + sum(len(feed._watches) for feed in self._open) > self._allowance:
            self.close()
            return
        mask = int(masks.ALL_EVENTS & ~(flags.ACCESS | flags.OPEN | flags.CLOSE_NOWRITE) | flags.DONT_FOLLOW)
        before = len(self._watches)
        for path in paths:
            try:
                self._watches.add(self._inotify.add_watch(f"{self._root}/{path}", mask))
            except (FileNotFoundError, NotADirectoryError, PermissionError):
                # Its folder is watched, and will tell when that changes.
                continue
            except OSError:
                self.close()
                return
        if len(self._watches) > before:
            # It may have changed just before it was watched.
            self._quiet = False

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
