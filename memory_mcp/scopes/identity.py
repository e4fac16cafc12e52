"""What tells one repository from another: asked of git when a clone is first seen, or has changed."""

import os
import re
from typing import NamedTuple

from memory_mcp.scopes import gitdir, reflog
from memory_mcp.scopes.git import existing_commits, git_lines, refs
from memory_mcp.scopes.gitdir import HEADS, Worktree

USUAL_DEFAULTS = ("main", "master", "trunk")


class Location(NamedTuple):
    """A clone, or a folder without git. See the table `locations`."""

    path: str
    repository: str
    root: str | None
    name: str
    birthmark: str
    config_stamp: str | None = None
    remote: str | None = None
    root_commit: str | None = None
    head_commit: str | None = None

    @property
    def has_git(self) -> bool:
        return self.path != self.root

    @property
    def is_gone(self) -> bool:
        return not os.path.isdir(self.path)

    def worktrees(self) -> list[Worktree]:
        if self.has_git:
            return gitdir.worktrees(self.path, self.root)
        return [] if self.is_gone else [gitdir.worktree_at(self.path) or Worktree(self.path)]

    def describes(self, worktree: Worktree) -> bool:
        """Whether this record is still right, judged without starting git."""
        if not worktree.git_dir:
            return True
        return (
            self.birthmark == _birthmark(self.path)
            and self.config_stamp == _config_stamp(self.path)
            and gitdir.main_root(worktree) in (self.root, None)
            and bool(self.root_commit or not gitdir.head_commit(worktree.git_dir, self.path))
        )


def describe(worktree: Worktree, before: Location | None) -> Location:
    """Return the facts about a worktree's clone. Its `repository` is yet to be decided."""
    path, root = worktree.location, gitdir.main_root(worktree)
    location = Location(path, "", root, clone_name(worktree), _birthmark(path))
    if not worktree.git_dir:
        return location
    head, first = gitdir.head_commit(worktree.git_dir, path), None
    if before and before.birthmark == location.birthmark and before.root_commit:
        first, root = before.root_commit, root or before.root
    elif head:
        first = git_lines(path, "rev-list", "--max-parents=0", "--first-parent", head, "--")[0]
    return location._replace(
        root=root,
        config_stamp=_config_stamp(path),
        remote=_remote(worktree),
        root_commit=first,
        head_commit=head,
    )


def clone_name(worktree: Worktree) -> str:
    if root := gitdir.main_root(worktree):
        return os.path.basename(root)
    # A bare clone is `shop.git`, or hidden as in `shop/.bare`.
    parent, name = os.path.split(worktree.location)
    return os.path.basename(parent) if name.startswith(".") else name.removesuffix(".git")


def is_successor(new: Location, old: Location) -> bool:
    """Whether what is now at a path is the repository that was there, and not another in its place."""
    if new.birthmark == old.birthmark or (new.remote and new.remote == old.remote):
        return True
    return not old.root_commit or bool(existing_commits(new.path, [old.root_commit]))


def find_relative(new: Location, others: list[Location]) -> Location | None:
    """Return the known location that shows a new one to be the same repository."""
    for old in others:
        if _was_moved(new, old) or (not old.has_git and old.root == new.root):
            return old
    if not new.has_git:
        return None
    for old in others:
        if (new.remote and new.remote in (old.remote, old.path)) or old.remote == new.path:
            return old
    gone = [old for old in others if old.root_commit and old.is_gone]
    commits = [commit for old in gone for commit in (old.root_commit, old.head_commit) if commit]
    held = existing_commits(new.path, commits) if commits else set()
    # Projects made from one template share their first commit, and nothing after it.
    related = [old for old in gone if old.head_commit in held] or [
        old for old in gone if old.root_commit in held and not (old.remote and new.remote)
    ]
    related = [old for old in related if old.name == new.name] or related
    return related[0] if len({old.repository for old in related}) == 1 else None


def find_default_branch(worktree: Worktree) -> str:
    common = worktree.common_dir
    if not common:
        return "main"
    remote_heads = git_lines(common, "for-each-ref", "--format=%(symref)", "refs/remotes/*/HEAD")
    for target in sorted(filter(None, remote_heads), key=lambda ref: "/origin/" not in ref):
        return target.split("/", 3)[3]
    names = {
        ref.removeprefix(HEADS) if ref.startswith(HEADS) else ref.split("/", 3)[-1] for ref in refs(common)
    }
    first = _first_branch(common)
    # A name such as `feature/x` is work in progress, even in a clone that has no other branch.
    began_on = [first] if first and "/" not in first else []
    preferred = [first] if first in USUAL_DEFAULTS else []
    candidates = [*preferred, *USUAL_DEFAULTS, *began_on, "develop"]
    return next((name for name in candidates if name in (names or began_on)), "main")


def normalise_remote(url: str, base: str) -> str:
    """Return one spelling for all the ways to reach a remote, without credentials."""
    remote = re.match(r"(?!file:)\w[\w+.-]*://(?:[^/]*@)?([^/]+?)(?::\d*)?/(.*)", url) or re.match(
        r"(?!file:)(?:[^/]*@)?([^/:\\]{2,}):(.*)", url
    )
    if remote:
        path = remote[2].partition("?")[0].strip("/").removesuffix(".git")
        return f"{remote[1]}/{path}".lower()
    folder = os.path.realpath(os.path.join(base, url.removeprefix("file://")))
    return (gitdir.worktree_at(folder) or Worktree(folder)).location


def _was_moved(new: Location, old: Location) -> bool:
    if old.birthmark != new.birthmark or old.root_commit not in (new.root_commit, None):
        return False
    # An inode alone is soon reused, so a folder with no other mark must also have kept its name.
    return old.name == new.name or not new.birthmark.isdecimal()


def _remote(worktree: Worktree) -> str | None:
    lines = git_lines(worktree.root, "config", "--local", "--get-regexp", r"^remote\..*\.url$", accept=(0, 1))
    urls = {key: url for key, _, url in (line.partition(" ") for line in reversed(lines)) if url}
    # Any other remote may be the template that the project was made from, or somebody's fork.
    url = urls.get("remote.origin.url") or (next(iter(urls.values())) if len(urls) == 1 else None)
    if not url or urls.keys() <= {"remote.template.url", "remote.upstream.url"}:
        return None
    return normalise_remote(url, gitdir.main_root(worktree) or worktree.location)


def _first_branch(common_dir: str) -> str:
    """Return the branch that the clone began on."""
    for entry in reflog.read(common_dir, "HEAD"):
        if entry.switch:
            return entry.switch[0]
    return gitdir.current_branch(common_dir) or ""


def _birthmark(path: str) -> str:
    # Git writes `description` once. Its time tells a new repository from an old one with the same inode.
    return gitdir.stamp(os.path.join(path, "description")) or str(os.stat(path).st_ino)


def _config_stamp(common_dir: str) -> str:
    return gitdir.stamp(os.path.join(common_dir, "config"))
