"""How methods relate across types: which overrides which, and which constructs a class."""

from memory_mcp.codebase.graph.resolve.resolver import Resolver
from memory_mcp.codebase.graph.resolve.values import Own


class Overrides:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver, self._modules = resolver, resolver.modules
        self._below: dict[Own, list[Own]] = {}

    def owner(self, method: Own) -> Own | None:
        index = self._resolver.scope(method.path).holders.get(method.name.rpartition(".")[0])
        owner = None if index is None else self._resolver.types.holder(method.path, index)
        return owner if isinstance(owner, Own) and owner.is_symbol else None

    def is_constructor(self, method: Own) -> bool:
        names = (*self._modules.rule(method.path).constructors, *method.name.split(".")[-2:-1])
        return method.kind == "method" and method.short_name in names

    def constructor(self, kind: Own) -> Own | None:
        rule = self._modules.rule(kind.path)
        found = (
            self._method(kind, name) for name in (*rule.constructors, *[kind.short_name] * rule.implicit_self)
        )
        return next(filter(None, found), None)

    def above(self, method: Own) -> list[Own]:
        """Return the methods that a method overrides or implements."""
        if not method.is_callable or self.is_constructor(method) or not (owner := self.owner(method)):
            return []
        if self._modules.rule(method.path).structural:
            return [other for other in self._namesakes(method) if self._implements(owner, other)]
        types = self._resolver.types
        parts = (
            part for base in types.ancestry(owner)[1:] if isinstance(base, Own) for part in types.parts(base)
        )
        found = (self._resolver.symbol(path, f"{holder}.{method.short_name}") for path, holder in parts)
        return list(filter(None, found))

    def below(self, method: Own) -> list[Own]:
        if method not in self._below:
            others = self._namesakes(method) if method.is_callable and not self.is_constructor(method) else []
            if self._modules.rule(method.path).structural:
                found = [o for o in others if (owner := self.owner(o)) and self._implements(owner, method)]
            else:
                found = [other for other in others if method in self.above(other)]
            self._below[method] = found
        return self._below[method]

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
