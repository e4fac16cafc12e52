"""The rule for each language."""

from memory_mcp.codebase.imports.ecmascript import EcmaScript
from memory_mcp.codebase.imports.go import Go
from memory_mcp.codebase.imports.layout import Layout
from memory_mcp.codebase.imports.namespaces import CSharp, Elixir, Jvm, Php
from memory_mcp.codebase.imports.paths import Bash, C, Haskell, Lua, Ruby, Swift, Zig
from memory_mcp.codebase.imports.python import Python
from memory_mcp.codebase.imports.rule import Rule
from memory_mcp.codebase.imports.rust import Rust

_RULES = (Bash, C, CSharp, EcmaScript, Elixir, Go, Haskell, Jvm, Lua, Php, Python, Ruby, Rust, Swift, Zig)


def rules_for(layout: Layout) -> dict[str, Rule]:
    """The rule under the empty name serves any other language."""
    rules = (kind(layout) for kind in (Rule, *_RULES))
    return {language: rule for rule in rules for language in rule.languages or [""]}
