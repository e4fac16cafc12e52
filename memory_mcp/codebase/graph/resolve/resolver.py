"""Work out what a name or an expression is, from scopes, imports, types and inheritance."""

from memory_mcp.codebase.graph.resolve.expressions import Expressions
from memory_mcp.codebase.graph.resolve.members import Members
from memory_mcp.codebase.graph.resolve.memo import Memo
from memory_mcp.codebase.graph.resolve.names import Names
from memory_mcp.codebase.graph.resolve.scope import FileScope
from memory_mcp.codebase.graph.resolve.types import Types
from memory_mcp.codebase.graph.resolve.values import Own, Value
from memory_mcp.codebase.imports.modules import Modules
from memory_mcp.codebase.syntax.facts import BASE, CALL, MENTION, Reference

_MAX_SCOPES = 4096


class Resolver:
    """It serves one snapshot, and one thread at a time."""

    def __init__(self, modules: Modules, earlier: "Resolver | None") -> None:
        self.modules = modules
        self._snapshot = modules.snapshot
        # By content, so they outlive edits to other files.
        self._scopes: dict[bytes, FileScope] = dict(earlier._scopes) if earlier else {}
        self.memo = Memo()
        self.names, self.expressions = Names(self), Expressions(self)
        self.types, self.members = Types(self), Members(self)

    def scope(self, path: str) -> FileScope:
        key = self._snapshot.files[path]
        if key not in self._scopes:
            if len(self._scopes) >= _MAX_SCOPES:
                self._scopes.clear()
            self._scopes[key] = FileScope(self._snapshot.facts(path))
        return self._scopes[key]

    def symbol(self, path: str, name: str) -> Own | None:
        symbols = self.scope(path).named.get(name)
        return Own(path, name, symbols[0].kind) if symbols else None

    def reference(self, path: str, name: str, use: Reference) -> Value:
        """Return what one use of a name refers to."""
        if use.role == BASE:
            return self.types.base(path, name, use)
        if use.receiver == name and name in self.modules.rule(path).super_names:
            return self.members.overridden(path, use.at)
        called = use.role == CALL
        if use.receiver:
            value = self.members.member(
                self.expressions.evaluate(use.receiver, path, use.at), name, path, called
            )
            if not isinstance(value, Own):
                value = self.members.extension(path, name, use.at) or value
        else:
            value = self.names.lookup(name, path, use.at, called, as_type=use.role == MENTION)
        return self.expressions.default_of(value) if called else value
