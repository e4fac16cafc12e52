"""Who calls, extends or otherwise uses a symbol, and what it uses."""

import re
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import product
from pathlib import PurePosixPath
from typing import NamedTuple

from memory_mcp.codebase.graph.import_graph import ImportGraph
from memory_mcp.codebase.graph.model import CALLS, EXTENDS, IMPORTS, USES, Edge, Evidence, split_id, symbol_id
from memory_mcp.codebase.graph.resolve.guesses import Doubt, Guesses
from memory_mcp.codebase.graph.resolve.library import is_distinctive
from memory_mcp.codebase.graph.resolve.overrides import Overrides
from memory_mcp.codebase.graph.resolve.resolver import Resolver
from memory_mcp.codebase.graph.resolve.values import UNBOUND, Own
from memory_mcp.codebase.imports.rule import Rule
from memory_mcp.codebase.syntax.facts import BASE, CALL, CALLABLE_KINDS, DEFAULT, EVERYTHING, VALUE, Reference


class Site(NamedTuple):
    """A call whose receiver is unknown."""

    source: str
    line: int


@dataclass(frozen=True)
class Usage:
    edges: list[Edge]
    # The calls of that name which may or may not reach the symbol.
    unresolved: list[Site]


class _Alias(NamedTuple):
    """Another name that a file gives to whatever has some name."""

    name: str
    path: str
    # Whether other files can use it.
    travels: bool
    # What it stands for, if it is a variable and no import.
    value: Own | None = None


@dataclass
class _Uses:
    # By target.
    edges: defaultdict[str, list[Edge]] = field(default_factory=lambda: defaultdict(list))
    unresolved: list[tuple[Site, Doubt]] = field(default_factory=list)
    aliases: list[_Alias] = field(default_factory=list)


