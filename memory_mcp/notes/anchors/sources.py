"""The source behind an entity's id, in one snapshot."""

import re
from functools import lru_cache
from pathlib import Path

from memory_mcp.codebase.graph.model import split_id
from memory_mcp.codebase.snapshot import Snapshot
from memory_mcp.codebase.syntax.facts import Symbol
from memory_mcp.codebase.tree.content import read_bytes, source_text
from memory_mcp.codebase.tree.scan import content_key
from memory_mcp.notes.anchors.fingerprint import fingerprint, tokens_of

_WORD = re.compile(r"\w+")
_DIGEST_BYTES = 16
_KEPT_FINGERPRINTS = 100_000

# By a file's content and a symbol's name, so they outlast snapshots and serve every checkout.
_fingerprints: dict[tuple[bytes, str], str] = {}


class OutdatedError(Exception):
    """A file has changed since the snapshot was taken."""


def digest(snapshot: Snapshot, path: str) -> str:
    """Return what stands for a file's bytes, or nothing. The rest of its key changes with the parser."""
    return snapshot.files.get(path, b"")[-_DIGEST_BYTES:].hex()


def exists(snapshot: Snapshot, entity: str) -> bool:
    path, name = split_id(entity)
    return path in snapshot.files and (not name or name in definitions(snapshot, path))


def definitions(snapshot: Snapshot, path: str) -> dict[str, list[Symbol]]:
    """Return a file's symbols by name. Overloads and accessors share one."""
    known = snapshot.derived(_Definitions)
    if (key := snapshot.files[path]) not in known:
        by_name: dict[str, list[Symbol]] = {}
        for symbol in snapshot.symbols(path):
            by_name.setdefault(symbol.name, []).append(symbol)
        known[key] = by_name
    return known[key]


def source_of(snapshot: Snapshot, entity: str) -> str:
    path, name = split_id(entity)
    lines = _lines(snapshot.root, path, snapshot.files[path], snapshot.language(path))
    if name:
        lines = [line for s in definitions(snapshot, path)[name] for line in lines[s.start - 1 : s.end]]
    return "\n".join(lines)


def tokens_at(snapshot: Snapshot, entity: str) -> list[str]:
    return tokens_of(source_of(snapshot, entity), snapshot.language(split_id(entity)[0]))


def fingerprint_at(snapshot: Snapshot, entity: str) -> str:
    path, name = split_id(entity)
    if not (found := _fingerprints.get(key := (snapshot.files[path], name))):
        if len(_fingerprints) > _KEPT_FINGERPRINTS:
            _fingerprints.clear()
        found = _fingerprints[key] = fingerprint(tokens_at(snapshot, entity))
    return found


def words_in(source: str) -> frozenset[str]:
    return frozenset(_WORD.findall(source))


def short_name(entity: str) -> str:
    """Return a symbol's own name, or a file's."""
    path, name = split_id(entity)
    return name.rpartition(".")[2] if name else path.rpartition("/")[2]


class _Definitions(dict[bytes, dict[str, list[Symbol]]]):
    def __init__(self, snapshot: Snapshot, earlier: "_Definitions | None") -> None:
        # Keyed by content, so what an earlier snapshot read stays true.
        super().__init__(earlier if earlier and len(earlier) < 2 * len(snapshot.files) else {})


@lru_cache(maxsize=64)
def _lines(root: Path, path: str, key: bytes, language: str) -> list[str]:
    try:
        data = read_bytes(f"{root}/{path}")
    except OSError as error:
        raise OutdatedError(path) from error
    if content_key(data, language) != key:
        raise OutdatedError(path)
    return source_text(data).split("\n")
