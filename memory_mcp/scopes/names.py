"""What may name a repository or a branch."""

import os
import re
import unicodedata
from collections.abc import Iterable

from memory_mcp.errors import RefusalError
from memory_mcp.scopes.folders import HOW_TO_NAME
from memory_mcp.scopes.gitdir import HEADS

MAX_NAME_LENGTH = 255
_MAX_LISTED = 30

# The rules of git-check-ref-format. They also keep a branch's name from leading out of `.git/refs`.
_NOT_A_BRANCH = r"[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|(^|/)\.|\.lock(/|$)|^/|[/.]$|^(HEAD|@|)$"


def is_path(repo: str) -> bool:
    return os.path.isabs(os.path.expanduser(repo))


def folded(name: str) -> str:
    """Return the form in which repositories' names are compared."""
    return unicodedata.normalize("NFC", name).casefold()


def repository_name(text: str) -> str:
    name = text.strip()
    if not name:
        raise RefusalError(f"`repo` is empty. {HOW_TO_NAME}")
    if name == "*":
        raise RefusalError(f"Only search_memory reads every repository at once. {HOW_TO_NAME}")
    if name in (".", "..") or "/" in name or "\\" in name:
        raise RefusalError(f"{name[:200]!r} is a relative path, which the server can't place. {HOW_TO_NAME}")
    if len(name) > MAX_NAME_LENGTH or not name.isprintable():
        raise RefusalError(f"{name[:80]!r} is not the name of a folder. {HOW_TO_NAME}")
    return name


def branch_name(text: str) -> str:
    name = text.strip().removeprefix(HEADS)
    if len(name) > MAX_NAME_LENGTH or re.search(_NOT_A_BRANCH, name):
        raise RefusalError(f"{text[:80]!r} is not a branch name. Pass `branch` as `git branch` lists it.")
    return name


def listed(items: Iterable[str]) -> str:
    items = list(items)
    more = f" and {len(items) - _MAX_LISTED} more" if len(items) > _MAX_LISTED else ""
    return ", ".join(items[:_MAX_LISTED]) + more
