"""Reading git's own files. Every call asks where HEAD is, and starting git to ask would cost milliseconds."""

import os
from functools import lru_cache
from typing import NamedTuple

HEADS = "refs/heads/"
_SYMBOLIC = "ref: "


class Worktree(NamedTuple):
    root: str
    # Both are None for a folder without git.
    git_dir: str | None = None
    common_dir: str | None = None

    @property
    def location(self) -> str:
        """What all the worktrees of one clone have in common."""
        return self.common_dir or self.root


def worktree_at(folder: str) -> Worktree | None:
    """Return the worktree whose top level is exactly this folder."""
    git_dir = os.path.join(folder, ".git")
    if not os.path.isdir(git_dir):
        pointer = read_line(git_dir)
        if not pointer.startswith("gitdir: "):
            return None
        git_dir = os.path.realpath(os.path.join(folder, pointer.removeprefix("gitdir: ")))
    elif os.path.islink(git_dir):
        git_dir = os.path.realpath(git_dir)
    if not os.path.isfile(os.path.join(git_dir, "HEAD")):
        return None
    common = read_line(os.path.join(git_dir, "commondir"))
    return Worktree(folder, git_dir, os.path.realpath(os.path.join(git_dir, common)) if common else git_dir)


def main_root(worktree: Worktree) -> str | None:
    """Return the main checkout of a worktree's clone, if it has one that can be found."""
    if worktree.git_dir == worktree.common_dir:
        return worktree.root
    parent, name = os.path.split(worktree.location)
    return parent if name == ".git" else None


def worktrees(common_dir: str, root: str | None) -> list[Worktree]:
    """Return the worktrees of a clone that still exist, the main one first."""
    linked = os.path.join(common_dir, "worktrees")
    roots = [root] if root else []
    for name in sorted(os.listdir(linked)) if os.path.isdir(linked) else ():
        if pointer := read_line(os.path.join(linked, name, "gitdir")):
            roots.append(os.path.dirname(os.path.realpath(os.path.join(linked, name, pointer))))
    return [found for path in roots if (found := worktree_at(path)) and found.common_dir == common_dir]


def current_branch(git_dir: str) -> str | None:
    """Return the branch that is checked out or being rebased, or None for any other detached HEAD."""
    head = _head(git_dir).removeprefix(_SYMBOLIC)
    for state in ("rebase-merge", "rebase-apply"):
        if not head.startswith(HEADS):
            head = read_line(os.path.join(git_dir, state, "head-name"))
    return head.removeprefix(HEADS) if head.startswith(HEADS) else None


def head_commit(git_dir: str, common_dir: str) -> str | None:
    """Return None before the first commit."""
    head = _head(git_dir)
    return commit_of(common_dir, head.removeprefix(_SYMBOLIC)) if head.startswith(_SYMBOLIC) else head


def commit_of(common_dir: str, ref: str) -> str | None:
    """Return what a full ref name, such as `refs/heads/main`, points at."""
    loose = read_line(os.path.join(common_dir, ref))
    if loose and not loose.startswith(_SYMBOLIC):
        return loose
    if tables := reftables(common_dir):
        return _reftable_refs(common_dir, tables).get(ref)
    packed = os.path.join(common_dir, "packed-refs")
    return _packed_ref(packed, stamp(packed), ref)


def stamp(path: str) -> str:
    """Return a value that changes when git replaces the file."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_ino}:{status.st_mtime_ns}:{status.st_size}"


def read_line(path: str) -> str:
    """Return the first line of a small file, or nothing if there is no such file."""
    try:
        # Not blocking, since anything at all may be called `.git`.
        descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0))
        try:
            return os.read(descriptor, 8192).partition(b"\n")[0].decode(errors="replace").rstrip("\r")
        finally:
            os.close(descriptor)
    except OSError:
        return ""


def _head(git_dir: str) -> str:
    tables = reftables(git_dir)
    return _reftable_head(git_dir, tables) if tables else read_line(os.path.join(git_dir, "HEAD"))


@lru_cache(maxsize=1024)
def _packed_ref(path: str, version: str, ref: str) -> str | None:
    if not version:
        return None
    with open(path, "rb") as file:
        before, found, _ = file.read().partition(f" {ref}\n".encode())
    return before[before.rfind(b"\n") + 1 :].decode() if found else None


# The reftable format is binary, so git is asked, once for each version of the tables.


def reftables(git_dir: str) -> str:
    return stamp(os.path.join(git_dir, "reftable", "tables.list"))


@lru_cache(maxsize=64)
def _reftable_head(git_dir: str, version: str) -> str:
    from memory_mcp.scopes.git import git_lines

    symbolic = git_lines(git_dir, "symbolic-ref", "--quiet", "HEAD", accept=(0, 1))
    return _SYMBOLIC + symbolic[0] if symbolic else git_lines(git_dir, "rev-parse", "HEAD")[0]


@lru_cache(maxsize=16)
def _reftable_refs(common_dir: str, version: str) -> dict[str, str]:
    from memory_mcp.scopes.git import refs

    return refs(common_dir)
