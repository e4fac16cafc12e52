"""The checkouts that a home has indexed."""

import os
import shutil
import time
from contextlib import closing, suppress
from pathlib import Path

from memory_mcp.codebase.index.store import KEEP_UNUSED_SECONDS, IndexStore
from memory_mcp.database.derived import DiscardedError


def indexed_roots(index_folder: Path) -> set[str]:
    return {root for path in index_folder.glob("*/index.db") for root in _roots(path.parent)}


def remove_abandoned(index_folder: Path) -> None:
    """Delete each index that is long unchanged and whose checkouts are all gone. No call would reach it."""
    for path in list(index_folder.glob("*/index.db")):
        # Another process may be doing the same.
        with suppress(OSError, DiscardedError):
            is_idle = path.stat().st_mtime < time.time() - KEEP_UNUSED_SECONDS
            if is_idle and not any(map(os.path.isdir, _roots(path.parent))):
                shutil.rmtree(path.parent)


def _roots(folder: Path) -> list[str]:
    with closing(IndexStore(folder).database) as database, database.read() as db:
        return [root for (root,) in db.execute("SELECT root FROM checkouts")]
