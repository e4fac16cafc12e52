"""What a call is about: a repository, one of its branches, and perhaps a working tree."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection
from typing import Literal

# The reserved scope of the default branch. Git allows no `:` in a branch name, so none can collide with it.
MAIN = ":main"

# read:  for notes. There may be no checkout.
# write: for a new note. The branch must be certain, and main must be named.
# code:  the scope has a checkout, and it is that of the scope's branch.
# index: like code, and the folder may be one without git, or a subfolder that becomes an alias.
Purpose = Literal["read", "write", "code", "index"]

# Carries notes from one (repository id, scope key) to another. With None as the keys, it carries every scope.
MoveNotes = Callable[[Connection, tuple[str, str | None], tuple[str, str | None]], None]


@dataclass(frozen=True)
class Repository:
    id: str
    name: str
    default_branch: str


@dataclass(frozen=True)
class Checkout:
    root: Path
    # None for a folder without git.
    git_dir: Path | None


@dataclass(frozen=True)
class Scope:
    repository: Repository
    # What notes are stored under: a branch name, or MAIN.
    key: str
    # None for a repository that only has notes, or a branch that is checked out nowhere.
    checkout: Checkout | None
    # The subfolder that an alias stands for: the default `path` filter.
    folder: str | None = None
    warnings: tuple[str, ...] = ()
    # HEAD is on no branch and the call named none, so `key` is MAIN only for want of a better one.
    detached: bool = False

    @property
    def branch(self) -> str:
        """The branch as replies name it."""
        return self.repository.default_branch if self.key == MAIN else self.key
