"""Whether notes are labelled when their code changes, and only then, over a project's real history.

    python benchmarks/anchor_replay.py CHECKOUT [--commits 200] [--notes 1500] [--ending .py]

A clone is put back by that many commits, and a note is anchored to each of a sample of its symbols. After
each commit, every note on a file that it touched is recalled and compared with what happened to its symbol.
A labelled note is then confirmed, so that its next edit counts too.

For Python, `ast` finds the symbols and says whether they were edited, and shares nothing with memory-mcp.
For other languages the lines come from read_code, and any difference other than white space is an edit.
"""

import argparse
import ast
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from stdio_client import StdioClient


class Source(NamedTuple):
    text: str
    # The same for two texts that differ only in layout.
    meaning: str


@dataclass
class Watched:
    entity: str
    accepted: list[Source]


class Replay:
    def __init__(self, server: StdioClient, root: Path) -> None:
        self.server, self.root = server, root
        self.watched: dict[str, Watched] = {}
        # What happened to a symbol, and the state that its note then had.
        self.outcomes: Counter[tuple[str, str]] = Counter()
        self._symbols: dict[str, dict[str, Source]] = {}

    def call(self, tool: str, **arguments: Any) -> Any:
        return json.loads(self.server.call(tool, repo=str(self.root), **arguments))

    def watch(self, entity: str) -> None:
        text = f"Note {len(self.watched)}"
        note = self.call("ingest_note", text=text, branch="replay", anchors=[entity], tags=[file_of(entity)])
        self.watched[note["id"]] = Watched(entity, [self.source(entity)])

    def step(self, commit: str) -> None:
        touched = git(self.root, "diff", "--name-only", "--no-renames", "HEAD", commit)
        git(self.root, "reset", "--hard", commit)
        self._symbols.clear()
        files = {file_of(watched.entity) for watched in self.watched.values()}
        for note in [note for file in files.intersection(touched) for note in self._notes_on(file)]:
            self._check(note, commit)

    def source(self, entity: str) -> Source | None:
        return self.symbols(file_of(entity)).get(entity.partition("::")[2])

    def symbols(self, file: str) -> dict[str, Source]:
        if file not in self._symbols:
            found = self._symbols[file] = {}
            if (self.root / file).exists():
                text = (self.root / file).read_text(encoding="utf-8-sig", errors="replace")
                lines = text.split("\n")
                spans = python_spans(parse(text)) if file.endswith(".py") else self._spans(file)
                for name, start, end, meaning in spans:
                    before, own = found.get(name, Source("", "")), "\n".join(lines[start - 1 : end])
                    found[name] = Source(
                        before.text + own, before.meaning + (meaning or "".join(own.split()))
                    )
        return self._symbols[file]

    def _spans(self, file: str) -> Iterator[tuple[str, int, int, str]]:
        seen, start = set(), 1
        while start:
            reply = self.call("read_code", entity=file, start=start)
            seen |= {(entry["start"], entry["end"], entry["symbol"]) for entry in reply["outline"]}
            start = reply["outline"][-1]["start"] if "truncated" in reply and reply["outline"] else 0
        return ((name, first, last, "") for first, last, name in sorted(seen))

    def _notes_on(self, file: str) -> Iterator[dict[str, Any]]:
        page = {"cursor": None}
        while "cursor" in page:
            page = self.call("search_memory", tags=[file], limit=100, hops=0, cursor=page["cursor"])
            yield from page["notes"]

    def _check(self, note: dict[str, Any], commit: str) -> None:
        watched, state, (place,) = self.watched[note["id"]], note["state"], note["anchors"]
        now = self.source(watched.entity)
        moved = not now and state != "missing" and self.source(place)
        if now and any(now.text == old.text for old in watched.accepted):
            event = "untouched"
        elif now:
            event = (
                "layout or comments" if any(now.meaning == o.meaning for o in watched.accepted) else "edited"
            )
        elif moved:
            old_name, new_name = (
                entity.replace("::", ".").rpartition(".")[2] for entity in (watched.entity, place)
            )
            meanings = {moved.meaning.replace(new_name, old_name, count) for count in (1, -1)}
            event = (
                "moved" if any(old.meaning in meanings for old in watched.accepted) else "moved and edited"
            )
        else:
            event = "gone"
        self.outcomes[event, state] += 1
        if (event in ("edited", "moved and edited", "gone")) == (
            state == "current"
        ) and "layout" not in event:
            print(f"{commit[:8]} {watched.entity}: {event}, but {state}")
        if source := now or moved:
            watched.accepted.append(source)
            if moved:
                watched.entity = place
            if moved or state != "current":
                self.call(
                    "update_note", note_id=note["id"], verdict="confirmed", tags=[file_of(watched.entity)]
                )
        else:
            self.call("forget_note", note_id=note["id"])


def parse(text: str) -> ast.AST:
    """How a docstring is wrapped is layout."""
    tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str):
            node.value.value = " ".join(node.value.value.split())
    return tree


def python_spans(node: ast.AST, prefix: str = "") -> Iterator[tuple[str, int, int, str]]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            start = min(part.lineno for part in (child, *child.decorator_list))
            yield prefix + child.name, start, child.end_lineno, ast.dump(child)
            if isinstance(child, ast.ClassDef):
                yield from python_spans(child, f"{prefix}{child.name}.")
        elif not isinstance(child, ast.expr):
            yield from python_spans(child, prefix)


def file_of(entity: str) -> str:
    return entity.partition("::")[0]


def git(root: Path, *arguments: str) -> list[str]:
    command = ["git", "-c", "core.quotepath=off", "-C", str(root), *arguments]
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout.splitlines()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--commits", type=int, default=200)
    parser.add_argument("--notes", type=int, default=1500)
    parser.add_argument("--ending", default=".py")
    options = parser.parse_args()
    first, *commits = git(options.checkout, "rev-list", "--first-parent", f"-{options.commits + 1}", "HEAD")[
        ::-1
    ]
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "clone")
        git(options.checkout, "clone", "--shared", "--no-checkout", ".", str(root))
        git(root, "checkout", "-b", "replay", first)
        command, environment = (
            [sys.executable, "-m", "memory_mcp", "serve"],
            {"MEMORY_MCP_HOME": f"{scratch}/home"},
        )
        with StdioClient(command, environment) as server:
            replay = Replay(server, root)
            files = git(root, "ls-files", f"*{options.ending}")
            entities = [f"{file}::{name}" for file in files for name in replay.symbols(file)]
            for entity in random.Random(0).sample(entities, min(options.notes, len(entities))):
                replay.watch(entity)
            for commit in commits:
                replay.step(commit)
    print(f"{len(replay.watched):,} notes, {len(commits)} commits\n{'':<20}  current  changed  missing")
    for event in ("untouched", "layout or comments", "edited", "moved", "moved and edited", "gone"):
        counts = (replay.outcomes[event, state] for state in ("current", "changed", "missing"))
        print(f"{event:<20}{''.join(f'{count:>9,}' for count in counts)}")


if __name__ == "__main__":
    main()
