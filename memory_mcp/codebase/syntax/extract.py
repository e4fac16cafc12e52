"""Parse one file and gather its facts. This runs for every file of a repository, so each step is lean."""

import re
from bisect import bisect
from collections import defaultdict
from operator import attrgetter

from tree_sitter import Node

from memory_mcp.codebase.syntax.facts import (
    BASE,
    CALL,
    MENTION,
    VALUE,
    Block,
    Facts,
    Header,
    Import,
    Reference,
    Symbol,
    Variable,
)
from memory_mcp.codebase.syntax.grammar import Match, Pattern, grammar_of
from memory_mcp.codebase.syntax.header import read_imports
from memory_mcp.codebase.syntax.languages import PACKAGED, has_grammar
from memory_mcp.codebase.syntax.outline import Outline
from memory_mcp.codebase.syntax.repairs import repaired
from memory_mcp.codebase.syntax.sections import sections
from memory_mcp.codebase.syntax.source import Source

# In the order in which they claim a name: a base is not also a mention of a type.
_ROLES = {"base": BASE, "call": CALL, "value": VALUE, "mention": MENTION}
_QUALIFIED = re.compile(r"[.:<\[(*\\]")
_at = attrgetter("at")


def extract(source: bytes, language: str) -> Facts:
    """Return the facts about UTF-8 source whose lines end in line feeds. Whatever parses is kept."""
    if not has_grammar(language):
        return Facts()
    if language == "markdown":
        return Facts(sections(Source(source)))
    return _Extraction(Source(repaired(source, language)), language).facts()


class _Extraction:
    def __init__(self, source: Source, language: str) -> None:
        self._source = source
        self._language = language
        self._found = grammar_of(language).find(source.data)
        self._variables: defaultdict[str, list[Variable]] = defaultdict(list)
        self._references: defaultdict[str, list[Reference]] = defaultdict(list)
        # The offsets of names that a pattern has claimed. The first to match a name has it.
        self._claimed: set[int] = set()
        self._private: set[int] = set()

    def facts(self) -> Facts:
        source, outline = self._source, Outline(self._source, self._language)
        imports: dict[Import, None] = {}
        packages: dict[str, None] = {}
        for pattern, matches in self._found:
            if pattern.subject.startswith("define."):
                outline.add_definitions(pattern, matches)
            elif pattern.subject in ("scope", "members"):
                outline.add_blocks(pattern, matches)
            elif pattern.subject == "prefix":
                outline.add_prefixes(matches)
            elif pattern.subject == "private":
                self._private.update(match["private"][0].start_byte for match in matches)
            elif pattern.subject == "package":
                packages |= {source.path(match["package"][0]): None for match in matches}
            elif pattern.subject.startswith(("import", "export")):
                for match in matches:
                    if pattern.subject.endswith(".path") and not self._claim(match[pattern.subject][0]):
                        continue
                    imports |= dict.fromkeys(read_imports(source, pattern, match))
                    self._claimed.update(
                        node.start_byte for node in match.get("alias", match.get("name", ()))
                    )
        symbols, blocks = outline.nest()
        self._claimed |= outline.names_at()

        for pattern, matches in self._found:
            if pattern.subject == "variable":
                self._add_variables(pattern, matches)
        known = {symbol.short_name for symbol in symbols} | {entry.alias or entry.name for entry in imports}
        local = self._variables.keys() - known
        for subject, role in _ROLES.items():
            for pattern, matches in self._found:
                if pattern.subject == subject:
                    self._add_references(pattern, matches, role, local if role == VALUE else set())
        for variables in self._variables.values():
            variables.sort(key=_at)

        header = Header(
            list(imports),
            list(packages),
            self._defines(symbols, blocks, known, list(packages)),
            self._uses(known, list(imports)),
        )
        return Facts(symbols, header, blocks, dict(self._references), dict(self._variables))

    def _claim(self, node: Node) -> bool:
        is_new = node.start_byte not in self._claimed
        self._claimed.add(node.start_byte)
        return is_new

    def _add_variables(self, pattern: Pattern, matches: list[Match]) -> None:
        source, data, claimed = self._source, self._source.data, self._claimed
        fixed_name, template = pattern.settings.get("name"), pattern.settings.get("value")
        fixed_receiver, is_top = pattern.settings.get("receiver") or "", "top" in pattern.settings
        for match in matches:
            at, until = match["variable"][0].byte_range
            name = fixed_name or data[at:until].decode(errors="replace")
            if not fixed_name and not fixed_receiver:
                if at in claimed:
                    continue
                claimed.add(at)
            declared = source.type(match["type"][0]) if "type" in match else ""
            value = ""
            if "is" in match:
                node = match["is"][0]
                value, until = source.expression(node), max(until, node.end_byte)
            if template:
                value = template.replace("@", name).replace("$", value)
            if is_top:
                # The end of the file is outside every block.
                at = until = len(data)
            receiver = source.expression(match["receiver"][0]) if "receiver" in match else fixed_receiver
            self._variables[name].append(Variable(at, until, declared, value, receiver))

    def _add_references(self, pattern: Pattern, matches: list[Match], role: int, local: set[str]) -> None:
        data, expression, claimed = self._source.data, self._source.expression, self._claimed
        subject, fixed_receiver = pattern.subject, pattern.settings.get("receiver") or ""
        for match in matches:
            node = match[subject][0]
            at, until = node.byte_range
            if at in claimed:
                continue
            name = data[at:until].decode(errors="replace")
            if "receiver" in match:
                receiver = expression(match["receiver"][0])
            elif "chain" in pattern.settings:
                receiver = self._source.before(at)
            elif name in local:
                continue
            elif name.isidentifier() or not _QUALIFIED.search(name):
                receiver = fixed_receiver
            else:
                receiver, _, name = self._source.path(node).rpartition(".")
            claimed.add(at)
            line = node.start_point[0] + 1
            if name:
                self._references[name].append(Reference(role, at, line, receiver))
            if receiver[:1].isupper() and receiver.isidentifier():
                # `Color.RED` depends on `Color`.
                self._references[receiver].append(Reference(MENTION, at, line))

    def _uses(self, known: set[str], imports: list[Import]) -> str:
        """Return the names, bare or as `qualifier.name`, that can only come from another file."""
        if self._language not in PACKAGED:
            return ""
        packages = {entry.alias or entry.module.rpartition("/")[2] for entry in imports if not entry.name}
        local = (self._variables.keys() | known) - packages
        used = {
            f"{reference.receiver}.{name}" if reference.receiver else name
            for name, references in self._references.items()
            for reference in references
            if (reference.receiver or name).partition(".")[0] not in local
        }
        return " ".join(sorted(name for name in used if name.replace(".", "_").isidentifier()))

    def _defines(
        self, symbols: list[Symbol], blocks: list[Block], known: set[str], packages: list[str]
    ) -> str:
        top = (s for s in symbols if blocks[s.block].parent < 0 and blocks[s.block].at not in self._private)
        # A symbol with an owner is that owner's member, unless the whole name is a module's.
        names = {s.short_name for s in top if "." not in s.name or s.name in packages}
        # An offset outside every block has an even number of these before it.
        bounds = [offset for block in blocks if block.parent < 0 for offset in (block.at, block.until)]
        names.update(
            name
            for name, variables in self._variables.items()
            for variable in variables
            if not bisect(bounds, variable.at) % 2 and name not in known and not variable.receiver
        )
        return " ".join(sorted(names))
