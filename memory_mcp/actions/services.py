"""What the owner does with the services. Neither is a tool."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from memory_mcp.actions.code import Progress, index_codebase
from memory_mcp.actions.home import Home
from memory_mcp.actions.replies import Reply, present, require_range, require_text
from memory_mcp.backends.calling import ServiceError
from memory_mcp.backends.embedder import EmbedderUnavailableError
from memory_mcp.codebase.index.roots import indexed_roots
from memory_mcp.errors import RefusalError
from memory_mcp.services.graph import cypher
from memory_mcp.services.note_log import NoteLog

MAX_QUERY_CHARACTERS = 100_000
MAX_ROWS = 100_000
MAX_SECONDS = 3600


def sync_services(home: Home, progress: Progress) -> Reply:
    """Embed what has no vector, and replace this home's data on each service."""
    settings, services = home.settings, home.services
    if not (settings.ollama or services.replicas):
        raise RefusalError(
            "No service is set. Set MEMORY_MCP_OLLAMA_URL, MEMORY_MCP_QDRANT_URL or MEMORY_MCP_GRAPH_URL."
        )
    if down := [health.detail for health in services.health() if health.state == "down"]:
        raise RefusalError(f"Nothing was changed. {' '.join(down)}")
    with _refusing("The embedder"):
        _embed_notes(home, progress)
    for replica in services.replicas:
        with _refusing(replica.name):
            replica.empty()
    roots, warnings = [], []
    for root in sorted(filter(os.path.isdir, indexed_roots(settings.index_folder))):
        try:
            indexed = index_codebase(home, root, wait=True, progress=progress)
        except RefusalError as error:
            warnings.append(f"{root} was left out. {error}")
            continue
        if indexed["pending"]:
            raise RefusalError(f"{root} is not wholly embedded. {' '.join(indexed.get('warnings', ()))}")
        roots.append(root)
    held = {}
    for replica in services.replicas:
        with _refusing(replica.name):
            replica.catch_up()
            held[replica.name] = replica.counts()
    return present(model=home.embeddings.model, checkouts=roots, services=held, warnings=warnings or None)


def run_cypher(home: Home, query: str, repo: str, limit: int, timeout: int, progress: Progress) -> Reply:
    """Run a query, once the server has the latest notes and the present state of `repo`, if it is indexed."""
    require_text("query", query, MAX_QUERY_CHARACTERS)
    require_range("limit", limit, 1, MAX_ROWS)
    require_range("timeout", timeout, 1, MAX_SECONDS)
    cypher.require_read_only(query)
    if not (graph := home.services.graph):
        raise RefusalError("No graph server is set. Set MEMORY_MCP_GRAPH_URL, or use `memory-mcp graph`.")
    with suppress(RefusalError):
        scope = home.repositories.resolve(repo)
        if scope.checkout and str(scope.checkout.root) in indexed_roots(home.settings.index_folder):
            home.codebases.snapshot(scope, None)
    if warnings := home.services.catch_up(math.inf, progress, [graph]):
        raise RefusalError(warnings[0])
    with _refusing(graph.name):
        columns, rows = cypher.run(graph.bolt, query, limit + 1, timeout)
    cut = [f"Only the first {limit:,} rows are shown. Raise --limit for more."] if rows[limit:] else None
    return present(columns=columns, rows=rows[:limit], warnings=cut)


def _embed_notes(home: Home, progress: Progress) -> None:
    log = NoteLog(home.database)
    latest = log.latest()
    for changes in log.after(0):
        home.embeddings.vectors_of(home.notebook.vectors, [note.text for note in changes.notes])
        progress("Embedding notes", min(log.place(changes.mark, latest) or latest, latest), latest)


@contextmanager
def _refusing(service: str) -> Iterator[None]:
    try:
        yield
    except (ServiceError, EmbedderUnavailableError) as error:
        raise RefusalError(f"{service}: {error}") from error
