"""A language's parser and query. docs/graph.md explains the captures that query files use."""

import re
from dataclasses import dataclass
from functools import cache
from typing import cast

from tree_sitter import Language, Node, Parser, Query, QueryCursor
from tree_sitter_language_pack import SupportedLanguage, get_language

from memory_mcp.codebase.syntax.languages import query_text

Match = dict[str, list[Node]]

# A query slows down with the square of the depth, and code that people write stays far above this.
_MAX_DEPTH = 400

# Each pattern has one capture of these, or `define.<kind>`, which says what the pattern finds.
_SUBJECT = re.compile(
    rb"@(define\.\w+|(?:import|export)(?:\.path)?|call|value|base|mention|variable|scope|members|prefix|private|package)\b"
)


@dataclass(frozen=True)
class Pattern:
    subject: str
    settings: dict[str, str | None]


@dataclass(frozen=True)
class Grammar:
    language: Language
    query: Query
    patterns: list[Pattern]

    def find(self, source: bytes) -> list[tuple[Pattern, list[Match]]]:
        """Parse the source and return each pattern that matched, in the query's order, with its matches."""
        cursor = QueryCursor(self.query)
        cursor.set_max_start_depth(_MAX_DEPTH)
        found: list[list[Match]] = [[] for _ in self.patterns]
        for index, match in cursor.matches(Parser(self.language).parse(source).root_node):
            found[index].append(match)
        return [(pattern, matches) for pattern, matches in zip(self.patterns, found, strict=True) if matches]


@cache
def grammar_of(name: str) -> Grammar:
    language = get_language(cast(SupportedLanguage, name))
    text = query_text(name)
    query = Query(language, text)
    patterns = []
    for index in range(query.pattern_count):
        (subject, *_) = _SUBJECT.findall(text.encode(), query.start_byte_for_pattern(index))
        patterns.append(Pattern(subject.decode(), query.pattern_settings(index)))
    return Grammar(language, query, patterns)
