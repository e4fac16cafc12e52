"""Which symbols differ between two versions of a file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

import msgspec

from memory_mcp.codebase.graph.model import symbol_id
from memory_mcp.codebase.index.pool import ParserPool
from memory_mcp.codebase.snapshot import Snapshot
from memory_mcp.codebase.syntax.facts import Facts, Symbol
from memory_mcp.codebase.syntax.languages import has_grammar, language_of
from memory_mcp.codebase.tree.content import MAX_FILE_BYTES, source_text
from memory_mcp.codebase.tree.scan import content_key

How = Literal["added", "modified", "removed"]


@dataclass(frozen=True)
class Change:
    id: str
    kind: str
    # None for what the asker only means to change.
    how: How | None = None
    # For a file: the new lines outside every symbol, and whether any old ones went.
    lines: frozenset[int] = frozenset()
    loses_lines: bool = True


class Version(NamedTuple):
    text: str
    symbols: list[Symbol]


def versions_of(snapshot: Snapshot, pool: ParserPool, contents: Mapping[str, bytes]) -> dict[str, Version]:
    """Return some paths as they were. The index has usually kept its parses of them."""
    contents = {path: data for path, data in contents.items() if len(data) <= MAX_FILE_BYTES}
    symbols = {
        path: snapshot.stored_symbols(content_key(data, language)) if has_grammar(language) else []
        for path, data in contents.items()
        for language in [language_of(path)]
    }
    if unknown := {path: contents[path] for path, found in symbols.items() if found is None}:
        symbols.update(_parse(snapshot, pool, unknown))
    return {path: Version(source_text(data), symbols[path] or []) for path, data in contents.items()}


def _parse(
    snapshot: Snapshot, pool: ParserPool, contents: Mapping[str, bytes]
) -> Iterator[tuple[str, list[Symbol]]]:
    """In the pool, a parser's crash costs nothing."""
    with TemporaryDirectory() as folder:
        paths = {str(Path(folder, str(number))): path for number, path in enumerate(contents)}
        for copy, path in paths.items():
            Path(copy).write_bytes(contents[path])
        for batch in pool.parse([(copy, language_of(path)) for copy, path in paths.items()]):
            blobs = {
                paths[copy]: blob for (copy, _), blob in batch if not isinstance(blob, str) and blob.facts
            }
            snapshot.store_parses(list(blobs.values()))
            for path, blob in blobs.items():
                yield path, msgspec.msgpack.decode(blob.facts, type=Facts).symbols


def changes_in(snapshot: Snapshot, path: str, is_new: bool, old: Version | None) -> Iterator[Change]:
    """Yield what changed in a file. The file itself stands for whatever is outside its symbols."""
    if path in snapshot.files:
        new = Version(snapshot.text(path), snapshot.symbols(path))
    elif (snapshot.root / path).exists():
        yield Change(path, "file", "added" if is_new else "modified")
        return
    else:
        new = None
    before, after = (_own_lines(version) if version else {} for version in (old, new))
    was, now = (list(lines.get("", {}).values()) for lines in (before, after))
    if not new or not old:
        yield Change(path, "file", "removed" if not new else "added" if is_new else "modified")
    elif was != now or not new.symbols:
        known = set(was)
        fresh = frozenset(number for number, line in after[""].items() if line not in known)
        yield Change(path, "file", "modified", fresh, not known.issubset(now))
    if language_of(path) == "markdown":
        if old and new and was == now and new.symbols:
            yield Change(path, "file", "modified")
        return
    kinds = {s.name: s.kind for version in (old, new) if version for s in version.symbols}
    for name, kind in kinds.items():
        if name not in after:
            yield Change(symbol_id(path, name), kind, "removed")
        elif name not in before:
            yield Change(symbol_id(path, name), kind, "added" if old or is_new else "modified")
        elif list(before[name].values()) != list(after[name].values()):
            yield Change(symbol_id(path, name), kind, "modified")


def owners_of_lines(symbols: list[Symbol], count: int) -> list[str]:
    """Return, by line number, the innermost symbol that has the line or the comment on it."""
    owners = [""] * (count + 1)
    for symbol in symbols:
        owners[symbol.lead : symbol.end + 1] = [symbol.name] * (min(symbol.end, count) + 1 - symbol.lead)
    return owners


def _own_lines(version: Version) -> dict[str, dict[int, str]]:
    """Return each symbol's lines without those of the symbols inside it. Blank lines do not count."""
    lines = [line.rstrip() for line in version.text.split("\n")]
    owners = owners_of_lines(version.symbols, len(lines))
    own: dict[str, dict[int, str]] = {"": {}}
    for symbol in version.symbols:
        # Several symbols can begin on one line.
        own.setdefault(symbol.name, {}).update({symbol.line: "".join(lines[symbol.line - 1 : symbol.line])})
    for number, line in enumerate(lines, 1):
        if line:
            own[owners[number]][number] = line
    return own
