"""Where a file or symbol has gone, judged from the working tree alone, since a move need not be committed.

`leads` names the places that it could have gone to. They are also taken when a version is accepted, and what
was a lead even then is a lookalike: deleting one of two similar functions does not rename it to the other.
"""

import posixpath
from collections import Counter
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from memory_mcp.codebase.graph.model import split_id, symbol_id
from memory_mcp.codebase.snapshot import Snapshot
from memory_mcp.notes.anchors import sources
from memory_mcp.notes.anchors.fingerprint import fingerprint
from memory_mcp.notes.anchors.sources import OutdatedError, short_name, words_in
from memory_mcp.notes.anchors.versions import MOST_SOURCE, Version

# A clue that points to more places than this is no clue. Twice as many are noted as lookalikes.
_MOST_LEADS = 6
_TELLING_NAMES = 8
# The share of words that an edited entity must keep to be the same: under its own name, and under another.
_SAME_NAME = 0.3
_OTHER_NAME = 0.6
_LEAST_SHARED_WORDS = 8


class Move(NamedTuple):
    to: str
    unchanged: bool


def lookalikes(snapshot: Snapshot, place: str, source: str) -> list[str]:
    path, name = split_id(place)
    words = words_in(source)
    found = _leads(snapshot, place, words, sources.digest(snapshot, path), 2 * _MOST_LEADS)
    if name:
        found += _namesakes(snapshot, place, 2 * _MOST_LEADS)
        own = words - {short_name(place)}
        for other, theirs in _vocabulary(snapshot, path).items():
            # With room for them to drift closer.
            is_near = _resemblance(own, theirs) >= 0.75 * _OTHER_NAME
            if other != name and (is_near or other.rpartition(".")[2] == short_name(place)):
                found.append(symbol_id("", other))
    return found


def follow(snapshot: Snapshot, version: Version, source: str, accepted: set[str]) -> Move | None:
    """Return the one entity that best matches a version which is no longer at its place."""
    place, words, known = version.place, words_in(source), set(version.resembled)
    path, name = split_id(place)
    candidates = [
        lead for lead in _leads(snapshot, place, words, version.content, _MOST_LEADS) if lead not in known
    ]
    if name:
        words -= {short_name(place)}
        files = [path, *candidates] if path in snapshot.files else candidates
        candidates = _namesakes(snapshot, place, _MOST_LEADS) + [
            symbol_id(file, other)
            for file in files
            for other in sources.definitions(snapshot, file)
            if symbol_id("", other) not in known
        ]
    ranked = []
    for entity in set(candidates) - known:
        with suppress(OutdatedError):
            if rank := _rank(snapshot, place, words, accepted, entity):
                ranked.append((rank, entity))
    ranked.sort(reverse=True)
    if not ranked or (len(ranked) > 1 and ranked[0][0] == ranked[1][0]):
        return None
    (unchanged, *_), entity = ranked[0]
    return Move(entity, bool(unchanged))


def _rank(
    snapshot: Snapshot, place: str, words: frozenset[str], accepted: set[str], entity: str
) -> tuple[float, ...] | None:
    """Return how well an entity matches what was at a place, if it may be the same at all."""
    (path, name), (new_path, new_name) = split_id(place), split_id(entity)
    theirs = (
        _vocabulary(snapshot, new_path)[new_name]
        if name
        else words_in(sources.source_of(snapshot, entity)[:MOST_SOURCE])
    )
    resemblance, same_name = _resemblance(words, theirs), short_name(place) == short_name(entity)
    # With no stored source there is only the fingerprint to go by.
    unchanged = (resemblance >= _SAME_NAME or not words) and _is_same(snapshot, place, entity, accepted)
    if same_name:
        is_close = resemblance >= _SAME_NAME
    else:
        is_close = resemblance >= _OTHER_NAME and len(words & theirs) >= _LEAST_SHARED_WORDS
    return (
        (unchanged, same_name, name == new_name, resemblance, path == new_path)
        if unchanged or is_close
        else None
    )


