"""The rule for each language."""

from memory_mcp.codebase.imports.ecmascript import EcmaScript
from memory_mcp.codebase.imports.go import Go
from memory_mcp.codebase.imports.layout import Layout
from memory_mcp.codebase.imports.namespaces import CSharp, Jvm, Php
from memory_mcp.codebase.imports.python import Python
from memory_mcp.codebase.imports.rule import Rule
from memory_mcp.codebase.imports.rust import Rust

_RULES = (CSharp, EcmaScript, Go, Jvm, Php, Python, Rust)


def rules_for(layout: Layout) -> dict[str, Rule]:
    return {language: rule for rule in (kind(layout) for kind in _RULES) for language in rule.languages}
