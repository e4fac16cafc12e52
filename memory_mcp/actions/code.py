"""Indexing and searching code."""

import time
from collections import Counter
from collections.abc import Callable
from functools import partial

from memory_mcp.actions.code_notes import notes_on
from memory_mcp.actions.home import Home
from memory_mcp.actions.replies import Reply, fit, present, reply, require_range, require_text
from memory_mcp.codebase.graph import graph_of
from memory_mcp.codebase.graph.model import symbol_id
from memory_mcp.codebase.meaning import Meaning
from memory_mcp.codebase.search.filters import Filters
from memory_mcp.codebase.search.query import understand
from memory_mcp.codebase.search.rank import Hit, search
from memory_mcp.codebase.snapshot import Snapshot
from memory_mcp.errors import RefusalError
from memory_mcp.notes.visibility import View
from memory_mcp.scopes.names import is_path

MAX_QUERY_CHARACTERS = 4000
MAX_HITS = 100
RELATED_FILES = 5
# What the texts of a reply's hits may take together.
TEXT_BYTES = 15_000

STILL_INDEXING = "Indexing goes on in the background, so some files are missing. Call again shortly."

# Told what is being done, how much of it is, and how much there is.
Progress = Callable[[str, int, int], None]


def index_codebase(
    home: Home,
    root_path: str,
    incremental: bool = True,
    wait: bool = False,
    branch: str | None = None,
    progress: Progress = lambda *_: None,
) -> Reply:
    if not is_path(root_path):
        raise RefusalError(f"`rootPath` is {root_path[:200]!r}. Pass the absolute path of a folder.")
    deadline = home.deadline()
    scope = home.repositories.resolve(root_path, branch, "index")
    update = home.codebases.update(scope, home.time_limit, not incremental, partial(progress, "Parsing"))
    snapshot = update.snapshot
    home.notebook.anchoring.catch_up(
        View.of(scope), snapshot, home.time_limit and deadline - time.monotonic()
    )
    meaning = home.codebases.meaning(scope, snapshot)
    if wait and not snapshot.partial:
        _wait_for_embeddings(home, meaning, deadline, progress)
    # A command ends soon, and a server goes on sending by itself.
    behind = home.services.catch_up(deadline, progress) if wait or home.time_limit is None else []
    pending = meaning.pending()
    failed = [path for path, reason in snapshot.skipped.items() if reason == "parser_failed"]
    warnings = [
        STILL_INDEXING if snapshot.partial else None,
        f"The parser failed on: {', '.join(failed[:10])}." if failed else None,
        meaning.obstacle if pending else None,
        *behind,
    ]
    return reply(
        scope,
        root=str(snapshot.root),
        files=len(snapshot.files),
        symbols=sum(snapshot.content(path).symbols for path in snapshot.files),
        parsed=update.parsed,
        reused=len(snapshot.files) - update.parsed,
        removed=update.removed,
        skipped=dict(Counter(snapshot.skipped.values()) + update.skipped_folders),
        pending=pending,
        partial=snapshot.partial or (wait and pending > 0) or None,
        warnings=filter(None, warnings),
    )


def search_code(
    home: Home,
    query: str,
    repo: str,
    branch: str | None = None,
    limit: int = 10,
    include_text: bool = False,
    path: str | None = None,
    language: str | None = None,
    kind: str | None = None,
    progress: Progress = lambda *_: None,
) -> Reply:
    require_text("query", query, MAX_QUERY_CHARACTERS)
    require_range("limit", limit, 1, MAX_HITS)
    scope = home.repositories.resolve(repo, branch, "code")
    snapshot = home.codebases.update(scope, home.time_limit, progress=partial(progress, "Parsing")).snapshot
    filters = Filters(path or scope.folder, language, kind)
    asked = understand(query, scope.repository.name)
    hits, warnings = search(snapshot, home.codebases.meaning(scope, snapshot), asked, filters, limit)
    if not hits:
        warnings += filters.unmet(snapshot)
    if snapshot.partial:
        warnings.append(STILL_INDEXING)
    ids = [symbol_id(hit.file, hit.symbol) if hit.symbol else hit.file for hit in hits]
    notes = notes_on(home, scope, snapshot, ids)
    shown = [_hit(hit) | present(notes=notes.pop(id_, None)) for hit, id_ in zip(hits, ids, strict=True)]
    if include_text and not _add_texts(snapshot, hits, shown):
        warnings.append("Long texts were cut. Read one whole with read_code.")
    related = graph_of(snapshot).related_files(list(dict.fromkeys(hit.file for hit in hits)), RELATED_FILES)
    return fit(
        lambda count: reply(
            scope,
            root=str(snapshot.root),
            hits=shown[:count],
            relatedFiles=related or None,
            partial=snapshot.partial or None,
            warnings=warnings,
        ),
        len(shown),
    )


def _wait_for_embeddings(home: Home, meaning: Meaning, deadline: float, progress: Progress) -> None:
    total = meaning.pending()
    meaning.embed_in_background()
    while total and time.monotonic() < deadline and not home.embeddings.wait_until_idle(0.5):
        pending = meaning.pending()
        progress("Embedding", total - pending, total)
        if not pending or meaning.obstacle:
            return


def _hit(hit: Hit) -> Reply:
    return present(
        file=hit.file,
        symbol=hit.symbol,
        kind=hit.kind,
        start=hit.start,
        end=hit.end,
        line=hit.line,
        score=round(hit.score, 2),
    )


def _add_texts(snapshot: Snapshot, hits: list[Hit], shown: list[Reply]) -> bool:
    """Give each hit its lines, cutting the longest if they do not all fit. Say whether all are whole."""
    lines = {file: snapshot.text(file).split("\n") for file in {hit.file for hit in hits}}
    texts = ["\n".join(lines[hit.file][hit.start - 1 : hit.end]).encode() for hit in hits]
    room = TEXT_BYTES
    for done, place in enumerate(sorted(range(len(hits)), key=lambda place: len(texts[place]))):
        text, share = texts[place], room // (len(hits) - done)
        shown[place]["text"] = text[:share].decode(errors="ignore") + ("…" if len(text) > share else "")
        room -= min(len(text), share)
    return sum(map(len, texts)) <= TEXT_BYTES
