"""Answers that need no ranking: the definition of a name, or a file by its path."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memory_mcp.codebase.catalog import Catalog, Mask
from memory_mcp.codebase.index.parse import loose_name
from memory_mcp.codebase.index.postings import Field
from memory_mcp.codebase.search.query import Query
from memory_mcp.codebase.snapshot import Snapshot

# What full certainty adds to a score: more than all signals together can.
CERTAIN = 30
QUOTES = "\"'`"
# Where a name is both a symbol and a constant, the constant is as a rule an alias of the symbol.
_CONSTANT = 0.7
# `from_request` for FromRequest is a good guess and no more.
_OTHER_SPELLING = 0.1
_LEVELS = re.compile(r"[./]")


class Exact(NamedTuple):
    file: int
    chunk: int
    # Above 0, and up to 1.
    certainty: float
    line: int | None = None


def definitions(snapshot: Snapshot, query: Query, files: Mask, chunks: Mask) -> list[Exact]:
    """Return where the name that is the whole query is defined."""
    if not query.name:
        return []
    *owners, name = query.name
    find = snapshot.corpus.postings.find
    certainty = dict.fromkeys(find(name, Field.CONSTANT)[0].tolist(), _CONSTANT)
    certainty |= dict.fromkeys(find(name, Field.DEFINED)[0].tolist(), 1)
    found = find(loose_name(name), Field.DEFINED_LOOSELY)[0]
    exact = [
        Exact(file, chunk, certainty.get(chunk, _CONSTANT if owners else _OTHER_SPELLING))
        for file, chunk in snapshot.files_of_chunks(found[chunks[found]])
        if files[file]
    ]
    if owners:
        # Thousands of files may define `String`. Only these are worth opening.
        owning = {*snapshot.defining(owners[-1]), *snapshot.mentioning(f"{owners[-1]}.")}
        exact = [
            one
            for one in exact
            if (path := snapshot.paths[one.file]) in owning
            or loose_name(owners[-1]) in loose_name(f"{snapshot.root.name}/{path}")
            if set(map(loose_name, owners)) <= _owners(snapshot, one)
        ]
    return exact or list(_files_named(snapshot, query.text.strip(QUOTES), files, chunks))


def _owners(snapshot: Snapshot, exact: Exact) -> set[str]:
    """Return all that a definition may be qualified by: folders, file, packages and enclosing symbols."""
    path, position = snapshot.paths[exact.file], snapshot.corpus.chunks["symbol"][exact.chunk]
    name = snapshot.symbols(path)[position].name if position >= 0 else ""
    levels = ".".join([snapshot.root.name, path, *snapshot.header(path).packages, name.rpartition(".")[0]])
    return set(_LEVELS.split(loose_name(levels)))


def _files_named(snapshot: Snapshot, name: str, files: Mask, chunks: Mask) -> Iterator[Exact]:
    if _LEVELS.search(name):
        ending = f"/{name.removeprefix('./')}"
        for file, path in enumerate(snapshot.paths):
            if (path.endswith(ending) or path == ending[1:]) and files[file]:
                numbers = snapshot.derived(Catalog).chunks_of(file)
                yield from (Exact(file, chunk, 1) for chunk in numbers[chunks[numbers]][:1].tolist())
