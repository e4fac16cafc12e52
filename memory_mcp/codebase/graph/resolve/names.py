"""What a bare name means at some place: through blocks, the class around it, and imports."""

from msgspec.structs import replace

from memory_mcp.codebase.graph.resolve.part import Part
from memory_mcp.codebase.graph.resolve.scope import FILE, FileScope
from memory_mcp.codebase.graph.resolve.values import (
    OBJECT,
    UNBOUND,
    Above,
    Foreign,
    Own,
    Value,
    Written,
    instance_of,
)
from memory_mcp.codebase.imports.modules import Definition, Target
from memory_mcp.codebase.syntax.facts import DEFAULT, Import, Symbol, Variable

# How many assignments to one name are tried.
_MAX_ASSIGNMENTS = 6


class Names(Part):
    def lookup(self, name: str, path: str, at: int, called: bool = False, as_type: bool = False) -> Value:
        scope, rule = self._scope(path), self._modules.rule(path)
        if name in rule.self_names or name in rule.super_names:
            own = self.own_object(path, at)
            if name in rule.super_names:
                return Above(own) if isinstance(own, Own) else None
            return replace(own, instance=False) if isinstance(own, Own) and name in rule.class_names else own
        variables = {} if called and rule.separate_variables else scope.variables(name)
        chain, declared, comes_later = scope.outwards(scope.block_at(at)), scope.declared(name), False
        for index in chain[:-1]:
            block, symbol = scope.blocks[index], declared.get(index)
            if name == "super" and self._is_module(scope, index):
                return path
            if symbol and symbol.kind == "method" and not block.holder and not rule.implicit_self:
                # A method of an object literal.
                symbol = None
            in_view = [v for v in variables.get(index, ()) if v.until <= at]
            if as_type:
                # Only a type parameter hides a type.
                in_view = [v for v in variables.get(index, ()) if name[0].isupper() and v.type != name]
            if block.holder and not rule.implicit_self and not self._is_module(scope, index):
                # The members of a class are bare names only further down its own body.
                if (
                    index != chain[0]
                    or not scope.symbol_of(index)
                    or (symbol and scope.blocks[symbol.block].at > at)
                ):
                    symbol, in_view = None, in_view if as_type and name.istitle() else []
            elif block.holder and not in_view:
                in_view = [v for v in variables.get(index, ()) if not v.at <= at < v.until]
            if (
                symbol
                and not (as_type and Own(path, name, symbol.kind).is_callable)
                and not _is_constructor(symbol)
            ):
                return Own(path, symbol.name, symbol.kind)
            if in_view:
                return self._object(path, index, name) or self.assigned(path, in_view[::-1])
            comes_later |= not block.holder and any(v.at > at for v in variables.get(index, ()))
            if (
                rule.implicit_self
                and (found := self._implicit(path, index, name, called, as_type)) is not UNBOUND
            ):
                return found
        value = self._top_level(path, name, at)
        return None if comes_later and value is UNBOUND else value

    def _implicit(self, path: str, index: int, name: str, called: bool, as_type: bool) -> Value:
        """Look a bare name up among the members of the type that a block belongs to."""
        scope = self._scope(path)
        if not as_type and (receivers := scope.variables("this").get(index)):
            owner = self.assigned(path, receivers)
        else:
            owner = self._types.holder(path, index)
        if isinstance(owner, Own):
            found = self._members.inherited(self._types.ancestry(owner), name, called)
        else:
            found = self._members.added(owner, name, path) if isinstance(owner, Foreign) else UNBOUND
        if (
            isinstance(found, Own)
            and found.is_callable
            and (as_type or found.name.endswith(f"{name}.{name}"))
        ):
            return UNBOUND
        return UNBOUND if as_type and not (isinstance(found, Own) and found.is_symbol) else found

    def _top_level(self, path: str, name: str, at: int = -1) -> Value:
        scope = self._scope(path)
        if symbol := scope.declared(name).get(FILE):
            return Own(path, symbol.name, symbol.kind)
        variables = [v for v in scope.variables(name).get(FILE, ()) if not v.at <= at < v.until]
        if variables and name not in self._modules.names(path, local=True).bound:
            before = [variable for variable in variables if variable.until <= at]
            return self._object(path, FILE, name) or self.assigned(path, (before or variables)[::-1])
        return self._memo.get(("visible", path, name), None, lambda: self.imported(path, name))

    def imported(self, path: str, name: str) -> Value:
        targets = self._modules.visible(path, name)
        if targets is not None:
            return self.reached(targets) if targets else self._from_whole(path, name)
        for opened in self._modules.opened(path):
            holder = self.reached([opened])
            if isinstance(holder, Own) and isinstance(
                found := self._members.inherited(self._types.ancestry(holder), name), Own
            ):
                return found
        return self._object(path, FILE, name) or UNBOUND

    def _from_whole(self, path: str, name: str) -> Value:
        """An imported name that its file does not define may be a member of what the file exports whole."""
        for entry in self._modules.names(path, local=True).bound[name]:
            for module in self._modules.follow(path, Import(entry.module)) if entry.name else ():
                if not isinstance(module, str):
                    continue
                if entry.name == DEFAULT:
                    return module
                if (whole := self._expressions.default_of(module)) != module:
                    return self._members.member(whole, entry.name, path)
        return Foreign(name)

    def reached(self, targets: list[Target]) -> Value:
        """Return the value at the end of an import."""
        first = targets[0]
        if not isinstance(first, Definition):
            return first
        head, *rest = first.name.split(".")
        value = self._top_level(first.path, head)
        for name in rest:
            value = self._members.member(value, name, first.path)
        if isinstance(value, Own) and value.is_callable and len(targets) > 1:
            others = (other.path for other in targets[1:] if isinstance(other, Definition))
            return replace(value, twins=tuple(other for other in others if self._symbol(other, value.name)))
        return None if value is UNBOUND else value

    def _object(self, path: str, index: int, name: str) -> Own | None:
        """Return a variable as an object, if the file defines members of it."""
        around = self._scope(path).symbol_around(index)
        qualified = f"{around.name}.{name}" if around else name
        is_holder = not self._modules.rule(path).open_types and qualified in self._scope(path).holders
        return Own(path, qualified, OBJECT) if is_holder else None

    def assigned(self, path: str, variables: list[Variable]) -> Value:
        """Return the first declared type that is known, or else the first known value."""
        return self._memo.get(
            ("assigned", path, *variables), None, lambda: self._first_known(path, variables)
        )

    def _first_known(self, path: str, variables: list[Variable]) -> Value:
        for variable in variables:
            if variable.type and (value := self._types.instance(Written(variable.type, path, variable.at))):
                return value
        foreign = None
        for variable in [variable for variable in variables if variable.value][:_MAX_ASSIGNMENTS]:
            value = self._expressions.evaluate(variable.value, path, variable.at)
            if value and not isinstance(value, Foreign):
                return value
            foreign = foreign or value
        # A parameter may be anything, whatever else is assigned to it later.
        return foreign if all(variable.value for variable in variables) else None

    def own_object(self, path: str, at: int) -> Value:
        index = self._scope(path).block_at(at)
        return self._memo.get(("own", path, index), None, lambda: self._own_object(path, index))

    def _own_object(self, path: str, block: int) -> Value:
        scope = self._scope(path)
        for index in scope.outwards(block):
            if receivers := scope.variables("this").get(index):
                return self.assigned(path, receivers)
            if scope.holder(index):
                own = instance_of(self._types.holder(path, index))
                return replace(own, is_self=True) if isinstance(own, Own) else own
        return None

    def _is_module(self, scope: FileScope, index: int) -> bool:
        symbol = scope.symbol_of(index)
        return symbol is not None and symbol.kind == "module"


def _is_constructor(symbol: Symbol) -> bool:
    return symbol.kind == "method" and symbol.name.split(".")[-2:-1] == [symbol.short_name]
