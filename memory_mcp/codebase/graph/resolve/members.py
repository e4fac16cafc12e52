"""What `value.name` means."""

from collections.abc import Iterable

from memory_mcp.codebase.graph.resolve import library
from memory_mcp.codebase.graph.resolve.part import Part
from memory_mcp.codebase.graph.resolve.scope import FILE
from memory_mcp.codebase.graph.resolve.values import OBJECT, UNBOUND, Above, Foreign, Own, Value, instance_of
from memory_mcp.codebase.imports.rule import Package


class Members(Part):
    def member(self, value: Value, name: str, path: str, called: bool = False) -> Value:
        """Return a member of a value, as the file at `path` sees it."""
        if isinstance(value, Own) and value.is_callable:
            # A function with members, or else a property.
            if inner := self._symbol(value.path, f"{value.name}.{name}"):
                return inner
            value = self._expressions.result(value)
        if isinstance(value, Own):
            return self._of_type(value, self._types.ancestry(value), name, called)
        if isinstance(value, Above):
            return self._of_type(value.type, self._types.ancestry(value.type)[1:], name, called)
        if isinstance(value, Foreign):
            if value.name == "{}":
                return self._types.field(value.arguments, name)
            return Foreign(name) if (found := self.added(value, name, path)) is UNBOUND else found
        if isinstance(value, str | Package):
            rule = self._modules.rule(value if isinstance(value, str) else path)
            if targets := self._modules.chosen(path, self._modules.member(rule, value, name)):
                return self._names.reached(targets)
            if isinstance(value, Package):
                return Foreign(name)
            whole = self._expressions.default_of(value)
            return None if isinstance(whole, str) else self.member(whole, name, path, called)
        return None

    def _of_type(self, kind: Own, line: list[Value], name: str, called: bool) -> Value:
        if (found := self.inherited(line, name, called)) is not UNBOUND:
            return found
        if inner := self._modules.beneath(kind.path, kind.short_name, name):
            return self._names.reached(inner)
        # A base can be named as a member, as Go's embedded types are.
        for base in line[1:]:
            if isinstance(base, Own) and base.short_name == name:
                return instance_of(base)
        rule = self._modules.rule(kind.path)
        if None in line or (rule.open_types and rule.extensions):
            # Where anyone can add methods, a foreign base does not explain a missing one.
            return None
        is_foreign = any(isinstance(base, Foreign) and base.name not in library.EMPTY_BASES for base in line)
        return Foreign(name) if is_foreign else None

    def inherited(self, line: Iterable[Value], name: str, called: bool = False) -> Value:
        """Return the member of the first type that has it, or UNBOUND."""
        is_field = False
        for kind in line:
            if not isinstance(kind, Own):
                continue
            rule = self._modules.rule(kind.path)
            for path, holder in self._types.parts(kind):
                if not is_field and (symbol := self._symbol(path, f"{holder}.{name}")):
                    return symbol
                if (called and rule.separate_variables) or name not in self._scope(path).facts.variables:
                    continue
                if fields := self._scope(path).fields(holder, name, rule.self_names):
                    if f"{holder}.{name}" in self._scope(path).holders:
                        return Own(path, f"{holder}.{name}", OBJECT)
                    if value := self._names.assigned(path, fields):
                        return value
                    is_field = True
        return None if is_field else UNBOUND

    def added(self, kind: Foreign, name: str, path: str) -> Value:
        """Return a method that the checkout adds to a foreign type, or UNBOUND."""
        rule = self._modules.rule(path)
        if not kind.name or not rule.open_types or not rule.may_extend(path, ""):
            return UNBOUND
        adding: list[str] = self._memo.get(
            ("adding", kind.name), [], lambda: self._modules.snapshot.mentioning(f"{kind.name}.")
        )
        for other in adding:
            method = self._symbol(other, f"{kind.name}.{name}") if self._modules.rule(other) is rule else None
            if method and isinstance(
                self._types.holder(other, self._scope(other).holders.get(kind.name, FILE)), Foreign
            ):
                return method
        return UNBOUND

    def extension(self, path: str, name: str, at: int) -> Own | None:
        """Return a function in view that is called as if it were a method."""
        if not self._modules.rule(path).extensions:
            return None
        found = self._names.lookup(name, path, at, called=True)
        return found if isinstance(found, Own) and self._declares_receiver(found) else None

    def is_extension(self, function: Own) -> bool:
        """Say whether a function can be called as a method of a library's type."""
        if not self._modules.rule(function.path).extensions or not function.is_callable:
            return False
        index = self._scope(function.path).holders.get(function.name.rpartition(".")[0], FILE)
        owner = self._types.holder(function.path, index)
        is_trait = isinstance(owner, Own) and owner.kind == "trait" and owner.name.endswith(("Ext", "Ops"))
        return is_trait or isinstance(owner, Foreign) or self._declares_receiver(function)

    def _declares_receiver(self, function: Own) -> bool:
        scope = self._scope(function.path)
        return any(symbol.block in scope.variables("this") for symbol in scope.named.get(function.name, ()))

    def overridden(self, path: str, at: int) -> Value:
        """Return what a bare `super(...)` calls: the base's method of the same name, or the base itself."""
        own, method = (
            self._names.own_object(path, at),
            self._scope(path).symbol_around(self._scope(path).block_at(at)),
        )
        if not isinstance(own, Own) or not method:
            return None
        line = self._types.ancestry(own)[1:]
        if (found := self.inherited(line, method.short_name, called=True)) is not UNBOUND:
            return found
        return Foreign() if not line or self._modules.rule(path).bare_calls else line[0]
