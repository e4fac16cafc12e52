"""The known repositories, and where each has been seen."""

import os
import posixpath
from sqlite3 import Connection

from memory_mcp.scopes import identity
from memory_mcp.scopes.gitdir import Worktree
from memory_mcp.scopes.identity import Location
from memory_mcp.scopes.model import Repository
from memory_mcp.scopes.names import folded


def repositories(db: Connection) -> list[Repository]:
    return [Repository(*row) for row in db.execute("SELECT * FROM repositories ORDER BY name, rowid")]


def repository(db: Connection, repository_id: str) -> Repository:
    return Repository(*db.execute("SELECT * FROM repositories WHERE id = ?", (repository_id,)).fetchone())


def location_at(db: Connection, path: str) -> Location | None:
    row = db.execute("SELECT * FROM locations WHERE path = ?", (path,)).fetchone()
    return Location(*row) if row else None


def locations(db: Connection, repository_id: str) -> list[Location]:
    rows = db.execute("SELECT * FROM locations WHERE repository = ? ORDER BY rowid", (repository_id,))
    return [Location(*row) for row in rows]


def aliases(db: Connection, repository_id: str) -> list[str]:
    return [row[0] for row in db.execute("SELECT folder FROM aliases WHERE repository = ?", (repository_id,))]


def named(db: Connection, name: str) -> list[tuple[str, str | None]]:
    """Return the id of each repository that answers to a name, with the subfolder if it is an alias."""
    wanted = folded(name)
    names = "SELECT id, name FROM repositories UNION SELECT repository, name FROM locations"
    whole = {owner for owner, known in db.execute(names) if wanted in (folded(known), owner)}
    return [(owner, None) for owner in sorted(whole)] + [
        (owner, folder)
        for owner, folder in db.execute("SELECT repository, folder FROM aliases")
        if owner not in whole and folded(posixpath.basename(folder)) == wanted
    ]


def create(db: Connection, name: str, default_branch: str) -> Repository:
    created = Repository(os.urandom(8).hex(), name, default_branch)
    db.execute("INSERT INTO repositories VALUES (?, ?, ?)", (created.id, name, default_branch))
    return created


def register(db: Connection, worktree: Worktree, new: Location) -> tuple[Location, list[str]]:
    """Record a location under the repository that it belongs to. Return it, and what the user should know."""
    warnings = []
    old = location_at(db, new.path)
    if old and not identity.is_successor(new, old):
        # The record is kept under a path that is never found, for the day that its repository turns up.
        db.execute(
            "UPDATE locations SET path = ? WHERE path = ?", (f"{old.path}#{os.urandom(4).hex()}", old.path)
        )
        warnings.append(
            f"{worktree.root} used to hold another repository, whose notes are kept apart. If it is the same "
            f"project, run `memory-mcp repo link {old.repository} {worktree.root}`."
        )
        old = None
    old = old or identity.find_relative(
        new, [Location(*row) for row in db.execute("SELECT * FROM locations")]
    )
    if old:
        owner = old.repository
        if old.path == new.path or old.is_gone or old.root == new.root:
            db.execute("DELETE FROM locations WHERE path = ?", (old.path,))
            db.execute(
                "UPDATE repositories SET name = ? WHERE id = ? AND name = ?", (new.name, owner, old.name)
            )
        if new.has_git and not old.has_git:
            set_default_branch(db, owner, identity.find_default_branch(worktree))
    elif waiting := [owner for owner, _ in named(db, new.name) if not locations(db, owner)]:
        owner = waiting[0]
        db.execute("UPDATE repositories SET name = ? WHERE id = ?", (new.name, owner))
        set_default_branch(db, owner, identity.find_default_branch(worktree))
        warnings.append(f"{worktree.root} has adopted the notes that were saved under the name {new.name}.")
    else:
        owner = create(db, new.name, identity.find_default_branch(worktree)).id
    new = new._replace(repository=owner)
    db.execute("INSERT INTO locations VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", new)
    return new, warnings


def set_default_branch(db: Connection, repository_id: str, branch: str) -> None:
    db.execute("UPDATE repositories SET default_branch = ? WHERE id = ?", (branch, repository_id))
