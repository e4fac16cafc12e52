"""Types: the one that a text names, the files that make it up, and what it inherits from."""

import re

from msgspec.structs import replace

from memory_mcp.codebase.graph.resolve import library
from memory_mcp.codebase.graph.resolve.notation import TypeName, types_of
from memory_mcp.codebase.graph.resolve.part import Part
from memory_mcp.codebase.graph.resolve.values import (
    OBJECT,
    UNBOUND,
    Foreign,
    Own,
    Value,
    Written,
)
from memory_mcp.codebase.syntax.facts import Reference

# A lifetime or an ellipsis among type arguments.
_NO_TYPE = re.compile(r"'\w+|\.\.\.")


class Types(Part):
    def instance(self, written: Written) -> Value:
        """Return an instance of a type."""
        return self._memo.get(written, None, lambda: self._instance(written))

    def _instance(self, written: Written) -> Value:
        values = [self._typed(name, written) for name in types_of(written.text)]
        own = [value for value in values if not isinstance(value, Foreign)]
        # A union of several types of the checkout could be any of them.
        return None if not values or (len(own) > 1 and "|" in written.text) else (own or values)[0]

    def _typed(self, kind: TypeName, written: Written) -> Value:
        path, at = written.path, written.at
        arguments = tuple(Written(text, path, at) for text in kind.arguments if not _NO_TYPE.fullmatch(text))
        short = kind.name.rpartition(".")[2]
        if kind.name in library.OWN_TYPES:
            return self._names.own_object(path, at)
        value = self.type_named(kind.name, path, at) if kind.name[:1] not in "(={" else Foreign()
        if arguments and short in library.WRAPPERS and not (isinstance(value, Own) and value.kind != "type"):
            return self.instance(arguments[0])
        if isinstance(value, Own):
            return value if value.instance else replace(value, instance=True, arguments=arguments)
        if not isinstance(value, Foreign) or not library.VAGUE_TYPES.isdisjoint((short, value.name)):
            return None
        if short in ("type", "Type") and arguments:
            made = self.instance(arguments[0])
            return replace(made, instance=False) if isinstance(made, Own) else None
        return Foreign(short, True, arguments)

    def field(self, fields: tuple[Written, ...], name: str) -> Value:
        """Return a field of a type that is written as `{ name: Type }`."""
        for written in fields:
            label, _, kind = written.text.partition(":")
            if label.removeprefix("readonly ").rstrip("? ") == name:
                return self.instance(replace(written, text=kind))
        return None

    def type_named(self, dotted: str, path: str, at: int) -> Value:
        head, *rest = dotted.split(".")
        value = self._names.lookup(head, path, at, as_type=True)
        for name in rest:
            value = self._members.member(value, name, path)
        return self._expressions.default_of(value)

    def holder(self, path: str, index: int) -> Value:
        """Return the type or object that a block gives members to."""
        scope = self._scope(path)
        if not (name := scope.holder(index)):
            return None
        return self._symbol(path, name) or self._memo.get(
            ("holder", path, index), None, lambda: self._owner(path, index)
        )

    def _owner(self, path: str, index: int) -> Value:
        scope = self._scope(path)
        name, block = scope.holder(index), scope.blocks[index]
        if not self._modules.rule(path).open_types:
            return Own(path, name, OBJECT)
        if around := scope.symbol_around(block.parent):
            name = name.removeprefix(f"{around.name}.")
        value = self.type_named(name, path, scope.just_outside(index))
        return Foreign(name.rpartition(".")[2]) if isinstance(value, Foreign) else value

    def parts(self, kind: Own) -> list[tuple[str, str]]:
        """Return each file that gives a type members, with what the type is called there."""
        own = [(kind.path, kind.name)]
        if not self._modules.rule(kind.path).open_types:
            return own
        return self._memo.get(("parts", kind.path, kind.name), own, lambda: own + self._other_parts(kind))

    def _other_parts(self, kind: Own) -> list[tuple[str, str]]:
        rule = self._modules.rule(kind.path)
        parts = []
        for path in self._modules.snapshot.mentioning(f"{kind.short_name}."):
            if self._modules.rule(path) is not rule or not rule.may_extend(path, kind.path):
                continue
            for name, index in self._scope(path).holders.items():
                if name.rpartition(".")[2] != kind.short_name or (path, name) == (kind.path, kind.name):
                    continue
                if self._symbol(path, name):
                    is_part = name == kind.name and rule.is_reopened(path, kind.path)
                else:
                    is_part = isinstance(owner := self.holder(path, index), Own) and owner.id == kind.id
                parts += [(path, name)] * is_part
        return parts

    def bases(self, kind: Own) -> list[Value]:
        return self._memo.get(("bases", kind.path, kind.name), [], lambda: self._bases(kind))

    def _bases(self, kind: Own) -> list[Value]:
        bases = [
            self.base(path, name, use)
            for path, holder in self.parts(kind)
            for name, use in self._scope(path).bases.get(holder, ())
        ]
        scope = self._scope(kind.path)
        for symbol in scope.named.get(kind.name, ()):
            if symbol.kind == "type" and symbol.type:
                written = Written(symbol.type, kind.path, scope.blocks[symbol.block].at)
                # Fields that are written out are the type's own members already.
                bases += [self._typed(name, written) for name in types_of(symbol.type) if name.name != "{}"]
        return bases

    def base(self, path: str, name: str, use: Reference) -> Value:
        scope = self._scope(path)
        index = scope.block_at(use.at)
        dotted = f"{use.receiver}.{name}" if use.receiver else name
        base = self.type_named(dotted, path, scope.just_outside(index))
        if isinstance(base, Own) and (base.path, base.name) == (path, scope.holder(index)):
            # `class Client(Client)` extends the imported one.
            return self._names.imported(path, name)
        if base is UNBOUND:
            # Ruby includes modules that the class itself defines.
            return self._symbol(path, f"{scope.holder(index)}.{name}") or Foreign(name)
        return base

    def ancestry(self, kind: Own) -> list[Value]:
        """Return a type and all that it inherits from, in the order in which members are looked up."""
        kind = Own(kind.path, kind.name, kind.kind)
        return self._memo.get(("ancestry", kind), [kind], lambda: self._ancestry(kind))

    def _ancestry(self, kind: Own) -> list[Value]:
        line = [
            a for base in self.bases(kind) for a in (self.ancestry(base) if isinstance(base, Own) else [base])
        ]
        # A base that several share comes after all of them.
        return [kind, *reversed(dict.fromkeys(reversed(line)))]
