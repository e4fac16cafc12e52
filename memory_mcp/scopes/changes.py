"""What a branch and its working tree have changed against main."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from memory_mcp.scopes import gitdir
from memory_mcp.scopes.git import GitError, git, git_lines
from memory_mcp.scopes.model import Scope

# A larger file that git has not looked at since it was touched is taken to have changed.
_MAX_COMPARED_BYTES = 32 << 20


def changed_files(scope: Scope) -> dict[str, str | None]:
    """Return each path that differs from the merge base with main, with its blob there, or None if it is new.

    Commits, staged and unstaged edits, deletions and untracked files all count. Submodules do not.
    """
    if not scope.checkout or not scope.checkout.git_dir:
        return {}
    root, base = scope.checkout.root, merge_base(scope)
    listed = git(root, "ls-files", "-z", "--others", "--exclude-standard", *(() if base else ("--cached",)))
    # A nested repository is listed as a folder.
    changed: dict[str, str | None] = {
        os.fsdecode(path): None for path in listed.split(b"\0") if path and not path.endswith(b"/")
    }
    if not base:
        return changed
    # Unlike `diff`, this never rewrites the index, and so it also lists files that were only touched.
    options = ("-z", "--no-renames", "--ignore-submodules=all", base, "--")
    fields = git(root, "diff-index", *options, settings=_without_filters(root)).split(b"\0")
    for facts, name in zip(fields[::2], fields[1::2], strict=False):
        path, before = os.fsdecode(name), facts.split()[2].decode()
        if _holds(root / path, before):
            changed.pop(path, None)
        elif before.strip("0") or os.path.lexists(root / path):
            changed[path] = before if before.strip("0") else None
    return changed


def changed_paths(scope: Scope) -> list[str]:
    return sorted(changed_files(scope))


def merge_base(scope: Scope) -> str | None:
    """Return where the checkout left main or its remote, whichever is later. Without either, return HEAD."""
    tree = scope.checkout and gitdir.worktree_at(str(scope.checkout.root))
    head = tree and tree.git_dir and gitdir.head_commit(tree.git_dir, tree.location)
    if not tree or not head:
        return None
    places = ("refs/heads", "refs/remotes/origin", "refs/remotes/upstream")
    tips = (gitdir.commit_of(tree.location, f"{place}/{scope.repository.default_branch}") for place in places)
    mains = set(filter(None, tips))
    if not mains or head in mains:
        return head
    return next(iter(git_lines(tree.root, "merge-base", head, *mains, accept=(0, 1))), head)


def read_blobs(root: Path, blob_ids: Iterable[str]) -> dict[str, bytes]:
    """Return the content of those blobs that the clone holds."""
    wanted = "".join(f"{blob}\n" for blob in set(blob_ids)).encode()
    output = git(root, "cat-file", "--batch", stdin=wanted) if wanted else b""
    blobs, position = {}, 0
    while position < len(output):
        start = output.index(b"\n", position) + 1
        blob, *kind_and_size = output[position:start].split()
        position = start
        if len(kind_and_size) == 2:
            end = start + int(kind_and_size[1])
            blobs[blob.decode()], position = output[start:end], end + 1
    return blobs


def _without_filters(root: Path) -> list[str]:
    """Return settings that turn off every filter. Git would run one on a file as new as its index."""
    keys = git(root, "config", "-z", "--name-only", "--get-regexp", r"^filter\.", accept=(0, 1)).split(b"\0")
    filters = {os.fsdecode(key).rpartition(".")[0] for key in keys if key}
    if any("=" in name for name in filters):
        raise GitError(f"A git filter of {root} has `=` in its name, so it can't be turned off. Rename it.")
    return [f"{name}.{setting}" for name in filters for setting in ("clean=", "process=", "required=false")]


def _holds(path: Path, blob: str) -> bool:
    """Whether a file has a blob's content, line ends aside."""
    if path.is_symlink():
        content = os.fsencode(os.readlink(path))
    elif path.is_file() and blob.strip("0") and path.stat().st_size <= _MAX_COMPARED_BYTES:
        content = path.read_bytes()
    else:
        return False
    algorithm = "sha1" if len(blob) == 40 else "sha256"
    return any(
        hashlib.new(algorithm, b"blob %d\0%b" % (len(form), form)).hexdigest() == blob
        for form in (content, content.replace(b"\r\n", b"\n"))
    )
