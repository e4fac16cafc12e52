"""Which repository a path or a name means."""

import os
from contextlib import ExitStack
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from memory_mcp.database.notes import NotesDatabase
from memory_mcp.errors import RefusalError
from memory_mcp.scopes import gitdir, identity, registry
from memory_mcp.scopes.folders import HOW_TO_NAME, Folders
from memory_mcp.scopes.gitdir import HEADS, Worktree
from memory_mcp.scopes.identity import Location
from memory_mcp.scopes.model import MAIN, MoveNotes, Purpose, Repository
from memory_mcp.scopes.names import folded, listed


class UnknownRepositoryError(RefusalError):
    def __init__(self, name: str, known: list[str]) -> None:
        super().__init__(f"No repository is called {name}. {_known_names(known)} {HOW_TO_NAME}")
        self.known = known


class Target(NamedTuple):
    """What `repo` alone says."""

    repository: Repository
    locations: list[Location]
    # Set when `repo` is a path.
    worktree: Worktree | None = None
    folder: str | None = None

    def worktrees(self) -> list[Worktree]:
        return list(dict.fromkeys(tree for location in self.locations for tree in location.worktrees()))

    def has_branch(self, branch: str) -> bool:
        return any(place.has_git and gitdir.commit_of(place.path, HEADS + branch) for place in self.locations)

    def key_of(self, branch: str) -> str:
        is_main = branch == self.repository.default_branch or (
            branch == "main" and not self.has_branch(branch)
        )
        return MAIN if is_main else branch

    def key_at(self, worktree: Worktree) -> str | None:
        """Return the scope that a worktree is on, or None if its HEAD is detached."""
        if not worktree.git_dir:
            return MAIN
        branch = gitdir.current_branch(worktree.git_dir)
        return branch and self.key_of(branch)


class Lookup:
    """One call's look-up. What it writes is kept until `changes` closes, and undone by a refusal."""

    def __init__(
        self,
        database: NotesDatabase,
        folders: Folders,
        workspace: Path | None,
        move_notes: MoveNotes,
        purpose: Purpose,
        changes: ExitStack,
    ) -> None:
        self.purpose = purpose
        self.warnings: list[str] = []
        self._database, self._folders, self._workspace = database, folders, workspace
        self._move_notes, self._changes = move_notes, changes

    def write(self) -> Connection:
        return self._changes.enter_context(self._database.write())

    def by_path(self, path: str) -> Target:
        folder = self._folders.locate(path)
        worktree = self._folders.worktree_around(folder) or self._plain_folder(folder)
        target = self._target(self._identify(worktree).repository)._replace(worktree=worktree)
        if self.purpose != "index" or folder == worktree.root or not os.path.isdir(path):
            return target
        subfolder = Path(folder).relative_to(worktree.root).as_posix()
        self.write().execute("INSERT OR IGNORE INTO aliases VALUES (?, ?)", (target.repository.id, subfolder))
        return target._replace(folder=subfolder)

    def _plain_folder(self, folder: str) -> Worktree:
        with self._database.read() as db:
            for above in self._folders.upwards(folder):
                if registry.location_at(db, above):
                    return Worktree(above)
        self._folders.require_plain_project(folder)
        if self.purpose != "index":
            raise RefusalError(
                f"{folder} is not in a git checkout. If it is a project, index it first "
                f"(index_codebase, or `memory-mcp index`). Otherwise: {HOW_TO_NAME}"
            )
        return Worktree(folder)

    def _identify(self, worktree: Worktree) -> Location:
        with self._database.read() as db:
            location = registry.location_at(db, worktree.location)
        if location and location.describes(worktree):
            return location
        described = identity.describe(worktree, location)
        location, warnings = registry.register(self.write(), worktree, described, self._move_notes)
        self.warnings += warnings
        return location

    def _target(self, repository_id: str, folder: str | None = None) -> Target:
        with self._database.read() as db:
            return Target(
                registry.repository(db, repository_id), registry.locations(db, repository_id), None, folder
            )

    def _known_as(self, name: str) -> list[Target]:
        with self._database.read() as db:
            return [self._target(*match) for match in registry.named(db, name)]

    def by_name(self, name: str) -> Target:
        targets = self._known_as(name)
        present = [target for target in targets if not all(place.is_gone for place in target.locations)]
        if len(present) == 1:
            return self._with_own_clone(present[0], name)
        if not present and (nearby := self._nearby(name)):
            return self.by_path(nearby)._replace(worktree=None)
        if len(candidates := present or targets) > 1:
            raise RefusalError(
                f"{name} could mean any of these: {listed(map(_address, candidates))}. Pass one as `repo`."
            )
        if targets:
            return targets[0]
        with self._database.read() as db:
            known = sorted({repository.name for repository in registry.repositories(db)})
        if self.purpose != "write":
            raise UnknownRepositoryError(name, known)
        db = self.write()
        # Another process may have started it while this one waited for the lock.
        if targets := self._known_as(name):
            return targets[0]
        self.warnings.append(f"{name} is a new repository, with notes and no code. {_known_names(known)}")
        return Target(registry.create(db, name, "main"), [])

    def _with_own_clone(self, target: Target, name: str) -> Target:
        """Take account of the server's own checkout, which may have this name and not have been seen."""
        own = self._folders.own_worktree()
        if not own or folded(identity.clone_name(own)) != folded(name):
            return target
        if any(place.path == own.location for place in target.locations):
            return self._target(self._identify(own).repository, target.folder)
        if identity.find_relative(identity.describe(own, None), target.locations):
            return self._target(self._identify(own).repository, target.folder)
        self.warnings.append(f"{name} means {_address(target)}. For {own.root}, pass that path as `repo`.")
        return target

    def _nearby(self, name: str) -> str | None:
        """Return the server's working folder if it has this name, or else the workspace's folder that has."""
        own = self._folders.own_worktree()
        if own and folded(name) in (folded(identity.clone_name(own)), folded(os.path.basename(own.root))):
            return own.root
        folders = [] if own else [os.path.realpath(os.curdir)]
        workspace = self._workspace
        if workspace and workspace.is_dir():
            folders += sorted(map(str, workspace.iterdir()), key=lambda path: os.path.basename(path) != name)
        usable = os.path.isdir if self.purpose in ("code", "index") else gitdir.worktree_at
        return next((f for f in folders if folded(os.path.basename(f)) == folded(name) and usable(f)), None)


def _address(target: Target) -> str:
    """Return what to pass as `repo` to mean this target and no other."""
    trees = target.worktrees()
    return str(Path(trees[0].root, target.folder or "")) if trees else target.repository.id


def _known_names(names: list[str]) -> str:
    return f"Known repositories: {listed(names)}." if names else "No other repository is known yet."