class CallGraph:
    def __init__(self, imports: ImportGraph, earlier: "CallGraph | None") -> None:
        self._imports, self._modules = imports, imports.modules
        self._snapshot = imports.modules.snapshot
        self._resolver: Resolver = Resolver(imports.modules, earlier._resolver if earlier else None)
        self._overrides = Overrides(self._resolver)
        self._guesses = Guesses(self._resolver, self._overrides)
        self._lock = threading.Lock()
        self._usages: dict[str, Usage] = {}
        self._children: dict[Own, list[Own]] = {}
        self._resolved: dict[tuple[Rule, str, str, int | None], _Uses] = {}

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
            return [other.id for other in self._overrides.below(method, self._heirs)] if method else []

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
        # A constructor is called by the name of its class, or of an heir that has none of its own.
        owner = self._overrides.owner(target) if self._overrides.is_constructor(target) else None
        kinds = [owner, *self._heirs(owner)] if owner else []
        made = [kind for kind in kinds if self._overrides.constructor(kind) == target]
        found = (uses for meant in (target, *made) for uses in self._uses_of(meant))
        edges = [edge for uses in found for edge in uses.edges[target.id]]
        doubts = [doubt for doubt in Doubt if self._guesses.may_reach(doubt, target)]
        unresolved = self._uses(self._modules.rule(target.path), target.short_name).unresolved
        return Usage(_distinct(edges), [site for site, doubt in unresolved if doubt in doubts])

    def _heirs(self, kind: Own) -> list[Own]:
        """Return all the types that inherit from one."""
        line, seen = [kind], {kind}
        for base in line:
            if base not in self._children:
                edges = (edge for uses in self._uses_of(base, BASE) for edge in uses.edges[base.id])
                heirs = (self._resolver.symbol(*split_id(edge.source)) for edge in edges)
                self._children[base] = list(dict.fromkeys(filter(None, heirs)))
            line += [heir for heir in self._children[base] if heir not in seen]
            seen.update(self._children[base])
        return line[1:]

    def _uses_of(self, target: Own, role: int | None = None) -> Iterator[_Uses]:
        """Yield the uses, in one role or in any, of each name that a symbol may go by."""
        rule = self._modules.rule(target.path)
        # Each name, with the one file in which it holds, or with none if it may hold in any.
        pending = [(target.short_name, ""), *(self._keywords(target) if role is None else ())]
        if target.short_name not in self._resolver.scope(target.path).facts.references:
            # Its own file may still export it under another name.
            pending.append((target.short_name, target.path))
        seen = set()
        for name, where in pending:
            if (name, where) in seen:
                continue
            seen.add((name, where))
            yield (uses := self._uses(rule, name, where, role))
            for alias in uses.aliases:
                if alias.value and not _is(alias.value, target):
                    continue
                if alias.name == DEFAULT:
                    pending += product([DEFAULT], (alias.path, *self._imports.importers(alias.path)))
                else:
                    pending += [(alias.name, alias.path), *[(alias.name, "")] * alias.travels]

    def _keywords(self, target: Own) -> Iterator[tuple[str, str]]:
        """Yield words such as `cls` and `super`, each with a file in which it may mean a symbol."""
        rule = self._modules.rule(target.path)
        if not target.is_callable:
            yield from product(rule.class_names, [path for path, _ in self._resolver.types.parts(target)])
        if rule.bare_calls and target.is_callable:
            heirs = self._snapshot.defining(target.short_name)
        else:
            kind = self._overrides.owner(target) if self._overrides.is_constructor(target) else target
            heirs = [heir.path for heir in self._heirs(kind)] if kind and not kind.is_callable else []
        yield from product(rule.super_names, heirs)

    def _uses(self, rule: Rule, name: str, where: str = "", role: int | None = None) -> _Uses:
        """Resolve each use of a name in one file, or else in all that mention it."""
        if (rule, name, where, role) not in self._resolved:
            uses = _Uses()
            for path in [where] if where else self._snapshot.mentioning(name):
                if self._modules.rule(path) is not rule:
                    continue
                uses.aliases += self._aliases(path, name)
                for use in self._resolver.scope(path).facts.references.get(name, ()):
                    # In `super().name()`, the word calls nothing itself.
                    if role not in (None, use.role) or (name in rule.super_names and not use.receiver):
                        continue
                    if isinstance(found := self._edges(path, name, use), Doubt):
                        uses.unresolved.append((Site(self._source(path, use), use.line), found))
                        continue
                    for edge in found:
                        uses.edges[edge.target].append(edge)
            self._resolved[rule, name, where, role] = uses
        return self._resolved[rule, name, where, role]

    def _aliases(self, path: str, name: str) -> Iterator[_Alias]:
        scope, rule = self._resolver.scope(path), self._modules.rule(path)
        if name == DEFAULT and scope.declared(DEFAULT):
            yield _Alias(DEFAULT, path, True)
        for entry in scope.facts.header.imports:
            if entry.alias and (entry.name or DEFAULT) == name:
                yield _Alias(entry.alias, path, rule.is_passed_on(entry))
            elif name == DEFAULT and entry.exported and entry.name in (DEFAULT, EVERYTHING):
                yield _Alias(DEFAULT, path, True)
        for alias, variable in scope.renamings.get(name, ()):
            value = self._resolver.expressions.evaluate(variable.value, path, variable.at)
            if isinstance(value, Own) and value.is_symbol:
                around = scope.symbol_around(scope.block_at(variable.at))
                is_local = around is not None and around.kind in CALLABLE_KINDS and not variable.receiver
                yield _Alias(alias, path, not is_local, value)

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


def _is(value: Own, target: Own) -> bool:
    return value.name == target.name and target.path in (value.path, *value.twins)


def _distinct(edges: Iterable[Edge]) -> list[Edge]:
    """Keep one edge of a type between two nodes: the first of those with the best evidence."""
    best: dict[tuple[str, str, str], Edge] = {}
    for edge in sorted(edges, key=lambda edge: (edge.evidence == "name", edge.line or 0)):
        best.setdefault(edge[:3], edge)
    return sorted(best.values(), key=lambda edge: (split_id(edge.source)[0], edge.line or 0, edge.target))
