"""What an expression such as `a.b(c)[0]` gives."""

from memory_mcp.codebase.graph.resolve import library
from memory_mcp.codebase.graph.resolve.notation import Step, chain_of
from memory_mcp.codebase.graph.resolve.part import Part
from memory_mcp.codebase.graph.resolve.scope import FILE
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
from memory_mcp.codebase.syntax.facts import RETURN, Import


class Expressions(Part):
    def evaluate(self, text: str, path: str, at: int) -> Value:
        value: Value = None
        receiver: Value = None
        chain = chain_of(text)
        for step, following in zip(chain, (*chain[1:], Step("name")), strict=False):
            called = following.action == "call"
            if step.action == "name":
                value = self._names.lookup(step.text, path, at, called)
                # Where members need no receiver, an unknown name may well be one.
                if value is UNBOUND:
                    is_member = self._modules.rule(path).implicit_self and not step.text[0].isupper()
                    value = None if is_member and step.text != "std" else Foreign(step.text)
            elif step.action == "type":
                value = self._types.instance(Written(step.text, path, at))
            elif step.action == "literal":
                value = Foreign(instance=True) if step.text != "{" else None
            elif step.action == "module":
                targets = self._modules.follow(path, Import(step.text))
                value = self._names.reached(targets) if targets else Foreign(step.text)
            elif step.action == "enter":
                value = self._entered(value)
            elif step.action == "member":
                receiver, value = value, self._step_to(value, step.text, path, called)
            elif step.action == "call":
                receiver, value = None, self._result_on(receiver, value)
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
        if name in library.REFLECTING and not isinstance(found, Own):
            made = Foreign(instance=True)
            return Returning(made) if called else None if self._modules.rule(path).bare_calls else made
        if isinstance(found, Own) or not isinstance(value, Own | Foreign):
            return found
        if name == "new" and not value.instance:
            return Returning(instance_of(value)) if called else instance_of(value)
        if name in library.PASSING and value.instance:
            return Returning(value) if called else value
        if name in library.TAKING and called and (element := self._element(value)):
            return Returning(element)
        # The attribute of a foreign object, or one that a type of ours seems to lack, can hold anything.
        is_open = value.instance or isinstance(value, Own)
        return None if isinstance(found, Foreign) and is_open and not found.instance else found

    def result(self, value: Value) -> Value:
        value = self.default_of(value)
        if isinstance(value, Foreign):
            if value.name in ("=>", "Callable") and value.arguments:
                return self._types.instance(value.arguments[-1])
            is_class = not value.instance and (value.name[:1].isupper() or value.name in library.MAKERS)
            return Foreign(value.name, instance=True) if is_class else None
        if not isinstance(value, Own):
            return (
                value.value if isinstance(value, Returning) else value if isinstance(value, Above) else None
            )
        if value.is_callable:
            return self._memo.get(("result", value), None, lambda: self._returned(value))
        if value.instance:
            if call := self._method(value, "__call__"):
                return self.result(call)
            return next((self.result(b) for b in self._types.ancestry(value) if isinstance(b, Foreign)), None)
        return instance_of(value)

    def _entered(self, value: Value) -> Value:
        if isinstance(value, Foreign) and value.name in library.MANAGERS:
            return self._types.instance(value.arguments[0]) if value.arguments else None
        if isinstance(value, Own) and (enter := self._method(value, "__enter__", "__aenter__")):
            return self._result_on(value, enter)
        return value

    def _result_on(self, receiver: Value, method: Value) -> Value:
        """A base's method that returns `self` gives the heir on which it was called."""
        result = self.result(method)
        if result is None and isinstance(method, Own) and method.short_name == "new":
            # A constructor by convention, as in Lua.
            owner = self._scope(method.path).holders.get(method.name.rpartition(".")[0], FILE)
            return instance_of(self._types.holder(method.path, owner))
        if isinstance(result, Own) and result.is_self and isinstance(receiver, Own):
            line = self._types.ancestry(receiver)
            if any(isinstance(kind, Own) and kind.id == result.id for kind in line):
                return instance_of(receiver)
        return result

    def _method(self, kind: Own, *names: str) -> Own | None:
        found = (self._members.inherited(self._types.ancestry(kind), name) for name in names)
        return next((method for method in found if isinstance(method, Own) and method.is_callable), None)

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
        if not isinstance(value, str):
            return value
        rule = self._modules.rule(value)
        found = self._modules.member(rule, value, rule.default_name(value))
        return self._names.reached(found) if found else value
