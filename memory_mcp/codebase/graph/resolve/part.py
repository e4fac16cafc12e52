"""Names, expressions, types and members are each defined in terms of the others."""

from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from memory_mcp.codebase.graph.resolve.expressions import Expressions
    from memory_mcp.codebase.graph.resolve.members import Members
    from memory_mcp.codebase.graph.resolve.names import Names
    from memory_mcp.codebase.graph.resolve.resolver import Resolver
    from memory_mcp.codebase.graph.resolve.types import Types


class Part:
    """One of the resolver's four parts, with its way to the other three."""

    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._modules, self._memo = resolver.modules, resolver.memo
        self._scope, self._symbol = resolver.scope, resolver.symbol

    @cached_property
    def _names(self) -> "Names":
        return self._resolver.names

    @cached_property
    def _expressions(self) -> "Expressions":
        return self._resolver.expressions

    @cached_property
    def _types(self) -> "Types":
        return self._resolver.types

    @cached_property
    def _members(self) -> "Members":
        return self._resolver.members
