"""One file's facts, arranged for looking names up."""

import re
from bisect import bisect
from functools import cached_property

from memory_mcp.codebase.syntax.facts import BASE, Facts, Reference, Symbol, Variable

# The block of whatever lies outside all others.
FILE = -1

_PLAIN_NAME = re.compile(r"(?:[\w$]+(?:\.|::)|require\(.*\)\.)*([\w$]+)")


class FileScope:
    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.blocks = facts.blocks
        self._starts = [block.at for block in facts.blocks]
        self._variables: dict[str, dict[int, list[Variable]]] = {}

    def block_at(self, at: int) -> int:
        index = bisect(self._starts, at) - 1
        while index != FILE and at >= self.blocks[index].until:
            index = self.blocks[index].parent
        return index

    def outwards(self, index: int) -> list[int]:
        """Return a block and those around it, FILE last."""
        chain = [index]
        while index != FILE:
            chain.append(index := self.blocks[index].parent)
        return chain

    def just_outside(self, index: int) -> int:
        """Return an offset from which names are looked up as in the block around this one."""
        return -1 if index == FILE or self.blocks[index].parent == FILE else self.blocks[index].at - 1

    def symbol_around(self, index: int) -> Symbol | None:
        place = -1 if index == FILE else self.blocks[index].symbol
        return None if place < 0 else self.facts.symbols[place]

    def symbol_of(self, index: int) -> Symbol | None:
        symbol = self.symbol_around(index)
        return symbol if symbol and symbol.block == index else None

    def holder(self, index: int) -> str:
        """Return the name of the type that a block belongs to: its body, or a method outside its body."""
        if index == FILE:
            return ""
        if holder := self.blocks[index].holder:
            return holder
        symbol = self.symbol_of(index)
        return symbol.name.rpartition(".")[0] if symbol and self._has_owner(symbol) else ""

    def holder_around(self, at: int) -> int:
        return next((index for index in self.outwards(self.block_at(at)) if self.holder(index)), FILE)

    def variables(self, name: str) -> dict[int, list[Variable]]:
        """Return the variables of a name, by the block that they are declared in."""
        if name not in self._variables:
            found: dict[int, list[Variable]] = {}
            for variable in self.facts.variables.get(name, ()):
                if not variable.receiver:
                    found.setdefault(self.block_at(variable.at), []).append(variable)
            self._variables[name] = found
        return self._variables[name]

    def fields(self, holder: str, name: str, self_names: tuple[str, ...]) -> list[Variable]:
        """Return the declarations of a field, in the type's body or through `self`."""
        return [
            variable
            for variable in self.facts.variables.get(name, ())
            if (
                variable.receiver in self_names and self.holder(self.holder_around(variable.at)) == holder
                if variable.receiver
                else (index := self.block_at(variable.at)) != FILE and self.blocks[index].holder == holder
            )
        ]

    @cached_property
    def named(self) -> dict[str, list[Symbol]]:
        named: dict[str, list[Symbol]] = {}
        for symbol in self.facts.symbols:
            named.setdefault(symbol.name, []).append(symbol)
        return named

    def declared(self, name: str) -> dict[int, Symbol]:
        """Return the symbol that a bare name means in each block that declares one."""
        symbols = reversed(self._by_short_name.get(name, ()))
        return {self.blocks[s.block].parent: s for s in symbols if s.block >= 0 and not self._has_owner(s)}

    @cached_property
    def _by_short_name(self) -> dict[str, list[Symbol]]:
        named: dict[str, list[Symbol]] = {}
        for symbol in self.facts.symbols:
            named.setdefault(symbol.name.rpartition(".")[2], []).append(symbol)
        return named

    @cached_property
    def holders(self) -> dict[str, int]:
        """Each name that the file gives members to, with the first block that does."""
        return {self.holder(index): index for index in reversed(range(len(self.blocks)))}

    @cached_property
    def bases(self) -> dict[str, list[tuple[str, Reference]]]:
        """What each type of the file inherits from, in source order."""
        bases: dict[str, list[tuple[str, Reference]]] = {}
        found = [
            (name, use) for name, uses in self.facts.references.items() for use in uses if use.role == BASE
        ]
        for name, use in sorted(found, key=lambda pair: pair[1].at):
            bases.setdefault(self.holder(self.block_at(use.at)), []).append((name, use))
        return bases

    @cached_property
    def references_of(self) -> dict[str, list[tuple[str, Reference]]]:
        """The references that each symbol makes. Those outside every symbol are under the empty name."""
        made: dict[str, list[tuple[str, Reference]]] = {}
        for name, uses in self.facts.references.items():
            for use in uses:
                symbol = self.symbol_around(self.block_at(use.at))
                made.setdefault(symbol.name if symbol else "", []).append((name, use))
        return made

    @cached_property
    def renamings(self) -> dict[str, list[tuple[str, Variable]]]:
        """For each name, the other variables that are set to plainly `name` or `something.name`."""
        found: dict[str, list[tuple[str, Variable]]] = {}
        for alias, variables in self.facts.variables.items():
            for variable in variables:
                match = variable.value[-1:] not in ")]}" and _PLAIN_NAME.fullmatch(variable.value)
                if match and match[1] != alias:
                    found.setdefault(match[1], []).append((alias, variable))
        return found

    def _has_owner(self, symbol: Symbol) -> bool:
        """Say whether a symbol is declared as `Owner.name`, away from its owner."""
        owner, outer = symbol.name.rpartition(".")[0], self.blocks[symbol.block].parent
        if not owner or symbol.name in self.facts.header.packages:
            return False
        if outer != FILE and self.blocks[outer].holder == owner:
            return False
        while outer != FILE and not self.blocks[outer].holder and not self.symbol_of(outer):
            outer = self.blocks[outer].parent
        around = self.symbol_of(outer)
        return outer == FILE or owner != (around.name if around else self.blocks[outer].holder)
