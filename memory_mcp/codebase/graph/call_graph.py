"""Who calls, extends or otherwise uses a symbol, and what it uses."""

import re
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from memory_mcp.codebase.graph.import_graph import ImportGraph
from memory_mcp.codebase.graph.model import CALLS, EXTENDS, IMPORTS, USES, Edge, Evidence, split_id, symbol_id
from memory_mcp.codebase.graph.resolve.guesses import Doubt, Guesses
from memory_mcp.codebase.graph.resolve.library import is_distinctive
from memory_mcp.codebase.graph.resolve.overrides import Overrides
from memory_mcp.codebase.graph.resolve.resolver import Resolver
from memory_mcp.codebase.graph.resolve.values import UNBOUND, Own, Value
from memory_mcp.codebase.syntax.facts import BASE, CALL, CALLABLE_KINDS, DEFAULT, EVERYTHING, VALUE, Reference


@dataclass(frozen=True)
class Site:
    """A call whose receiver is unknown."""

    source: str
    line: int


@dataclass(frozen=True)
class Usage:
    edges: list[Edge]
    # The calls of that name which may or may not reach the symbol.
    unresolved: list[Site]


class CallGraph:
    def __init__(self, imports: ImportGraph) -> None:
        self._imports, self._modules = imports, imports.modules
        self._snapshot = imports.modules.snapshot
        self._resolver = Resolver(imports.modules)
        self._overrides = Overrides(self._resolver)
        self._guesses = Guesses(self._resolver, self._overrides)
        self._lock = threading.Lock()
        self._usages: dict[str, Usage] = {}
        self._named: dict[tuple[str, str], tuple[list[Edge], list[tuple[Site, Doubt]]]] = {}

    def outgoing(self, node_id: str) -> list[Edge]:
        """Return the edges from a symbol, or from the code of a file that is outside every symbol."""
        path, name = (node_id, "") if node_id in self._snapshot.files else split_id(node_id)
        with self._lock:
            uses = [(path, *use) for use in self._resolver.scope(path).references_of.get(name, ())]
            # A type may be given a base away from its definition.
            kind = self._resolver.symbol(path, name)
            for part, holder in self._resolver.types.parts(kind) if kind and not kind.is_callable else ():
                uses += [(part, *use) for use in self._resolver.scope(part).bases.get(holder, ())]
            found = (self._edges(*use) for use in uses)
            edges = (edge for made in found if not isinstance(made, Doubt) for edge in made)
            return _distinct(edge for edge in edges if edge.source == node_id)

    def incoming(self, node_id: str) -> Usage:
        with self._lock:
            if node_id not in self._usages:
                target = self._resolver.symbol(*split_id(node_id))
                self._usages[node_id] = self._usage(target) if target else Usage([], [])
            return self._usages[node_id]

    def overridden(self, node_id: str) -> list[str]:
        """Return the methods that a method overrides or implements."""
        with self._lock:
            method = self._resolver.symbol(*split_id(node_id))
            return [other.id for other in self._overrides.above(method)] if method else []

    def overriders(self, node_id: str) -> list[str]:
        with self._lock:
            method = self._resolver.symbol(*split_id(node_id))
            return [other.id for other in self._overrides.below(method)] if method else []

    def dangling(self, gone: str) -> list[Edge]:
        """Return the uses that may have meant a symbol which no longer exists, and now mean nothing."""
        home, qualified = split_id(gone)
        name, rule = qualified.rpartition(".")[2], self._modules.rule(home)
        edges = []
        with self._lock:
            for path in self._snapshot.mentioning(name):
                if self._modules.rule(path) is not rule:
                    continue
                is_near = path == home or self._names_module_of(path, home)
                imported = [e for e in self._modules.header(path).imports if e.name == name]
                is_lost = is_near and any(not self._modules.follow(path, entry) for entry in imported)
                edges += [Edge(path, gone, IMPORTS, "name")] * is_lost
                for spelling in {name, *(entry.alias for entry in imported if is_lost)}:
                    for use in self._resolver.scope(path).facts.references.get(spelling, ()):
                        value = self._resolver.reference(path, spelling, use)
                        if (is_lost and not use.receiver) or (
                            (value is None or value is UNBOUND)
                            and (use.role != VALUE or is_near)
                            and (is_near or is_distinctive(name))
                        ):
                            kind = {CALL: CALLS, BASE: EXTENDS}.get(use.role, USES)
                            edges.append(Edge(self._source(path, use), gone, kind, "name", use.line))
        return _distinct(edges)

    def _names_module_of(self, path: str, home: str) -> bool:
        """Say whether a file lies beside another, or has an import with that one's name or its folder's."""
        place = PurePosixPath(home)
        spelt = " ".join(f"{entry.module} {entry.name}" for entry in self._modules.header(path).imports)
        words = re.findall(r"[\w-]+", spelt)
        return PurePosixPath(path).parent == place.parent or place.stem in words or place.parent.name in words

    def _usage(self, target: Own) -> Usage:
        edges: list[Edge] = []
        unresolved: list[Site] = []
        doubts = [doubt for doubt in Doubt if self._guesses.may_reach(doubt, target)]
        for path, name in self._spellings(target):
            found, unknown = self._uses_of(path, name)
            edges += (edge for edge in found if edge.target == target.id)
            if name == target.short_name:
                unresolved += (site for site, doubt in unknown if doubt in doubts)
        # A constructor is called by the name of its class, or of an heir that has none of its own.
        for kind in self._made_by(target):
            edges += (edge for edge in self._candidates(kind) if edge.target == target.id)
        return Usage(_distinct(edges), unresolved)

    def _candidates(self, target: Own) -> list[Edge]:
        return [edge for path, name in self._spellings(target) for edge in self._uses_of(path, name)[0]]

    def _made_by(self, method: Own) -> list[Own]:
        owner = self._overrides.owner(method) if self._overrides.is_constructor(method) else None
        kinds = [owner] if owner else []
        for kind in kinds:
            for edge in self._candidates(kind):
                is_heir = edge.type == EXTENDS and edge.target == kind.id
                heir = self._resolver.symbol(*split_id(edge.source)) if is_heir else None
                if heir and heir not in kinds and self._overrides.constructor(heir) == method:
                    kinds.append(heir)
        return kinds

    def _spellings(self, target: Own) -> Iterator[tuple[str, str]]:
        """Yield each file that may refer to a symbol, with each name that it may use for it."""
        rule = self._modules.rule(target.path)
        pending = [
            (path, target.short_name) for path in (target.path, *self._snapshot.mentioning(target.short_name))
        ]
        if not target.is_callable:
            pending += [
                (path, name) for path, _ in self._resolver.types.parts(target) for name in rule.class_names
            ]
        if not target.is_callable or target.short_name in rule.constructors or rule.bare_calls:
            # A bare `super(...)` is in a file that defines the same method, or that names the class.
            heirs = self._snapshot.defining(target.short_name) if target.is_callable else []
            pending += [
                (path, name) for path in (*heirs, *(p for p, _ in pending)) for name in rule.super_names
            ]
        seen = set()
        for path, name in pending:
            if (path, name) in seen or self._modules.rule(path) is not rule:
                continue
            seen.add((path, name))
            yield path, name
            for alias, is_local in self._aliases(path, name, target):
                users = (
                    self._imports.importers(path) if alias == DEFAULT else self._snapshot.mentioning(alias)
                )
                pending += [(user, alias) for user in (path, *(() if is_local else users))]

    def _aliases(self, path: str, name: str, target: Own) -> Iterator[tuple[str, bool]]:
        """Yield the other names that a file gives to a symbol, and whether each stays in that file."""
        scope, rule = self._resolver.scope(path), self._modules.rule(path)
        if path == target.path and name == DEFAULT:
            yield DEFAULT, False
        for entry in scope.facts.header.imports:
            if entry.alias and (entry.name or DEFAULT) == name:
                yield entry.alias, not rule.is_passed_on(entry)
            elif name == DEFAULT and entry.exported and entry.name in (DEFAULT, EVERYTHING):
                yield DEFAULT, False
        for alias, variable in scope.renamings(name):
            if alias != name and _is(
                self._resolver.expressions.evaluate(variable.value, path, variable.at), target
            ):
                around = scope.symbol_around(scope.block_at(variable.at))
                in_function = around is not None and around.kind in CALLABLE_KINDS
                yield alias, in_function and not variable.receiver and alias != DEFAULT

    def _uses_of(self, path: str, name: str) -> tuple[list[Edge], list[tuple[Site, Doubt]]]:
        """Return the edges that a name makes in a file, and its unresolved calls."""
        if (path, name) not in self._named:
            edges, unknown = [], []
            for use in self._resolver.scope(path).facts.references.get(name, ()):
                if isinstance(found := self._edges(path, name, use), Doubt):
                    unknown.append((Site(self._source(path, use), use.line), found))
                else:
                    edges += found
            self._named[path, name] = (edges, unknown)
        return self._named[path, name]

    def _edges(self, path: str, name: str, use: Reference) -> list[Edge] | Doubt:
        """Return the edges that one reference makes, or why a call stays unresolved."""
        value = self._resolver.reference(path, name, use)
        evidence: Evidence = "resolved"
        if not isinstance(value, Own):
            if not (doubt := self._guesses.doubt(path, use, value)):
                return []
            value, evidence = self._guesses.sole(path, name, doubt), "name"
            if value is None:
                return doubt
        if not value.is_symbol:
            return []
        calls = use.role == CALL or (use.role == VALUE and value.is_callable)
        kind = EXTENDS if use.role == BASE else CALLS if calls else USES
        source = self._source(path, use)
        targets = self._definitions(value)
        if kind == CALLS and not value.is_callable and (constructor := self._overrides.constructor(value)):
            targets.append(constructor.id)
        # Recursion is a call, but a type that names itself is not worth an edge.
        return [Edge(source, t, kind, evidence, use.line) for t in targets if t != source or kind == CALLS]

    def _definitions(self, value: Own) -> list[str]:
        """A function may be defined once for each platform, and a class in parts."""
        if value.is_callable or value.kind == "module":
            return [symbol_id(path, value.name) for path in (value.path, *value.twins)]
        parts = self._resolver.types.parts(value)
        return [symbol_id(*part) for part in parts if self._resolver.symbol(*part)]

    def _source(self, path: str, use: Reference) -> str:
        scope = self._resolver.scope(path)
        index = scope.block_at(use.at)
        if (
            use.role == BASE
            and isinstance(kind := self._resolver.types.holder(path, index), Own)
            and kind.is_symbol
        ):
            return kind.id
        symbol = scope.symbol_around(index)
        return symbol_id(path, symbol.name) if symbol else path


def _is(value: Value, target: Own) -> bool:
    return (
        isinstance(value, Own)
        and value.is_symbol
        and value.name == target.name
        and (target.path in (value.path, *value.twins))
    )


def _distinct(edges: Iterable[Edge]) -> list[Edge]:
    """Keep one edge of a type between two nodes: the first of those with the best evidence."""
    best: dict[tuple[str, str, str], Edge] = {}
    for edge in sorted(edges, key=lambda edge: (edge.evidence == "name", edge.line or 0)):
        best.setdefault(edge[:3], edge)
    return sorted(best.values(), key=lambda edge: (split_id(edge.source)[0], edge.line or 0, edge.target))
