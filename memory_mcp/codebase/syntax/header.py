"""From the import statements that a query found to `Import` entries."""

import re
from collections.abc import Iterator

from memory_mcp.codebase.syntax.facts import EVERYTHING, Import
from memory_mcp.codebase.syntax.grammar import Match, Pattern
from memory_mcp.codebase.syntax.source import Source

_COMMENT = re.compile(r"//.*|/\*[\s\S]*?\*/")
_TOKEN = re.compile(r"=>|[{},*]|[^\s{},*:.\\=;`]+")
_KEYWORDS = frozenset({"import", "use", "static", "function", "const", "given"})


def read_imports(source: Source, pattern: Pattern, match: Match) -> Iterator[Import]:
    exported = pattern.subject.startswith("export")
    text = source.text(match[pattern.subject][0])
    name = source.text(match["name"][0]) if "name" in match else pattern.settings.get("name") or ""
    alias = source.text(match["alias"][0]) if "alias" in match else pattern.settings.get("alias") or ""
    if not pattern.subject.endswith(".path"):
        yield Import(
            (pattern.settings.get("folder") or "") + text.strip("\"'`"),
            name,
            "" if alias == name else alias,
            exported,
        )
        return
    for path, renamed in _paths(text):
        if path[0] == pattern.settings.get("drop"):
            path[0] = "self"
        *module, last = [*path, name] if name else path
        yield Import(".".join(module), last, renamed or alias, exported)


def _paths(text: str) -> Iterator[tuple[list[str], str]]:
    """Spell out a tree such as `a::{b, c::{d as e, *}}` as paths, each with its alias."""
    groups: list[list[str]] = [[]]
    path: list[str] = []
    alias, renaming = "", False
    for token in [*_TOKEN.findall(_COMMENT.sub("", text)), ","]:
        if token in ("as", "=>"):
            renaming = True
        elif token == "{":
            groups.append(groups[-1] + path)
            path = []
        elif token in ",}":
            if path:
                yield groups[-1] + ([] if path == ["self"] and groups[-1] else path), alias
            if token == "}" and len(groups) > 1:
                groups.pop()
            path, alias, renaming = [], "", False
        elif renaming:
            alias = token
        elif path or token not in _KEYWORDS:
            path.append(EVERYTHING if token == "_" else token)
