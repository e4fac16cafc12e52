"""From a path to the working tree around it, and the folders that are never read."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress

from memory_mcp.errors import RefusalError
from memory_mcp.scopes.gitdir import Worktree, worktree_at

HOW_TO_NAME = "Pass the absolute path of a project as `repo` (`--repo` on the command line)."


class Folders:
    def __init__(self, memory_home: str) -> None:
        self._memory_home = memory_home
        self._user_home = os.path.realpath(os.path.expanduser("~"))

    def locate(self, path: str) -> str:
        """Return the real folder that a path names, or that holds the file that it names."""
        if not os.path.exists(path):
            raise RefusalError(f"{path} does not exist. {HOW_TO_NAME}")
        path = _as_on_disk(os.path.realpath(path))
        if is_within(path, self._memory_home):
            raise RefusalError(f"{path} is memory-mcp's own data, not a project. {HOW_TO_NAME}")
        if is_within(self._user_home, path) or path == os.path.dirname(path):
            what = "the file-system root" if path == os.path.dirname(path) else "or holds your home folder"
            raise RefusalError(f"{path} is {what}, which is never read. {HOW_TO_NAME}")
        return path if os.path.isdir(path) else os.path.dirname(path)

    def upwards(self, folder: str) -> Iterator[str]:
        """Yield a folder and those above it, stopping short of home, where a repository holds dotfiles."""
        while folder != self._user_home and folder != (parent := os.path.dirname(folder)):
            yield folder
            folder = parent

    def worktree_around(self, folder: str) -> Worktree | None:
        return next(filter(None, map(worktree_at, self.upwards(folder))), None)

    def own_worktree(self) -> Worktree | None:
        """Return the one that this process was started in."""
        with suppress(OSError):
            return self.worktree_around(os.getcwd())
        return None

    def require_plain_project(self, folder: str) -> None:
        """Refuse a folder without git that must not be indexed."""
        self.locate(folder)
        if folder.startswith(os.path.join(self._user_home, ".")):
            raise RefusalError(
                f"{folder} is not a git checkout, and a hidden folder of your home may hold credentials, "
                f"so it is never read. {HOW_TO_NAME}"
            )
        if os.path.isfile(os.path.join(folder, ".git")):
            raise RefusalError(
                f"{folder} is a worktree that has lost its repository. "
                "Run `git worktree repair` in the main checkout."
            )
        if all(os.path.exists(os.path.join(folder, name)) for name in ("HEAD", "objects", "refs")):
            raise RefusalError(f"{folder} is a bare repository. Pass the path of one of its worktrees.")


def _as_on_disk(path: str) -> str:
    """macOS finds a path in any case, and unlike on Windows `realpath` leaves the case as it was typed."""
    if sys.platform == "darwin":
        import fcntl

        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            spelt = os.fsdecode(fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024)).partition(b"\0")[0])
        finally:
            os.close(descriptor)
        if spelt.casefold() == path.casefold():
            return spelt
    return path


def is_within(path: str, folder: str) -> bool:
    return os.path.normcase(os.path.join(path, "")).startswith(os.path.normcase(os.path.join(folder, "")))
