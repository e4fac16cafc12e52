"""Taking notes out of a home, and bringing them in."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from memory_mcp.actions.home import Home
from memory_mcp.actions.recall import EVERY_REPOSITORY
from memory_mcp.actions.replies import Reply, present
from memory_mcp.database.sqlite import make_private_folder
from memory_mcp.errors import RefusalError
from memory_mcp.notes.transfer import files
from memory_mcp.notes.transfer.destinations import Destinations
from memory_mcp.notes.transfer.files import Located
from memory_mcp.notes.transfer.importing import import_records
from memory_mcp.notes.transfer.records import Record, digest_of, records
from memory_mcp.notes.visibility import kept

# So many notes that a person wrote are compared with the others at once. More would take minutes.
_MOST_RELATED = 2_000
_MOST_WARNINGS = 20


def export_lines(home: Home, repo: str = EVERY_REPOSITORY) -> Iterator[bytes]:
    """Yield all that is stored of every note, the trash included, as it was at one moment."""
    return map(files.to_line, _records(home, repo))


def export_markdown(home: Home, folder: Path, repo: str = EVERY_REPOSITORY) -> Reply:
    """Write a file for each note in use."""
    found = {folder / f"{record.id}.md": record for record in _records(home, repo, kept("n"))}
    for path, record in found.items():
        if path.exists() and _has_unsaved_edits(path, record):
            raise RefusalError(f"{path} has edits that were not imported. Import it or delete it first.")
    make_private_folder(folder)
    for path, record in found.items():
        path.write_text(files.to_markdown(record), encoding="utf-8", newline="\n")
    return {"exported": len(found), "folder": str(folder)}


def import_notes(
    home: Home, located: list[Located], repo: str | None, branch: str | None, here: str
) -> Reply:
    """Import all or nothing. `repo` takes every note, and the checkout `here` those that name none."""
    resolve = cache(lambda place: home.repositories.resolve_main(place).repository)
    destinations = Destinations(resolve(repo) if repo else None, lambda: resolve(here), branch)
    known = home.repositories.known()
    with home.database.write() as db:
        outcome = import_records(db, located, destinations)
    for note in outcome.written[:_MOST_RELATED]:
        home.notebook.relate(note)
    warnings = [
        f"{new.name} is a new repository here. Its first checkout of that name adopts the notes."
        for new in home.repositories.known()
        if new not in known and not home.repositories.locations(new)
    ]
    if not located:
        warnings.append("There were no notes to import.")
    if outcome.suspect:
        warnings.append(f"Suspect, and so out of agents' sight: {', '.join(outcome.suspect[:10])}.")
    return present(
        added=outcome.added_to.total(),
        scopes=[
            {"repo": name, "branch": on, "notes": count} for (name, on), count in outcome.added_to.items()
        ]
        or None,
        updated=outcome.updated,
        unchanged=outcome.unchanged,
        redacted=outcome.redacted or None,
        warnings=[*warnings, *outcome.warnings][:_MOST_WARNINGS] or None,
    )


def _records(home: Home, repo: str, where: str = "1") -> Iterator[Record]:
    every = repo == EVERY_REPOSITORY
    repositories = home.repositories.known() if every else [home.repositories.resolve_main(repo).repository]
    for repository in repositories:
        home.repositories.follow_renames(repository)
    with home.database.read() as db:
        for repository in repositories:
            yield from records(db, repository, where)


def _has_unsaved_edits(path: Path, current: Record) -> bool:
    try:
        ((_, written),) = files.read(path)
    except RefusalError:
        return True
    imported = (event.details.get("digest") for event in current.history)
    return written.is_edited and digest_of(written) not in (current.digest, *imported)
