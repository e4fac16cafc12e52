"""From the `repo` and `branch` of a call to its scope. Nothing is guessed: ambiguity is refused."""

import os
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from sqlite3 import Connection
from typing import Literal, NamedTuple

from memory_mcp.database.notes import NotesDatabase
from memory_mcp.errors import RefusalError
from memory_mcp.scopes import gitdir, identity, registry, sightings
from memory_mcp.scopes.folders import HOW_TO_NAME, Folders
from memory_mcp.scopes.gitdir import HEADS, Worktree
from memory_mcp.scopes.identity import Location
from memory_mcp.scopes.model import MAIN, Checkout, MoveNotes, Repository, Scope
from memory_mcp.scopes.names import branch_name, folded, repository_name
from memory_mcp.settings import Settings

# read:  for notes. There may be no checkout.
# write: for a new note. The branch must be certain, and main must be named.
# code:  the scope has a checkout, and it is that of the scope's branch.
# index: like code, and the folder may be one without git, or a subfolder that becomes an alias.
Purpose = Literal["read", "write", "code", "index"]

_MAX_LISTED = 30
_MAX_PATH_LENGTH = 4096


class UnknownRepositoryError(RefusalError):
    def __init__(self, name: str, known: list[str]) -> None:
        super().__init__(f"No repository is called {name}. {_known_names(known)} {HOW_TO_NAME}")
        self.known = known


class Repositories:
    # Whether callers may be other people than the user who runs this process.
    is_shared = False

    def __init__(self, settings: Settings, database: NotesDatabase, move_notes: MoveNotes) -> None:
        self.settings = settings
        self.database = database
        self.move_notes = move_notes
        self.folders = Folders(str(settings.home))

    def resolve(self, repo: str, branch: str | None = None, purpose: Purpose = "read") -> Scope:
        with ExitStack() as changes:
            return _Resolution(self, purpose, changes).scope(repo, branch_name(branch) if branch else None)

    def known(self) -> list[Repository]:
        with self.database.read() as db:
            return registry.repositories(db)

    def locations(self, repository: Repository) -> list[Location]:
        with self.database.read() as db:
            return registry.locations(db, repository.id)

    def follow_renames(self, repository: Repository, branches: Iterable[str] = ()) -> None:
        """Catch up with every branch that has been seen, and with these."""
        for location in self.locations(repository):
            with self.database.read() as db:
                names = {*branches, *sightings.recorded(db, location)}
                behind = sightings.outdated(db, location, names)
            if behind:
                with self.database.write() as db:
                    sightings.record(db, location, behind, self.move_notes)


class _Target(NamedTuple):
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


