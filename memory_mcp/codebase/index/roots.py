"""The checkouts that a home has indexed."""

from contextlib import closing
from pathlib import Path

from memory_mcp.codebase.index.store import IndexStore


def indexed_roots(index_folder: Path) -> set[str]:
    roots: set[str] = set()
    for path in index_folder.glob("*/index.db"):
        with closing(IndexStore(path.parent).database) as database, database.read() as db:
            roots.update(root for (root,) in db.execute("SELECT root FROM checkouts"))
    return roots
