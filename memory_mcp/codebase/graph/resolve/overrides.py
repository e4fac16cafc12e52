"""How methods relate across types: which overrides which, and which constructs a class."""

from collections.abc import Callable, Iterable

from memory_mcp.codebase.graph.resolve.resolver import Resolver
from memory_mcp.codebase.graph.resolve.values import Own, Value


class Overrides:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver, self._modules = resolver, resolver.modules

    def owner(self, method: Own) -> Own | None:
        index = self._resolver.scope(method.path).holders.get(method.name.rpartition(".")[0])
        owner = None if index is None else self._resolver.types.holder(method.path, index)
        return owner if isinstance(owner, Own) and owner.is_symbol else None

    def is_constructor(self, method: Own) -> bool:
        names = (*self._modules.rule(method.path).constructors, *method.name.split(".")[-2:-1])
        return method.kind == "method" and method.short_name in names

    def constructor(self, kind: Own) -> Own | None:
        return self._resolver.memo.get(("constructor", kind), None, lambda: self._constructor(kind))

    def _constructor(self, kind: Own) -> Own | None:
        rule = self._modules.rule(kind.path)
        found = (
            self._method(kind, name) for name in (*rule.constructors, *[kind.short_name] * rule.implicit_self)
        )
        return next(filter(None, found), None)

    def above(self, method: Own) -> list[Own]:
        """Return the methods that a method overrides or implements."""
        if not (owner := self._owner_if_virtual(method)):
            return []
        if self._modules.rule(method.path).structural:
            return [other for other in self._namesakes(method) if self._implements(owner, other)]
        return self._declared_in(self._resolver.types.ancestry(owner)[1:], method.short_name)

    def below(self, method: Own, heirs: Callable[[Own], list[Own]]) -> list[Own]:
        """Return the methods that override or implement a method."""
        if not (owner := self._owner_if_virtual(method)):
            return []
        if not self._modules.rule(method.path).structural:
            return self._declared_in(heirs(owner), method.short_name)
        others = self._namesakes(method) if owner.kind == "interface" else []
        return [other for other in others if (kind := self.owner(other)) and self._implements(kind, method)]

    def _owner_if_virtual(self, method: Own) -> Own | None:
        return self.owner(method) if method.is_callable and not self.is_constructor(method) else None

    def _declared_in(self, kinds: Iterable[Value], name: str) -> list[Own]:
        parts = (part for kind in kinds if isinstance(kind, Own) for part in self._resolver.types.parts(kind))
        return list(filter(None, (self._resolver.symbol(path, f"{holder}.{name}") for path, holder in parts)))

    def _method(self, kind: Own, name: str) -> Own | None:
        found = self._resolver.members.inherited(self._resolver.types.ancestry(kind), name, called=True)
        return found if isinstance(found, Own) and found.is_callable else None

    def _namesakes(self, method: Own) -> list[Own]:
        snapshot, rule = self._modules.snapshot, self._modules.rule(method.path)
        paths = (path for path in snapshot.defining(method.short_name) if self._modules.rule(path) is rule)
        ending = f".{method.short_name}"
        found = {
            Own(p, s.name, s.kind): None
            for p in paths
            for s in snapshot.symbols(p)
            if s.name.endswith(ending)
        }
        return [other for other in found if other != method]

    def _implements(self, kind: Own, declared: Own) -> bool:
        """Say whether a type has a method for each name in the interface that declares a method."""
        symbols, name = self._modules.snapshot.symbols(declared.path), declared.name.rpartition(".")[0]
        if kind.kind == "interface" or not any(s.name == name and s.kind == "interface" for s in symbols):
            return False
        return all(self._method(kind, s.short_name) for s in symbols if s.name.startswith(f"{name}."))
