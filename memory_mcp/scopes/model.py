"""What a call is about: a repository, one of its branches, and perhaps a working tree."""

from dataclasses import dataclass
from pathlib import Path

# The reserved scope of the default branch. Git allows no `:` in a branch name, so none can collide with it.
MAIN = ":main"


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

    @property
    def branch(self) -> str:
        """The branch as replies name it."""
        return self.repository.default_branch if self.key == MAIN else self.key
