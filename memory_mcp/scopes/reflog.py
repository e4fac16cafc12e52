"""Git's reflogs: the only record of what a branch was called, and of whether work was done on it."""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from memory_mcp.scopes import gitdir
from memory_mcp.scopes.git import git_lines

_MAKES_COMMIT = ("commit", "cherry-pick", "revert", "am:")
_STARTS = ("branch: Created from ", "branch: Reset to ")


class Entry(NamedTuple):
    commit: str
    time: int
    message: str

    @property
    def rename(self) -> tuple[str, str] | None:
        found = re.match(r"Branch: renamed refs/heads/(\S+) to refs/heads/(\S+)", self.message)
        return (found[1], found[2]) if found else None

    @property
    def switch(self) -> tuple[str, str] | None:
        found = re.match(r"checkout: moving from (\S+) to (\S+)", self.message)
        return (found[1], found[2]) if found else None

    def starts_work(self, branch: str) -> bool:
        """Whether the branch began here, as opposed to being fetched back from its remote."""
        return self.message.startswith(_STARTS) and not self.message.endswith(f"/{branch}")


def read(git_dir: str, ref: str) -> list[Entry]:
    """Return the entries of `HEAD` or of a full ref name, oldest first."""
    if gitdir.reftables(git_dir):
        options = ("--walk-reflogs", "--date=unix", "--format=%H %gd %gs", ref, "--")
        lines = reversed(git_lines(git_dir, "log", *options, accept=(0, 128)))
        text, pattern = "\n".join(lines), r"(?m)^(\w+) \S+@\{(\d+)\} ?(.*)"
    else:
        try:
            with open(os.path.join(git_dir, "logs", ref), encoding="utf-8", errors="replace") as file:
                text, pattern = file.read(), r"(?m)^\w+ (\w+) [^>\n]*> (\d+) \S+\t?(.*)"
        except OSError:
            return []
    return [Entry(commit, int(time), message) for commit, time, message in re.findall(pattern, text)]


def version(common_dir: str, ref: str) -> str:
    """Return a value that changes whenever a reflog does."""
    return gitdir.stamp(os.path.join(common_dir, "logs", ref)) or gitdir.reftables(common_dir)


def shows_work(entries: Iterable[Entry], branch: str, worked: bool | None = None) -> bool | None:
    """Return whether a branch has a commit of its own after these entries, or None if they do not say."""
    made = set()
    for entry in entries:
        if entry.message.startswith(_MAKES_COMMIT) and not entry.message.endswith(": fast-forward"):
            made.add(entry.commit)
            worked = True
        elif entry.starts_work(branch):
            worked = False
        elif entry.message.startswith("reset"):
            worked = entry.commit in made or None
        elif not entry.rename:
            # A pull or a rebase may bring commits that were made on the branch elsewhere.
            worked = worked or None
    return worked


def by_branch(head_log: list[Entry]) -> dict[str, list[Entry]]:
    """Sort the entries of a HEAD by the branch that it was on, under each name that the branch has had.

    They outlive that branch's own reflog.
    """
    earlier: dict[str, set[str]] = {}
    logs: dict[str, list[Entry]] = {}
    stay: list[Entry] = []
    for entry in head_log:
        if entry.switch:
            for name in {entry.switch[0], *earlier.get(entry.switch[0], ())}:
                logs.setdefault(name, []).extend(stay)
            stay = []
        elif entry.rename:
            old, new = entry.rename
            earlier.setdefault(new, set()).update({old}, earlier.pop(old, ()))
        else:
            stay.append(entry)
    return logs
