"""Precision and recall of CALLS edges, against jedi, the TypeScript compiler or Go's type checker.

    uv run python benchmarks/calls.py python|typescript|go PROJECT... [--files 60] [--keep DIR] [--mistakes]

An oracle gets a seeded sample of a project's files and prints one JSON line for each name used in them:
`file`, `line`, `name`, `targets` (each [file, line, name] in the project; null if it cannot tell) and
`required` (a call of a function, method or class of the project).

The unit is an edge from caller to callee, as a callers query returns it. Recall is the share of required
edges that are found, including those to a function that is no symbol of ours. Precision is the share of our
edges that the oracle confirms, among those on which it has an opinion. To an oracle, `Rate()` names only the
class, so that edge is judged, and our second one, to the constructor, counts for nothing.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from memory_mcp.actions.code import index_codebase
from memory_mcp.actions.graph import open_graph
from memory_mcp.actions.home import Home
from memory_mcp.codebase.graph import CodeGraph
from memory_mcp.codebase.graph.model import CALLS, Edge, split_id, symbol_id
from memory_mcp.settings import load_settings

ORACLES = Path(__file__).parent / "oracles"
LANGUAGES = {
    "python": ((".py",), [sys.executable, "-P", ORACLES / "python.py"]),
    "typescript": ((".ts", ".tsx"), ["node", ORACLES / "typescript.cjs"]),
    "go": ((".go",), ["go", "run", ORACLES / "gotypes.go"]),
}
CONSTRUCTORS = ("__init__", "__new__", "constructor")


class Use(NamedTuple):
    file: str
    line: int
    name: str
    targets: list[tuple[str, int, str]] | None
    required: bool


def ask_oracle(language: str, graph: CodeGraph, count: int, keep: Path) -> list[Use]:
    (endings, command), root = LANGUAGES[language], graph.snapshot.root
    saved = keep / f"{root.name}-{language}-{count}.jsonl"
    if not saved.exists():
        files = sorted(path for path in graph.snapshot.files if path.endswith(endings))
        sample = "\n".join(random.Random(0).sample(files, min(count, len(files))))
        saved.write_bytes(subprocess.check_output([*command, root], input=sample.encode()))
    return [Use(**json.loads(line)) for line in saved.read_text(encoding="utf-8").splitlines()]


def callers_at(graph: CodeGraph, use: Use) -> list[str]:
    """Return the innermost symbol around a line and, where that shares the line with others, those too."""
    around = [s for s in graph.snapshot.symbols(use.file) if s.start <= use.line <= s.end]
    callers = []
    for symbol in reversed(around):
        callers.append(symbol_id(use.file, symbol.name))
        if symbol.start < use.line < symbol.end:
            return callers
    return [*callers, use.file]


def callees_of(graph: CodeGraph, use: Use) -> set[str]:
    return {
        symbol_id(file, symbol.name)
        for file, line, name in use.targets or ()
        if file in graph.snapshot.files and line
        for symbol in graph.snapshot.symbols(file)
        if symbol.start <= line <= symbol.end and (symbol.short_name == name or symbol.line == line)
    }


def our_edges(graph: CodeGraph, files: set[str]) -> list[Edge]:
    """Return the calls made in some files, by asking for the callers of everything that they reach."""
    reached = {edge.target for file in files for edge in graph.file_graph(file)[1] if edge.type == CALLS}
    edges = (edge for callee in sorted(reached) for edge in graph.edges(callee, "in", frozenset({CALLS})))
    return [edge for edge in edges if split_id(edge.source)[0] in files]


def outcomes(graph: CodeGraph, uses: list[Use]) -> Iterator[tuple[str, str]]:
    edges = our_edges(graph, {use.file for use in uses})
    ours = {(edge.source, edge.target) for edge in edges}
    confirmed: set[tuple[str, str]] = set()
    on_line = defaultdict(list)
    required: dict[tuple[str, str], tuple[bool, Use]] = {}
    for use in uses:
        on_line[use.file, use.line].append(use)
        callers = callers_at(graph, use)
        pairs = {(caller, callee) for caller in callers for callee in callees_of(graph, use)}
        confirmed |= pairs
        if use.required:
            required.setdefault((callers[0], str(use.targets)), (not ours.isdisjoint(pairs), use))
    for is_found, use in required.values():
        yield "found" if is_found else "missed", f"{use.file}:{use.line} {use.name} {(use.targets or [])[:1]}"
    for edge in edges:
        file, name = split_id(edge.source)[0], split_id(edge.target)[1].rpartition(".")[2]
        named = [use for use in on_line[file, edge.line] if use.name == name]
        if name in CONSTRUCTORS and not named:
            continue
        named = named or on_line[file, edge.line]
        is_judged = named and all(use.targets is not None for use in named)
        outcome = "right" if edge[:2] in confirmed else "wrong" if is_judged else "unjudged"
        yield outcome, f"{file}:{edge.line} {edge.target} {edge.evidence} {[u.targets for u in named][:1]}"


def row(name: str, counts: Counter[str]) -> str:
    judged, required = counts["right"] + counts["wrong"], counts["found"] + counts["missed"]
    precision, recall = counts["right"] / max(1, judged), counts["found"] / max(1, required)
    return f"| {name} | {precision:.3f} | {judged} | {recall:.3f} | {required} | {counts['unjudged']} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("language", choices=LANGUAGES)
    parser.add_argument("projects", nargs="+", type=Path)
    parser.add_argument("--files", type=int, default=60, help="how many files of each project are judged")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the oracle's answers and the index")
    parser.add_argument("--mistakes", action="store_true", help="list each missed and each wrong edge")
    arguments = parser.parse_args()
    print("| project | precision | edges judged | recall | edges required | not judged |")
    print("|---|---|---|---|---|---|")
    total: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        keep = arguments.keep or Path(scratch)
        os.environ["MEMORY_MCP_HOME"] = str(keep / "home")
        with Home(load_settings(), time_limit=None) as home:
            # The graph needs no embeddings.
            home.embeddings.close()
            for project in arguments.projects:
                index_codebase(home, str(project.resolve()))
                graph = open_graph(home, str(project.resolve()), None)[1]
                results = list(outcomes(graph, ask_oracle(arguments.language, graph, arguments.files, keep)))
                for outcome, detail in results if arguments.mistakes else ():
                    if outcome in ("missed", "wrong"):
                        print(outcome, detail, file=sys.stderr)
                counts = Counter(outcome for outcome, _ in results)
                total += counts
                print(row(project.name, counts), flush=True)
    print(row("all", total))


if __name__ == "__main__":
    main()
