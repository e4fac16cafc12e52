"""The questions that code search is measured and fitted on, and the folders that they are asked about.

- `labelled`: the queries of semble's benchmark (MinishLab; MIT), model-labelled by its authors.
- `history`: the subject of a commit that changed one source file. The answer is the file and its symbols.
- `message`: a sentence in a string literal, its placeholders filled in. The answer is its line.
- `described`: the first sentence of a function's comment, which is then blanked. The answer is the function.
"""

import json
import random
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from itertools import islice
from math import log2
from pathlib import Path
from typing import Any

from memory_mcp.codebase.roles import Role, role_of
from memory_mcp.codebase.syntax.extract import extract
from memory_mcp.codebase.syntax.facts import CALLABLE_KINDS, Symbol
from memory_mcp.codebase.syntax.languages import has_grammar, language_of
from memory_mcp.text import decode

HISTORY_CASES, MESSAGE_CASES, DESCRIBED_CASES = 25, 8, 25
# A subject that says nothing of what the code does cannot be answered from the code.
_CHORE = re.compile(
    r"\b(merge|revert|bump|release|version|typos?|spelling|lint\w*|format(ting)?|style|whitespace|clippy"
    r"|warnings?|clean ?up|javadocs?|docs?|documentation|comments?|copyright|changelog|chore|tests?|ci|wip"
    r"|unused|review)\b",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r'"([A-Za-z][^"\\\n]{24,120})"')
_DOCSTRING = re.compile(r'\s*(?:async )?def (?:(?!:\n).)*:\n +(""".*?""")', re.DOTALL)
_MARKUP = re.compile(r"</?\w+[^>]*>|@brief|@doc|\{@\w+")
_PLACEHOLDER = re.compile(r"%[a-z]+|[$#]?\{[^}]*\}|\$\w+")


@dataclass(frozen=True)
class Case:
    kind: str
    query: str
    # Each a path, and the first and last line or None.
    targets: list[Any]
    symbols: list[str] = field(default_factory=list)
    # The lines of the first target's file that are blank while the question is asked.
    hidden: list[int] = field(default_factory=list)

    def covered(self, hit: dict[str, Any]) -> list[int]:
        return [
            number
            for number, (path, lines) in enumerate(self.targets)
            if same_file(path, hit["file"])
            and (not lines or (hit["start"] <= lines[1] and hit["end"] >= lines[0]))
        ]

    def ndcg(self, hits: list[dict[str, Any]]) -> float:
        """Each target counts once, at the first hit that covers it."""
        ranks = {
            target: rank for rank, hit in reversed([*enumerate(hits[:10])]) for target in self.covered(hit)
        }
        best = sum(1 / log2(rank + 2) for rank in range(min(10, len(self.targets))))
        return sum(1 / log2(rank + 2) for rank in set(ranks.values())) / best


def same_file(one: str, other: str) -> bool:
    return f"/{one}".endswith(f"/{other}") or f"/{other}".endswith(f"/{one}")


def projects(benchmark: Path, clones: Path, work: Path) -> Iterator[tuple[Path, list[Case]]]:
    """Yield a copy of each repository's indexed folder with its cases, and again with comments hidden."""
    for name, entry in json.loads((benchmark / "repos.json").read_text()).items():
        folder, saved = work / "projects" / name, work / "cases" / f"{name}.json"
        if not saved.exists():
            clone, root = clones / name, entry["root"] or ""
            assert _git(clone, "rev-parse", "HEAD").strip() == entry["commit"], f"check {name} out as listed"
            if not folder.exists():
                shutil.copytree(clone / root, folder, True, shutil.ignore_patterns(".git"))
            cases = [
                *_labelled(benchmark / "queries" / f"{name}.json"),
                *islice(_history(clone, root), HISTORY_CASES),
                *_messages(folder),
                *_described(folder),
            ]
            saved.parent.mkdir(exist_ok=True)
            saved.write_text(json.dumps([asdict(case) for case in cases]))
        cases = [Case(**case) for case in json.loads(saved.read_text())]
        yield folder, [case for case in cases if not case.hidden]
        with _hiding(folder, described := [case for case in cases if case.hidden]):
            yield folder, described


@contextmanager
def _hiding(folder: Path, cases: list[Case]) -> Iterator[None]:
    originals = {(file := folder / case.targets[0][0]): file.read_bytes() for case in cases}
    try:
        for case in cases:
            lines = decode((file := folder / case.targets[0][0]).read_bytes()).split("\n")
            kept = ("" if number in case.hidden else line for number, line in enumerate(lines, start=1))
            file.write_bytes("\n".join(kept).encode())
        yield
    finally:
        for file, data in originals.items():
            file.write_bytes(data)


