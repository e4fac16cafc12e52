"""Which files belong to a checkout: by git's rules, or by `.gitignore` files where there is no git."""

import os
import stat
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from posixpath import dirname, join

from memory_mcp.codebase.tree.content import read_bytes
from memory_mcp.errors import RefusalError
from memory_mcp.scopes.git import git
from memory_mcp.scopes.model import Checkout
from memory_mcp.text import decode

MAX_FILES = 300_000
# The reparse tag of a Windows junction, which is a link that `lstat` calls a folder.
_JUNCTION = 0xA0000003

# Left out even when nothing ignores them, unless git tracks what is in them.
DEPENDENCY_FOLDERS = frozenset(
    """node_modules bower_components site-packages __pycache__ .venv .tox .nox .mypy_cache .pytest_cache
    .ruff_cache .gradle .terraform .next .nuxt""".split()  # noqa: SIM905
)
# A folder that holds one of these is a virtual environment or a cache, whatever its name.
DEPENDENCY_MARKERS = ("pyvenv.cfg", "CACHEDIR.TAG")
# Whether one of these is there decides which other files are listed.
DECISIVE_NAMES = frozenset({".git", ".gitignore", *DEPENDENCY_MARKERS})


@dataclass
class Listing:
    """Paths are relative to the root, which is itself the folder ``""``."""

    files: list[str] = field(default_factory=list)
    # Folders and ignore files: while none of them changes, the listing still holds.
    guards: list[str] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    # Each repository whose own files (its index, its excludes) bear on the listing.
    repositories: list[Path] = field(default_factory=list)


def list_files(checkout: Checkout) -> Listing:
    listing = Listing()
    if checkout.git_dir is None:
        _list_plain(checkout.root, listing)
    else:
        _list_git(checkout.root, "", listing)
    return listing


def git_guards(root: Path) -> list[str]:
    """Return the absolute paths of git's own files that decide what it lists."""
    asked = [part for name in ("index", "info/exclude", "config") for part in ("--git-path", name)]
    paths = os.fsdecode(git(root, "rev-parse", *asked)).splitlines()
    excludes = os.fsdecode(git(root, "config", "--path", "core.excludesFile", accept=(0, 1))).strip()
    default = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git", "ignore")
    return [str(root / path) for path in (*paths, excludes or default)]


def _list_git(root: Path, prefix: str, listing: Listing) -> None:
    excludes = [f"--exclude={name}/" for name in DEPENDENCY_FOLDERS]
    entries = os.fsdecode(git(root, "ls-files", "-z", "-t", "-co", "--exclude-standard", *excludes)).split(
        "\0"
    )
    untracked = [entry[2:] for entry in entries if entry.startswith("?")]
    marked = {dirname(path) for path in untracked if path.rpartition("/")[2] in DEPENDENCY_MARKERS} - {""}
    inside_marked = tuple(f"{folder}/" for folder in marked)
    # Git names an untracked repository or worktree with a final slash, and does not look inside.
    nested = {path[:-1] for path in untracked if path.endswith("/")}
    paths = {entry[2:] for entry in entries if entry and entry[0] != "?"}
    paths.update(path for path in untracked if not path.endswith("/") and not path.startswith(inside_marked))
    _check_count(len(listing.files) + len(paths), root)

    folders = _real_folders(root, {path.rpartition("/")[0] for path in paths})
    listing.repositories.append(root)
    listing.skipped.update(dependency_folder=len(marked), nested_repository=len(nested))
    listing.guards += [prefix + folder for folder in nested]

    # Git lists no folder without files, yet a file may appear in one, so those are found too.
    level: Iterable[str] = folders
    while level:
        unlisted = []
        for folder in level:
            listing.guards.append(join(prefix, folder))
            for entry in _entries(root / folder):
                if entry.name == ".gitignore":
                    listing.guards.append(join(prefix, folder, entry.name))
                if not entry.is_dir(follow_symlinks=False) or entry.name == ".git":
                    continue
                path = join(folder, entry.name)
                if path in paths and _is_real_folder(entry.path) and os.path.exists(join(entry.path, ".git")):
                    _list_git(Path(entry.path), f"{prefix}{path}/", listing)
                elif not (path in folders or path in nested or path in marked) and _is_real_folder(
                    entry.path
                ):
                    unlisted.append(path)
        unlisted = _not_ignored(root, unlisted)
        level = [path for path in unlisted if path.rpartition("/")[2] not in DEPENDENCY_FOLDERS]
        listing.skipped["dependency_folder"] += len(unlisted) - len(level)
    listing.files += [prefix + path for path in paths if path.rpartition("/")[0] in folders]


def _real_folders(root: Path, parents: set[str]) -> set[str]:
    """Return these folders and those above them, but none that is gone or is reached through a link."""
    wanted: set[str] = set()
    for folder in parents:
        while folder and folder not in wanted:
            wanted.add(folder)
            folder = dirname(folder)
    real = {""}
    for folder in sorted(wanted):
        if dirname(folder) in real and _is_real_folder(f"{root}/{folder}"):
            real.add(folder)
    return real


def _is_real_folder(path: str) -> bool:
    try:
        status = os.lstat(path)
    except OSError:
        return False
    return stat.S_ISDIR(status.st_mode) and getattr(status, "st_reparse_tag", 0) != _JUNCTION


def _not_ignored(root: Path, folders: list[str]) -> list[str]:
    if not folders:
        return []
    # `./` keeps a name that starts with a colon from being read as a pathspec.
    asked = b"".join(os.fsencode(f"./{folder}\0") for folder in folders)
    answer = git(root, "check-ignore", "-z", "--stdin", "--no-index", stdin=asked, accept=(0, 1))
    ignored = set(os.fsdecode(answer).split("\0"))
    return [folder for folder in folders if f"./{folder}" not in ignored]


def _list_plain(root: Path, listing: Listing) -> None:
    from memory_mcp.codebase.tree.ignore import IgnoreRules

    waiting = [("", IgnoreRules())]
    while waiting:
        prefix, rules = waiting.pop()
        entries = {entry.name: entry for entry in _entries(root / prefix)}
        listing.guards.append(prefix)
        if prefix and any(marker in entries for marker in DEPENDENCY_MARKERS):
            listing.skipped["dependency_folder"] += 1
            continue
        if (ignore := entries.get(".gitignore")) and ignore.is_file(follow_symlinks=False):
            listing.guards.append(prefix + ignore.name)
            rules = rules.plus(prefix, decode(read_bytes(ignore.path)))
        for name, entry in entries.items():
            is_folder = entry.is_dir(follow_symlinks=False) and _is_real_folder(entry.path)
            path = prefix + name
            if name in (".git", ".hg", ".svn") or rules.ignore(path, is_folder):
                continue
            if not is_folder:
                listing.files.append(path)
            elif name in DEPENDENCY_FOLDERS:
                listing.skipped["dependency_folder"] += 1
            else:
                waiting.append((f"{path}/", rules))
        _check_count(len(listing.files), root)


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except OSError:
        return []


def _check_count(count: int, root: Path) -> None:
    if count > MAX_FILES:
        raise RefusalError(
            f"{root} has more than {MAX_FILES:,} files, which is the limit. Ignore what is generated, "
            "or index a smaller checkout."
        )
