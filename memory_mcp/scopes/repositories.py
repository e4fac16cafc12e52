"""From the `repo` and `branch` of a call to its scope. Nothing is guessed: ambiguity is refused."""

import os
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from memory_mcp.database.notes import NotesDatabase
from memory_mcp.errors import RefusalError
from memory_mcp.scopes import gitdir, registry, sightings
from memory_mcp.scopes.folders import HOW_TO_NAME, Folders
from memory_mcp.scopes.gitdir import Worktree
from memory_mcp.scopes.identity import Location
from memory_mcp.scopes.lookup import Lookup, Target
from memory_mcp.scopes.model import MAIN, Checkout, MoveNotes, Purpose, Repository, Scope
from memory_mcp.scopes.names import branch_name, is_path, listed, repository_name
from memory_mcp.settings import Settings

_MAX_PATH_LENGTH = 4096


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
            workspace = self.settings.workspace_root
            lookup = Lookup(self.database, self.folders, workspace, self.move_notes, purpose, changes)
            return _Resolution(self, lookup).scope(repo, branch_name(branch) if branch else None)

    def resolve_any(self, repo: str, branch: str | None = None) -> Scope:
        """Resolve a call that is the same from every checkout, so that a name need not say which."""
        return self.resolve(repo, branch or (None if is_path(repo) else "main"))

    def resolve_main(self, repo: str) -> Scope:
        """Resolve a call about a repository as a whole."""
        return self.resolve(repo, "main")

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


class _Resolution:
    """Which branch and which checkout one call means."""

    def __init__(self, repositories: Repositories, lookup: Lookup) -> None:
        self._repositories, self._lookup, self._purpose = repositories, lookup, lookup.purpose

    def scope(self, repo: str, branch: str | None) -> Scope:
        if len(repo) > _MAX_PATH_LENGTH or "\0" in repo:
            raise RefusalError(f"`repo` is neither a path nor a name. {HOW_TO_NAME}")
        if is_path(repo):
            target = self._lookup.by_path(os.path.expanduser(repo))
        else:
            name = repository_name(repo)
            if self._purpose == "write" and not branch:
                raise RefusalError(
                    f"A note saved by the name {name} needs `branch`. Pass the branch that you are on, "
                    "or the absolute path of your working tree as `repo`."
                )
            target = self._lookup.by_name(name)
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
        return Scope(
            target.repository, key or MAIN, checkout, target.folder, tuple(self._lookup.warnings), not key
        )

    def _catch_up(self, target: Target, branch: str | None) -> Target:
        """Record where the branch and main are now, and follow them if they were renamed."""
        default = target.repository.default_branch
        for location in target.locations:
            with self._repositories.database.read() as db:
                # A note may be written for a branch before the branch is made.
                wanted = self._purpose == "write"
                behind = sightings.outdated(db, location, {branch or default, default}, even_absent=wanted)
            if behind:
                db = self._lookup.write()
                sightings.record(db, location, behind, self._repositories.move_notes)
                target = target._replace(repository=registry.repository(db, target.repository.id))
        return target

    def _on_branch(self, target: Target, branch: str) -> tuple[str, Worktree | None]:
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
            self._lookup.warnings.append(f"{name} has no branch {branch}. The note is kept under that name.")
        return key, worktree

    def _as_checked_out(self, target: Target, worktree: Worktree | None) -> str | None:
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
            self._lookup.warnings.append("HEAD is detached, so the notes are those of main.")
        return key

    def _choose(self, target: Target, worktrees: list[Worktree], refuse: bool) -> Worktree | None:
        """Return the server's own checkout, or else the only one."""
        if len(worktrees) <= 1:
            return next(iter(worktrees), None)
        if (own := self._repositories.folders.own_worktree()) in worktrees:
            return own
        if refuse:
            raise RefusalError(
                f"{target.repository.name} has several checkouts: {_checkouts(worktrees)}. "
                "Pass the path of one as `repo`, or pass `branch`."
            )
        return None


def _checkout(worktree: Worktree) -> Checkout:
    return Checkout(Path(worktree.root), Path(worktree.git_dir) if worktree.git_dir else None)


def _checkouts(worktrees: list[Worktree]) -> str:
    def branch(tree: Worktree) -> str:
        return (gitdir.current_branch(tree.git_dir) or "detached") if tree.git_dir else "no git"

    return listed(f"{tree.root} ({branch(tree)})" for tree in worktrees) or "none is known"
