"""Follow a change outwards, nearest dependents first, and pick the tests that it reaches."""

import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath
from typing import NamedTuple

from memory_mcp.codebase.graph.code_graph import CodeGraph
from memory_mcp.codebase.graph.impact.changes import Change
from memory_mcp.codebase.graph.impact.dependents import Dependents
from memory_mcp.codebase.graph.model import CALLS, IMPORTS, TESTS, Edge, split_id, symbol_id
from memory_mcp.codebase.roles import is_test
from memory_mcp.codebase.syntax.facts import CALLABLE_KINDS

_TEST_NAME = re.compile(r"(?i:test|should|fuzz)|Example|Benchmark|.* ")
# Rust and Zig keep tests beside the code.
_INLINE_TEST = re.compile(r"\.rs::(.*\.)?tests?\.|\.zig::.* ")
_TEST_AFFIX = re.compile(r"^test_?|[._-]?(tests?|spec|unittest|suite)$")
_SUPPORT = re.compile(r"(conftest|__init__)\.py$|(^|/)(testdata|fixtures|__mocks__)/|\.md$")


class Reached(NamedTuple):
    id: str
    distance: int
    score: float
    # The best edge by which it was reached. A test that changed itself has none.
    edge: Edge | None = None


@dataclass(frozen=True)
class Spread:
    affected: list[Reached]
    tests: list[Reached]
    # How many hops were followed to their end, if there was more to follow.
    stopped_after: int | None


def spread(graph: CodeGraph, changes: Sequence[Change], hops: int, enough: int, deadline: float) -> Spread:
    """Direct dependents are all found. Further ones are followed until there are `enough`."""
    dependents = Dependents(graph)
    reached = {change.id: Reached(change.id, 0, 1) for change in changes}
    # What nothing seemed to depend on is not the same as what was never followed.
    used: set[str] = set()
    steps = [(change.id, dependents.of_change(change)) for change in changes]
    stopped_after = None
    for distance in range(1, hops + 1):
        found: dict[str, list[tuple[float, Edge]]] = {}
        for here, edges in steps:
            if time.monotonic() > deadline or (
                distance > 1 and len(reached) + len(found) > len(changes) + enough
            ):
                stopped_after = distance - 1
                break
            for edge in edges:
                used.update([here] if edge.source != here else [])
                if edge.source not in reached:
                    found.setdefault(edge.source, []).append((reached[here].score * _weight(edge), edge))
        for node_id, ways in found.items():
            best = max(ways, key=lambda way: way[0])
            # Several ways count for a little more than one.
            reached[node_id] = Reached(node_id, distance, best[0] * (2 - 1 / len(ways)) / 2, best[1])
        if stopped_after is not None:
            break
        ranked = sorted(found, key=lambda node_id: -reached[node_id].score)
        steps = [(n, _onwards(dependents, n, [edge for _, edge in found[n]])) for n in ranked]
    affected = [item for item in reached.values() if item.distance and not _is_test(item.id)]
    return Spread(_in_order(affected), _tests(graph, changes, reached.values(), used), stopped_after)


def _onwards(dependents: Dependents, node_id: str, arrivals: list[Edge]) -> Iterator[Edge]:
    if split_id(node_id)[1]:
        return dependents.of_symbol(node_id)
    # As in `export const handler = wrap(() => due())`.
    return dependents.of_lines(node_id, (edge.line for edge in arrivals if edge.line and edge.type == CALLS))


def _tests(
    graph: CodeGraph, changes: Sequence[Change], reached: Iterable[Reached], used: set[str]
) -> list[Reached]:
    tests: dict[str, Reached] = {}
    for item in _in_order(reached):
        if _is_test(item.id) and (runnable := _runnable(graph, item.id, item.id in used)):
            tests.setdefault(runnable, item._replace(id=runnable))
    # A test file stands for itself only if none of its tests is known to be reached.
    covered = {split_id(test)[0] for test in tests if split_id(test)[1]}
    tests = {test: item for test, item in tests.items() if test not in covered}
    changed = {split_id(change.id)[0]: None for change in changes}
    subjects = {_subject(path): path for path in changed if graph.modules.rule(path).languages}
    for path in graph.snapshot.files:
        if is_test(path) and path not in covered and (source := subjects.get(_subject(path))):
            is_alike = graph.modules.rule(path) is graph.modules.rule(source) and not _SUPPORT.search(path)
            if is_alike and path != source:
                tests.setdefault(path, Reached(path, 2, 0.3, Edge(path, source, TESTS, "name")))
    # Among equals, each file's first test comes before any file's second.
    seen: Counter[str] = Counter()
    for item in _in_order(tests.values()):
        path = split_id(item.id)[0]
        seen[path] += 1
        named_after = 2 if _subject(path) in subjects else 1
        tests[item.id] = item._replace(score=item.score * named_after / seen[path] ** 0.5)
    return _in_order(tests.values())


def _runnable(graph: CodeGraph, node_id: str, is_used: bool) -> str | None:
    """Return the test, or else the class or file of tests, that runs a piece of test code."""
    path, name = split_id(node_id)
    if _SUPPORT.search(path) or not graph.modules.rule(path).languages or not graph.node(node_id):
        return None
    levels = name.split(".") if name else []
    nodes = [graph.node(symbol_id(path, ".".join(levels[: n + 1]))) for n in range(len(levels))]
    for level, node in zip(levels, nodes, strict=True):
        if node and node.kind in CALLABLE_KINDS and (_TEST_NAME.match(level) or not is_test(path)):
            return node.id
    # A helper's users stand for it.
    if is_used and name:
        return None
    return nodes[0].id if nodes and nodes[0] and "test" in levels[0].lower() else path


def _is_test(node_id: str) -> bool:
    return is_test(split_id(node_id)[0]) or bool(_INLINE_TEST.search(node_id))


@cache
def _subject(path: str) -> str:
    """Return `tax` for `tax.py`, `test_tax.py`, `tax.spec.ts` and `TaxTest.java` alike."""
    place = PurePosixPath(path.lower())
    stem = _TEST_AFFIX.sub("", place.stem)
    return place.parent.name if stem in ("", "__init__", "index", "mod") else stem


def _weight(edge: Edge) -> float:
    return {CALLS: 1, IMPORTS: 0.3}.get(edge.type, 0.8) * (0.6 if edge.evidence == "name" else 1)


def _in_order(items: Iterable[Reached]) -> list[Reached]:
    return sorted(items, key=lambda item: (item.distance, -item.score, item.id))
