"""What an expression such as `a.b(c)[0]` gives."""

from memory_mcp.codebase.graph.resolve import library
from memory_mcp.codebase.graph.resolve.notation import Step, chain_of
from memory_mcp.codebase.graph.resolve.part import Part
from memory_mcp.codebase.graph.resolve.values import (
    OBJECT,
    UNBOUND,
    Above,
    Foreign,
    Own,
    Returning,
    Value,
    Written,
    instance_of,
)
from memory_mcp.codebase.syntax.facts import DEFAULT, RETURN


class Expressions(Part):
    def evaluate(self, text: str, path: str, at: int) -> Value:
        value: Value = None
        chain = chain_of(text)
        for step, following in zip(chain, (*chain[1:], Step("name")), strict=False):
            called = following.action == "call"
            if step.action == "name":
                value = self._names.lookup(step.text, path, at, called)
                # Where members need no receiver, an unknown name may well be one.
                if value is UNBOUND:
                    is_member = (
                        self._modules.rule(path).implicit_self and step.text.lstrip("@_")[:1].islower()
                    )
                    value = None if is_member and step.text != "std" else Foreign(step.text)
            elif step.action == "type":
                value = self._types.instance(Written(step.text, path, at))
            elif step.action == "literal":
                value = Foreign(instance=True) if step.text != "{" else None
            elif step.action == "member":
                value = self._step_to(value, step.text, path, called)
            elif step.action == "call":
                value = self.result(value)
            elif step.action == "element":
                value = self._element(value)
            elif isinstance(value, Foreign) and value.name == "()":
                picked = value.arguments[int(step.text) :]
                value = self._types.instance(picked[0]) if picked else None
            elif step.text != "0":
                value = None
        return value

    def _step_to(self, value: Value, name: str, path: str, called: bool) -> Value:
        """Take a member in the middle of a chain, where what a library's method returns matters too."""
        found = self._members.member(value, name, path, called)
        if isinstance(found, Own) or not isinstance(value, Own | Foreign):
            return found
        if name == "new" and not value.instance:
            return Returning(instance_of(value)) if called else instance_of(value)
        if name in library.PASSING and value.instance:
            return Returning(value) if called else value
        if name in library.TAKING and called and (element := self._element(value)):
            return Returning(element)
        # A foreign object's attribute can hold anything.
        return None if isinstance(found, Foreign) and value.instance and not found.instance else found

    def result(self, value: Value) -> Value:
        value = self.default_of(value)
        if isinstance(value, Foreign):
            if value.name == "=>" and value.arguments:
                return self._types.instance(value.arguments[0])
            is_class = not value.instance and (value.name[:1].isupper() or value.name in library.MAKERS)
            return Foreign(value.name, instance=True) if is_class else None
        if not isinstance(value, Own):
            return (
                value.value if isinstance(value, Returning) else value if isinstance(value, Above) else None
            )
        if value.is_callable:
            return self._memo.get(("result", value), None, lambda: self._returned(value))
        if value.instance:
            return next((self.result(b) for b in self._types.ancestry(value) if isinstance(b, Foreign)), None)
        return instance_of(value)

    def _returned(self, function: Own) -> Value:
        scope = self._scope(function.path)
        symbols = scope.named[function.name]
        for symbol in symbols:
            written = Written(symbol.type, function.path, scope.blocks[symbol.block].at)
            if symbol.type and (value := self._types.instance(written)):
                return value
        returns = scope.variables(RETURN).get(symbols[-1].block, [])
        if any(variable.value.startswith("{") for variable in returns):
            # An object made of the function's own inner functions.
            return Own(function.path, function.name, OBJECT)
        return self._names.assigned(function.path, returns)

    def _element(self, value: Value) -> Value:
        if isinstance(value, Own) and value.is_callable:
            value = self.result(value)
        if isinstance(value, Own) and not value.instance:
            # Type arguments, as in `Box[int]()`.
            return value if value.is_symbol else None
        for kind in self._types.ancestry(value) if isinstance(value, Own) else [value]:
            if isinstance(kind, Foreign) and kind.arguments:
                return self._types.instance(kind.arguments[-1])
        return None

    def default_of(self, value: Value) -> Value:
        """A file that is used as a value stands for what it exports whole."""
        if isinstance(value, str) and (
            found := self._modules.member(self._modules.rule(value), value, DEFAULT)
        ):
            return self._names.reached(found)
        return value
