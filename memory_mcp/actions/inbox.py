"""Paging through what has not been turned into notes yet."""

from memory_mcp.actions.home import Home
from memory_mcp.actions.note_replies import timestamp
from memory_mcp.actions.notes import ingest_note
from memory_mcp.actions.replies import Reply, present, reply
from memory_mcp.errors import RefusalError
from memory_mcp.notes.harvest import progress
from memory_mcp.notes.harvest.documents import MEMORY, documents
from memory_mcp.notes.harvest.page import Excerpt, read_page
from memory_mcp.notes.harvest.project import Project
from memory_mcp.notes.harvest.source import Position, Source
from memory_mcp.notes.harvest.transcripts import transcripts
from memory_mcp.scopes.model import Repository

_MOST_WARNINGS = 5


def read_inbox(
    home: Home, repo: str, branch: str | None = None, cursor: str | None = None, done: bool = False
) -> Reply:
    if done and not cursor:
        raise RefusalError("`done` needs `cursor`. Pass that of the last page that you have dealt with.")
    scope = home.repositories.resolve_any(repo, branch)
    owner = scope.repository.id
    sources, warnings = _sources(home, scope.repository)
    with home.database.write() as db:
        passed = progress.at_cursor(db, owner, cursor) if cursor else {}
        if done:
            progress.mark_done(db, owner, passed)
            passed = {}
        starts = progress.done(db, owner)
        for source in sources:
            # A transcript that has shrunk was written anew.
            if starts.get(source.key, Position()).byte > source.size:
                progress.start_again(db, owner, source.key)
                del starts[source.key]
    if home.repositories.is_shared:
        warnings.append("Other machines can reach this server, so it gives no transcripts or memory files.")
    starts |= {key: max(position, starts.get(key, position)) for key, position in passed.items()}
    page = read_page(sources, starts, home.time_limit and home.time_limit / 2)
    shown = passed.keys() | {excerpt.source.key for excerpt in page.excerpts}
    with home.database.write() as db:
        # Where nothing was said there is nothing to be done, and no need to look again.
        progress.mark_done(db, owner, {key: end for key, end in page.ends.items() if key not in shown})
        goes_on = page.excerpts or page.out_of_time
        next_cursor = progress.new_cursor(db, owner, passed | page.ends) if goes_on else None
    return reply(
        scope,
        items=[_item(excerpt) for excerpt in page.excerpts],
        cursor=next_cursor,
        more=page.full or page.out_of_time,
        partial=page.out_of_time or None,
        warnings=[*warnings, *page.warnings][:_MOST_WARNINGS],
    )


def unread(home: Home, repository: Repository) -> int:
    """Count the transcripts and documents that have grown since they were last done."""
    sources, _ = _sources(home, repository)
    with home.database.read() as db:
        done = progress.done(db, repository.id)
    return sum(done.get(source.key, Position()).byte != source.size for source in sources)


def import_memory_files(home: Home, repo: str) -> Reply:
    """Make each new memory file of Claude Code a note that waits for promotion to main."""
    scope = home.repositories.resolve_main(repo)
    owner, imported = scope.repository.id, []
    found, warnings = documents(Project(home.repositories, scope.repository))
    with home.database.read() as db:
        done = progress.done(db, owner)
    for file in found:
        if file.label["source"] == MEMORY and done.get(file.key, Position()).byte != file.size:
            name, main = file.label["file"], scope.repository.default_branch
            try:
                note = ingest_note(home, file.text, owner, main, source="harvest", metadata={"file": name})
            except RefusalError as error:
                warnings.append(f"{name} was left out: {error}")
                continue
            with home.database.write() as db:
                progress.mark_done(db, owner, {file.key: Position(file.size)})
            imported.append({"id": note["id"], "file": name})
    return reply(scope, imported=imported, warnings=warnings)


def _sources(home: Home, repository: Repository) -> tuple[list[Source], list[str]]:
    project = Project(home.repositories, repository)
    found, warnings = documents(project)
    return [*found, *transcripts(project)], warnings


def _item(excerpt: Excerpt) -> Reply:
    first = excerpt.passages[0]
    if not first.role:
        return {**excerpt.source.label, "text": first.text}
    return present(
        **excerpt.source.label,
        branch=first.branch,
        at=timestamp(first.at),
        messages=[{"role": passage.role, "text": passage.text} for passage in excerpt.passages],
    )