def _is_same(snapshot: Snapshot, place: str, entity: str, accepted: set[str]) -> bool:
    old, new = short_name(place), short_name(entity)
    if old == new or "::" not in place:
        return sources.fingerprint_at(snapshot, entity) in accepted
    tokens = sources.tokens_at(snapshot, entity)
    if new not in tokens:
        return False
    # It may call itself, or call something else that has its new name.
    everywhere = [old if token == new else token for token in tokens]
    tokens[tokens.index(new)] = old
    return not accepted.isdisjoint((fingerprint(tokens), fingerprint(everywhere)))


def _namesakes(snapshot: Snapshot, place: str, most: int) -> list[str]:
    """Return the symbols of other files that have a symbol's name."""
    path, name = split_id(place)
    own = short_name(place)
    files = [other for other in snapshot.defining(own) if other != path]
    if len(files) > most and "." in name:
        files = sorted(set(files).intersection(snapshot.defining(name.partition(".")[0])))
    return [
        symbol_id(file, other)
        for file in (files if len(files) <= most else ())
        for other in sources.definitions(snapshot, file)
        if other.rpartition(".")[2] == own
    ]


def _leads(snapshot: Snapshot, place: str, words: frozenset[str], content: str, most: int) -> list[str]:
    """Return the other files that may hold what is, or was, at a place."""
    path, name = split_id(place)
    catalog = snapshot.derived(_Catalog)
    folder, file_name = posixpath.split(path)
    clues = [catalog.with_digest(content), catalog.called(file_name)]
    if not name:
        clues.append(catalog.beside(folder, posixpath.splitext(file_name)[1]))
    votes: Counter[str] = Counter()
    # Long names are the rare ones. Prose has no names, which its words' lookups soon show.
    for word in sorted(words, key=lambda word: (word.isalpha() and word.islower(), -len(word), word))[
        :_TELLING_NAMES
    ]:
        holders = {*snapshot.mentioning(word), *snapshot.defining(word)} - {path}
        if len(holders) <= 5 * _MOST_LEADS:
            votes.update(sorted(holders))
    clues.append([other for other, _ in votes.most_common(most // 2)])
    others = ([other for other in clue if other != path] for clue in clues)
    return list(dict.fromkeys(other for clue in others if len(clue) <= most for other in clue))


def _resemblance(one: frozenset[str], other: frozenset[str]) -> float:
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared or 1)


def _vocabulary(snapshot: Snapshot, path: str) -> dict[str, frozenset[str]]:
    """Return the words of each of a file's symbols, its own name aside."""
    known = _vocabulary_of(snapshot.files[path])
    if not known:
        entities = {name: symbol_id(path, name) for name in sources.definitions(snapshot, path)}
        known |= {
            name: words_in(sources.source_of(snapshot, e)) - {short_name(e)} for name, e in entities.items()
        }
    return known


@lru_cache(maxsize=256)
def _vocabulary_of(content: bytes) -> dict[str, frozenset[str]]:
    """Return the place where a content's vocabulary is kept."""
    return {}


class _Catalog:
    """A snapshot's files by name and by folder, which an edit leaves as they are."""

    def __init__(self, snapshot: Snapshot, earlier: "_Catalog | None") -> None:
        self._files = snapshot.files
        self._paths: list[str] = snapshot.paths
        self._by_name: dict[str, list[str]] = {}
        self._by_folder: dict[str, list[str]] = {}
        if earlier and earlier._paths == self._paths:
            self._by_name, self._by_folder = earlier._by_name, earlier._by_folder
            return
        for path in self._paths:
            folder, _, name = path.rpartition("/")
            self._by_name.setdefault(name, []).append(path)
            self._by_folder.setdefault(folder, []).append(path)

    def called(self, name: str) -> list[str]:
        return self._by_name.get(name, [])

    def beside(self, folder: str, extension: str) -> list[str]:
        return [path for path in self._by_folder.get(folder, ()) if path.endswith(extension)]

    def with_digest(self, content: str) -> list[str]:
        ending = bytes.fromhex(content)
        return [path for path, key in self._files.items() if key.endswith(ending)] if ending else []
