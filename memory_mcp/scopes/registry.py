"""The known repositories, and where each has been seen."""

import os
import posixpath
from sqlite3 import Connection

from memory_mcp.scopes import identity
from memory_mcp.scopes.gitdir import Worktree
from memory_mcp.scopes.identity import Location
from memory_mcp.scopes.model import MAIN, MoveNotes, Repository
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


def create(db: Connection, name: str, default_branch: str, id_: str | None = None) -> Repository:
    created = Repository(id_ or os.urandom(8).hex(), name, default_branch)
    db.execute("INSERT INTO repositories VALUES (?, ?, ?)", (created.id, name, default_branch))
    return created


def register(
    db: Connection, worktree: Worktree, new: Location, move_notes: MoveNotes
) -> tuple[Location, list[str]]:
    """Record a location under the repository that it belongs to. Return it, and what the user should know."""
    warnings = []
    old = location_at(db, new.path)
    if old and not identity.is_successor(new, old):
        # The record is kept under a path that is never found, for the day that its repository turns up.
        nowhere = f"{old.path}#{os.urandom(4).hex()}"
        db.execute("UPDATE locations SET path = ? WHERE path = ?", (nowhere, old.path))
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
        if old.path == new.path or old.is_gone or (old.root and old.root == new.root):
            db.execute("UPDATE locations SET path = ? WHERE path = ?", (new.path, old.path))
            db.execute(
                "UPDATE repositories SET name = ? WHERE id = ? AND name = ?", (new.name, owner, old.name)
            )
        if new.has_git and not old.has_git:
            set_default_branch(db, owner, identity.find_default_branch(worktree), move_notes)
    elif waiting := [owner for owner, _ in named(db, new.name) if not locations(db, owner)]:
        owner, default = waiting[0], identity.find_default_branch(worktree)
        # Whoever saved a note on this branch by its name meant main.
        move_notes(db, (owner, default), (owner, MAIN))
        db.execute(
            "UPDATE repositories SET name = ?, default_branch = ? WHERE id = ?", (new.name, default, owner)
        )
        warnings.append(f"{worktree.root} has adopted the notes that were saved under the name {new.name}.")
    else:
        owner = create(db, new.name, identity.find_default_branch(worktree)).id
    new = new._replace(repository=owner)
    # Replacing the row would delete its sightings.
    fields = ", ".join(Location._fields)
    marks = ", ".join(f"?{number}" for number in range(1, len(new) + 1))
    db.execute(
        f"INSERT INTO locations VALUES ({marks}) ON CONFLICT DO UPDATE SET ({fields}) = ({marks})", new
    )
    return new, warnings


def set_default_branch(db: Connection, repository_id: str, branch: str, move_notes: MoveNotes) -> None:
    """Tie main to a branch. Notes that the branch had of its own are set aside, not promoted in bulk."""
    move_notes(db, (repository_id, branch), (repository_id, set_aside(branch)))
    db.execute("UPDATE repositories SET default_branch = ? WHERE id = ?", (branch, repository_id))


def set_aside(branch: str) -> str:
    return f"{branch}-before-default"


def link(db: Connection, source: Repository, target: Repository, move_notes: MoveNotes) -> None:
    """Make one repository part of another."""
    if source.default_branch != target.default_branch:
        set_default_branch(db, source.id, target.default_branch, move_notes)
    move_notes(db, (source.id, None), (target.id, None))
    db.execute("UPDATE locations SET repository = ? WHERE repository = ?", (target.id, source.id))
    for table in ("aliases", "inbox_progress"):
        db.execute(
            f"UPDATE OR REPLACE {table} SET repository = ? WHERE repository = ?", (target.id, source.id)
        )
    db.execute("DELETE FROM repositories WHERE id = ?", (source.id,))


def split(db: Connection, location: Location, default_branch: str) -> Repository:
    """Give a clone a repository of its own."""
    created = create(db, location.name, default_branch)
    db.execute("UPDATE locations SET repository = ? WHERE path = ?", (created.id, location.path))
    rename = "UPDATE repositories SET name = ? WHERE id = ? AND name = ?"
    db.execute(rename, (locations(db, location.repository)[0].name, location.repository, location.name))
    return created