def _labelled(path: Path) -> Iterator[Case]:
    for entry in json.loads(path.read_text()):
        targets = [
            (t, None)
            if isinstance(t, str)
            else (t["path"], "start_line" in t and (t["start_line"], t["end_line"]))
            for t in entry["relevant"] + entry.get("secondary", [])
        ]
        yield Case("labelled", entry["query"], targets)


def _history(clone: Path, root: str) -> Iterator[Case]:
    prefix, seen = f"{root}/" if root else "", set()
    log = _git(clone, "log", "-1500", "--no-merges", "--no-renames", "--name-only", "--format=%x00%H %s")
    for record in log.split("\0")[1:]:
        heading, *paths = filter(None, record.split("\n"))
        commit, subject = heading[:40], re.sub(r"\(?#\d+\)?", "", heading[40:]).strip()
        sources = [path for path in paths if _is_source(path)]
        if len(sources) != 1 or len(subject.split()) < 4 or _CHORE.search(subject) or subject in seen:
            continue
        (path,) = sources
        if path.startswith(prefix) and (clone / path).is_file():
            seen.add(subject)
            if symbols := _changed_symbols(clone, commit, path):
                yield Case("history", subject, [(path.removeprefix(prefix), None)], symbols)


def _changed_symbols(clone: Path, commit: str, path: str) -> list[str]:
    """Return the innermost symbols that hold a changed line and still exist."""
    patch = _git(clone, "show", "--format=", "--no-textconv", "-U0", commit, "--", path)
    hunks = re.findall(r"^@@ \S+ \+(\d+)(?:,(\d+))?", patch, re.MULTILINE)
    lines = {int(start) + n for start, count in hunks for n in range(max(1, int(count or 1)))}
    then = extract(_git(clone, "show", f"{commit}:{path}").encode(), language_of(path)).symbols
    now = extract(decode((clone / path).read_bytes()).encode(), language_of(path)).symbols
    changed = {next((s.name for s in reversed(then) if s.lead <= line <= s.end), "") for line in lines}
    return sorted(changed & {symbol.name for symbol in now})


def _described(folder: Path) -> list[Case]:
    cases: dict[str, list[Case]] = {}
    for path, source in _sources(folder):
        lines = source.split("\n")
        for symbol in extract(source.encode(), language_of(path)).symbols:
            hidden = _comment_lines(lines, symbol) if symbol.kind in CALLABLE_KINDS else range(0)
            comment = " ".join(lines[number - 1] for number in hidden)
            words = re.findall(r"[A-Za-z][\w'-]*", re.split(r"\.\s|@\w", _MARKUP.sub("", comment))[0])
            query = " ".join(word for word in words if word != symbol.short_name)
            if 6 <= len(words) <= 20:
                case = Case("described", query, [(path, (symbol.line, symbol.end))], [symbol.name], [*hidden])
                cases.setdefault(query, []).append(case)
    distinct = [same[0] for same in cases.values() if len(same) == 1]
    return random.Random(0).sample(distinct, min(DESCRIBED_CASES, len(distinct)))


def _comment_lines(lines: list[str], symbol: Symbol) -> range:
    """Return the lines of a function's docstring, or else of the comment above it."""
    body = "\n".join(lines[symbol.line - 1 : symbol.end])
    if docstring := _DOCSTRING.match(body):
        first, last = (symbol.line + body.count("\n", 0, at) for at in docstring.span(1))
        return range(first, last + 1)
    return range(symbol.lead, symbol.start)


def _sources(folder: Path) -> Iterator[tuple[str, str]]:
    for file in sorted(folder.rglob("*")):
        if file.is_file() and _is_source(path := file.relative_to(folder).as_posix()):
            yield path, decode(file.read_bytes())


def _messages(folder: Path) -> list[Case]:
    places: dict[str, list[Any]] = {}
    for path, source in _sources(folder):
        for number, line in enumerate(source.split("\n"), start=1):
            for text in _SENTENCE.findall(line):
                if len(re.findall(r"\b[a-z]+ ", text)) >= 4:
                    places.setdefault(text, []).append((path, (number, number)))
    cases = [
        Case("message", _PLACEHOLDER.sub("item42", text), at) for text, at in places.items() if len(at) == 1
    ]
    return random.Random(0).sample(cases, min(MESSAGE_CASES, len(cases)))


def _is_source(path: str) -> bool:
    return role_of(path) is Role.SOURCE and has_grammar(language_of(path))


def _git(clone: Path, *arguments: str) -> str:
    return decode(subprocess.run(["git", "-C", clone, *arguments], capture_output=True).stdout)
