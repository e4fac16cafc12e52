"""What has become of branches: where they are checked out, and whether they were merged or deleted."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from memory_mcp.scopes import gitdir, reflog, sightings
from memory_mcp.scopes.git import git_lines, refs
from memory_mcp.scopes.gitdir import HEADS
from memory_mcp.scopes.identity import Location
from memory_mcp.scopes.merges import merged_tips
from memory_mcp.scopes.model import MAIN, Repository, Scope
from memory_mcp.scopes.repositories import Repositories
from memory_mcp.scopes.sightings import Sighting

_REMOTES = "refs/remotes/"
_MERGE_SUBJECT = (
    r"Merge (?:branch '(\S+)'|remote-tracking branch '[^/]+/(\S+)'|pull request #\d+ from [^/]+/(\S+))"
)


@dataclass(frozen=True)
class BranchState:
    # For a deleted branch, the last that is known.
    tip: str | None = None
    exists: bool = False
    merged: bool = False
    checkouts: tuple[Path, ...] = ()
    # When the name was taken for new work, in whole seconds. Older notes belong to the earlier branch.
    reused_at: float | None = None

    @property
    def deleted(self) -> bool:
        return self.tip is not None and not self.exists


def branch_states(
    repositories: Repositories, repository: Repository, branches: Iterable[str]
) -> dict[str, BranchState]:
    states = dict.fromkeys(branches, BranchState())
    names = [name for name in states if name != MAIN]
    repositories.follow_renames(repository, names)
    for location in repositories.locations(repository) if names else ():
        if location.has_git and not location.is_gone:
            with repositories.database.read() as db:
                seen = sightings.recorded(db, location)
            for name, state in _states_in(location, repository.default_branch, names, seen).items():
                states[name] = _combined(states[name], state)
    return states


def reused_at(repositories: Repositories, scope: Scope) -> float | None:
    """Return when the name of the scope's branch was taken for new work, if it was."""
    with repositories.database.read() as db:
        (time,) = db.execute(
            "SELECT max(reused_at) FROM sightings JOIN locations ON path = location "
            "WHERE repository = ? AND branch = ?",
            (scope.repository.id, scope.key),
        ).fetchone()
    return float(time) if time else None


def branches_at_head(scope: Scope) -> list[str]:
    """Return the local branches that point at or contain the commit that is checked out."""
    if not scope.checkout or not scope.checkout.git_dir:
        return []
    holders = refs(scope.checkout.root, "--contains=HEAD")
    return [ref.removeprefix(HEADS) for ref in holders if ref.startswith(HEADS)]


def _states_in(
    location: Location, default: str, names: list[str], seen: dict[str, Sighting]
) -> dict[str, BranchState]:
    commits = refs(location.path)
    remote = {ref.split("/", 3)[-1]: tip for ref, tip in commits.items() if ref.startswith(_REMOTES)}
    mains = {
        tip
        for ref, tip in commits.items()
        if re.fullmatch(rf"refs/(heads|remotes/[^/]+)/{re.escape(default)}", ref)
    }
    last = {name: seen.get(name, Sighting()) for name in names}
    deleted = [name for name in names if HEADS + name not in commits]
    if deleted:
        last |= _last_traces(location, {name: last[name] for name in deleted}, remote)
    tips: dict[str, bool] = {}
    for tip, worked in ((s.tip, s.worked) for s in last.values() if s.tip and s.worked != 0):
        tips[tip] = bool(worked) or tips.get(tip, False)
    merged = merged_tips(location.path, mains, tips)
    # Commits that were made, merged and deleted unseen leave only the subject of the merge.
    unseen = {name: last[name] for name in deleted if not last[name].worked}
    named_by_merges = _named_by_merges(location, mains, unseen) if unseen and mains else set()
    checkouts: dict[str | None, tuple[Path, ...]] = {}
    for tree in location.worktrees():
        branch = gitdir.current_branch(tree.git_dir) if tree.git_dir else None
        checkouts[branch] = (*checkouts.get(branch, ()), Path(tree.root))
    return {
        name: BranchState(
            tip=sighting.tip,
            exists=HEADS + name in commits or name in checkouts,
            merged=(sighting.tip in merged and sighting.worked != 0) or name in named_by_merges,
            checkouts=checkouts.get(name, ()),
            reused_at=sighting.reused_at,
        )
        for name, sighting in last.items()
    }


def _last_traces(
    location: Location, deleted: dict[str, Sighting], remote: dict[str, str]
) -> dict[str, Sighting]:
    """Bring the sightings of deleted branches up to date with what happened after them."""
    git_dirs = dict.fromkeys(
        [location.path, *(tree.git_dir for tree in location.worktrees() if tree.git_dir)]
    )
    logs = [reflog.by_branch(reflog.read(git_dir, "HEAD")) for git_dir in git_dirs]
    traces = {}
    for name, sighting in deleted.items():
        since = sighting.logged_at or 0
        later = [entry for log in logs for entry in log.get(name, ()) if entry.time >= since]
        if later:
            later.sort(key=lambda entry: entry.time)
            worked = reflog.shows_work(later, name, sighting.worked)
            traces[name] = sighting._replace(tip=later[-1].commit, worked=worked)
        elif name in remote and remote[name] != sighting.tip and not sighting.worked:
            traces[name] = sighting._replace(tip=remote[name], worked=None)
    return traces


def _named_by_merges(location: Location, mains: set[str], unseen: dict[str, Sighting]) -> set[str]:
    tips = {name: sighting.tip for name, sighting in unseen.items() if sighting.tip}
    since = {name: unseen[name].logged_at or 0 for name in tips}
    if not since:
        return set()
    options = ("--merges", f"--max-age={min(since.values())}", "--format=%ct %s", *mains, "--")
    named = set()
    for line in git_lines(location.path, "log", *options):
        time, _, subject = line.partition(" ")
        if found := re.match(_MERGE_SUBJECT, subject):
            name = found[1] or found[2] or found[3]
            if name in since and int(time) >= since[name]:
                named.add(name)
    return named


def _combined(one: BranchState, other: BranchState) -> BranchState:
    """Join what two clones say. One that has not fetched the merge yet does not undo it."""
    if not one.tip or not other.tip or one.tip == other.tip:
        merged = one.merged or other.merged
    else:
        merged = all(state.merged for state in (one, other) if state.exists) and (one.merged or other.merged)
    return replace(
        one if one.exists or not other.tip else other,
        exists=one.exists or other.exists,
        merged=merged,
        checkouts=one.checkouts + other.checkouts,
        reused_at=max(one.reused_at or 0, other.reused_at or 0) or None,
    )
