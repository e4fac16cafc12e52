"""Calls that could not be resolved: what each might reach, and when its name alone settles it."""

from enum import Enum, auto

from memory_mcp.codebase.graph.resolve.library import is_distinctive
from memory_mcp.codebase.graph.resolve.overrides import Overrides
from memory_mcp.codebase.graph.resolve.resolver import Resolver
from memory_mcp.codebase.graph.resolve.values import UNBOUND, Foreign, Own, Value
from memory_mcp.codebase.imports.rule import Rule
from memory_mcp.codebase.roles import is_test, originals
from memory_mcp.codebase.syntax.facts import CALL, CALLABLE_KINDS, Reference

# A name with more definitions than this is not distinctive, even if all override one.
_MAX_DEFINITIONS = 6


class Doubt(Enum):
    # `name()`, which no scope or import has.
    BARE = auto()
    # `something.name()`.
    UNKNOWN_RECEIVER = auto()
    # `text.name()`, where a library's types can be given methods.
    FOREIGN_RECEIVER = auto()


class Guesses:
    def __init__(self, resolver: Resolver, overrides: Overrides) -> None:
        self._resolver, self._modules, self._overrides = resolver, resolver.modules, overrides
        self._sole: dict[tuple[Rule, str, bool], Own | None] = {}

    def doubt(self, path: str, use: Reference, value: Value) -> Doubt | None:
        """Return why a use that led to no symbol may still be a call of one."""
        if use.role != CALL:
            return None
        rule = self._modules.rule(path)
        if not use.receiver:
            return Doubt.BARE if value is UNBOUND and (rule.implicit_self or rule.shared_globals) else None
        if value is None:
            return Doubt.UNKNOWN_RECEIVER
        return Doubt.FOREIGN_RECEIVER if rule.extensions and isinstance(value, Foreign) else None

    def may_reach(self, doubt: Doubt, target: Own) -> bool:
        if doubt is Doubt.BARE:
            return target.kind != "method" or self._modules.rule(target.path).implicit_self
        return doubt is Doubt.UNKNOWN_RECEIVER or self._resolver.members.is_extension(target)

    def sole(self, path: str, name: str, doubt: Doubt) -> Own | None:
        """Return the one thing that a distinctive name can mean."""
        if not is_distinctive(name):
            return None
        rule = self._modules.rule(path)
        key = (rule, name, is_test(path))
        if key not in self._sole:
            self._sole[key] = self._only_definition(*key)
        sole = self._sole[key]
        if not sole or not self.may_reach(doubt, sole) or (sole.path != path and self._is_local(sole)):
            return None
        if doubt is Doubt.BARE:
            # A capital letter more likely begins a library's class.
            return sole if "." not in sole.name or (rule.implicit_self and not name[0].isupper()) else None
        takes_receiver = sole.kind != "function" or rule.shared_globals or rule.bare_calls
        return sole if takes_receiver or self._resolver.members.is_extension(sole) else None

    def _is_local(self, function: Own) -> bool:
        outer = self._resolver.symbol(function.path, function.name.rpartition(".")[0])
        return outer is not None and outer.kind in CALLABLE_KINDS

    def _only_definition(self, rule: Rule, name: str, from_tests: bool) -> Own | None:
        snapshot = self._modules.snapshot
        paths = [path for path in snapshot.defining(name) if self._modules.rule(path) is rule]
        # Tests override and imitate the code, and it never calls them.
        paths = [path for path in paths if not is_test(path)] or (paths if from_tests else [])
        paths = originals(paths)
        if len(paths) > _MAX_DEFINITIONS:
            return None
        found = {Own(p, s.name, s.kind) for p in paths for s in snapshot.symbols(p) if s.short_name == name}
        if len(found) > _MAX_DEFINITIONS or not all(symbol.is_callable for symbol in found):
            return None
        roots = [symbol for symbol in found if len(found) == 1 or not self._overrides.above(symbol)]
        return roots[0] if len(roots) == 1 else None