class _Resolution:
    """One call's way to its scope. What it records on the way is undone if it ends in a refusal."""

    def __init__(self, repositories: Repositories, purpose: Purpose, changes: ExitStack) -> None:
        self._repositories = repositories
        self._database = repositories.database
        self._folders = repositories.folders
        self._purpose = purpose
        self._changes = changes
        self._warnings: list[str] = []

    def scope(self, repo: str, branch: str | None) -> Scope:
        if len(repo) > _MAX_PATH_LENGTH or "\0" in repo:
            raise RefusalError(f"`repo` is neither a path nor a name. {HOW_TO_NAME}")
        path = os.path.expanduser(repo)
        if os.path.isabs(path):
            target = self._by_path(path)
        else:
            name = repository_name(repo)
            if self._purpose == "write" and not branch:
                raise RefusalError(
                    f"A note saved by the name {name} needs `branch`. Pass the branch that you are on, "
                    "or the absolute path of your working tree as `repo`."
                )
            target = self._by_name(name)
        key: str | None
        if branch:
            target = self._catch_up(target, branch)
            key, worktree = self._on_branch(target, branch)
        else:
            worktree = target.worktree or self._choose(target, target.worktrees(), refuse=True)
            if worktree and worktree.git_dir:
                target = self._catch_up(target, gitdir.current_branch(worktree.git_dir))
            key = self._as_checked_out(target, worktree)
        checkout = _checkout(worktree) if worktree else None
        return Scope(target.repository, key or MAIN, checkout, target.folder, tuple(self._warnings), not key)

    def _write(self) -> Connection:
        return self._changes.enter_context(self._database.write())

    # Which repository

    def _by_path(self, path: str) -> _Target:
        folder = self._folders.locate(path)
        worktree = self._folders.worktree_around(folder) or self._plain_folder(folder)
        target = self._target(self._identify(worktree).repository)._replace(worktree=worktree)
        if self._purpose != "index" or folder == worktree.root or not os.path.isdir(path):
            return target
        subfolder = Path(folder).relative_to(worktree.root).as_posix()
        self._write().execute(
            "INSERT OR IGNORE INTO aliases VALUES (?, ?)", (target.repository.id, subfolder)
        )
        return target._replace(folder=subfolder)

    def _plain_folder(self, folder: str) -> Worktree:
        with self._database.read() as db:
            for above in self._folders.upwards(folder):
                if registry.location_at(db, above):
                    return Worktree(above)
        self._folders.require_plain_project(folder)
        if self._purpose != "index":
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
        location, warnings = registry.register(
            self._write(), worktree, described, self._repositories.move_notes
        )
        self._warnings += warnings
        return location

    def _target(self, repository_id: str, folder: str | None = None) -> _Target:
        with self._database.read() as db:
            return _Target(
                registry.repository(db, repository_id), registry.locations(db, repository_id), None, folder
            )

    def _known_as(self, name: str) -> list[_Target]:
        with self._database.read() as db:
            return [self._target(*match) for match in registry.named(db, name)]

    def _by_name(self, name: str) -> _Target:
        targets = self._known_as(name)
        present = [target for target in targets if not all(place.is_gone for place in target.locations)]
        if len(present) == 1:
            return self._with_own_clone(present[0], name)
        if not present and (nearby := self._nearby(name)):
            return self._by_path(nearby)._replace(worktree=None)
        if len(candidates := present or targets) > 1:
            raise RefusalError(
                f"{name} could mean any of these: {_listed(map(_address, candidates))}. Pass one as `repo`."
            )
        if targets:
            return targets[0]
        known = sorted({repository.name for repository in self._repositories.known()})
        if self._purpose != "write":
            raise UnknownRepositoryError(name, known)
        db = self._write()
        # Another process may have started it while this one waited for the lock.
        if targets := self._known_as(name):
            return targets[0]
        self._warnings.append(f"{name} is a new repository, with notes and no code. {_known_names(known)}")
        return _Target(registry.create(db, name, "main"), [])

    def _with_own_clone(self, target: _Target, name: str) -> _Target:
        """Take account of the server's own checkout, which may have this name and not have been seen."""
        own = self._own_worktree()
        if not own or folded(identity.clone_name(own)) != folded(name):
            return target
        if any(place.path == own.location for place in target.locations):
            return self._target(self._identify(own).repository, target.folder)
        if identity.find_relative(identity.describe(own, None), target.locations):
            return self._target(self._identify(own).repository, target.folder)
        self._warnings.append(f"{name} means {_address(target)}. For {own.root}, pass that path as `repo`.")
        return target

    def _nearby(self, name: str) -> str | None:
        """Return the server's working folder if it has this name, or else the workspace's folder that has."""
        own = self._own_worktree()
        if own and folded(name) in (folded(identity.clone_name(own)), folded(os.path.basename(own.root))):
            return own.root
        folders = [] if own else [os.path.realpath(os.curdir)]
        workspace = self._repositories.settings.workspace_root
        if workspace and workspace.is_dir():
            folders += sorted(map(str, workspace.iterdir()), key=lambda path: os.path.basename(path) != name)
        usable = os.path.isdir if self._purpose in ("code", "index") else gitdir.worktree_at
        return next((f for f in folders if folded(os.path.basename(f)) == folded(name) and usable(f)), None)

    def _own_worktree(self) -> Worktree | None:
        with suppress(OSError):
            return self._folders.worktree_around(os.getcwd())
        return None

    # Which branch, and which checkout

    def _catch_up(self, target: _Target, branch: str | None) -> _Target:
        """Record where the branch and main are now, and follow them if they were renamed."""
        default = target.repository.default_branch
        for location in target.locations:
            with self._database.read() as db:
                # A note may be written for a branch before the branch is made.
                wanted = self._purpose == "write"
                behind = sightings.outdated(db, location, {branch or default, default}, even_absent=wanted)
            if behind:
                db = self._write()
                sightings.record(db, location, behind, self._repositories.move_notes)
                target = target._replace(repository=registry.repository(db, target.repository.id))
        return target

    def _on_branch(self, target: _Target, branch: str) -> tuple[str, Worktree | None]:
        key, name = target.key_of(branch), target.repository.name
        if key != MAIN and target.locations and not any(place.has_git for place in target.locations):
            raise RefusalError(f'{name} is a folder without git, so it has only main. Pass `branch`: "main".')
        needs_code = self._purpose in ("code", "index")
        if target.worktree and (not needs_code or target.key_at(target.worktree) == key):
            worktree: Worktree | None = target.worktree
        else:
            holders = [tree for tree in target.worktrees() if target.key_at(tree) == key]
            if not holders and needs_code:
                raise RefusalError(
                    f"{branch} is not checked out anywhere, so its code can't be read. Check it out, or pass "
                    f"one of the checkouts of {name} as `repo`: {_checkouts(target.worktrees())}."
                )
            # Notes need no checkout, so several clones on one branch are no reason to refuse them.
            worktree = self._choose(target, holders, refuse=needs_code)
        exists = key == MAIN or (worktree and target.key_at(worktree) == key) or target.has_branch(branch)
        if self._purpose == "write" and target.locations and not exists:
            self._warnings.append(f"{name} has no branch {branch}. The note is kept under that name.")
        return key, worktree

    def _as_checked_out(self, target: _Target, worktree: Worktree | None) -> str | None:
        if not worktree:
            if self._purpose != "read":
                raise RefusalError(
                    f"{target.repository.name} has notes, but no checkout is known. {HOW_TO_NAME}"
                )
            return MAIN
        key = target.key_at(worktree)
        if self._purpose == "write" and key == MAIN:
            main = target.repository.default_branch
            raise RefusalError(
                f"This note would go to {main}, which every branch reads and which changes only on purpose. "
                f'If it belongs there, pass `branch`: "{main}". Otherwise pass the branch that it is for.'
            )
        if self._purpose == "write" and not key:
            raise RefusalError(f"HEAD is detached in {worktree.root}. Pass `branch`: where the note belongs.")
        if not key:
            self._warnings.append("HEAD is detached, so the notes are those of main.")
        return key

    def _choose(self, target: _Target, worktrees: list[Worktree], refuse: bool) -> Worktree | None:
        """Return the server's own checkout, or else the only one."""
        if len(worktrees) <= 1:
            return next(iter(worktrees), None)
        if (own := self._own_worktree()) in worktrees:
            return own
        if refuse:
            raise RefusalError(
                f"{target.repository.name} has several checkouts: {_checkouts(worktrees)}. "
                "Pass the path of one as `repo`, or pass `branch`."
            )
        return None


def _checkout(worktree: Worktree) -> Checkout:
    return Checkout(Path(worktree.root), Path(worktree.git_dir) if worktree.git_dir else None)


def _address(target: _Target) -> str:
    """Return what to pass as `repo` to mean this target and no other."""
    trees = target.worktrees()
    return str(Path(trees[0].root, target.folder or "")) if trees else target.repository.id


def _checkouts(worktrees: list[Worktree]) -> str:
    def branch(tree: Worktree) -> str:
        return (gitdir.current_branch(tree.git_dir) or "detached") if tree.git_dir else "no git"

    return _listed(f"{tree.root} ({branch(tree)})" for tree in worktrees) or "none is known"


def _known_names(names: list[str]) -> str:
    return f"Known repositories: {_listed(names)}." if names else "No other repository is known yet."


def _listed(items: Iterable[str]) -> str:
    items = list(items)
    more = f" and {len(items) - _MAX_LISTED} more" if len(items) > _MAX_LISTED else ""
    return ", ".join(items[:_MAX_LISTED]) + more
