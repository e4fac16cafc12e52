"""A home with many notes and a full review queue, for the benchmarks of pages and interfaces.

The notes are about a clone of CHECKOUT, a Python project. Their texts are the commit messages of the
repository HISTORY, and every third is anchored to a symbol. Nine in ten are in main, and the rest on 20
branches. The branches are then deleted, the notes aged, and a tenth of the files edited on a new branch.
With --keep, the clone and the notes are kept for the next run.
"""

import argparse
import os
import random
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from note_speed import enough, messages

from memory_mcp.actions.code import index_codebase
from memory_mcp.actions.graph import open_graph
from memory_mcp.actions.home import Home
from memory_mcp.actions.notes import ingest_note
from memory_mcp.actions.recall import search_memory
from memory_mcp.actions.upkeep import prune_scope
from memory_mcp.settings import load_settings

ROUNDS = 15
BRANCHES = 20


class Samples(NamedTuple):
    """A checkout, and what to ask about in each round."""

    checkout: str
    queries: list[str]
    notes: list[str]
    symbols: list[str]


def fill(home: Home, checkout: str, texts: list[str], symbols: list[str]) -> None:
    chance = random.Random(0)
    branches = [f"topic-{number}" for number in range(BRANCHES)]
    for branch in branches:
        subprocess.run(["git", "-C", checkout, "branch", branch], check=True)
    for number, text in enumerate(texts):
        branch = "main" if number % 10 else branches[number // 10 % BRANCHES]
        anchors = None if number % 3 else [chance.choice(symbols)]
        labels = {"kind": chance.choice(["decision", "gotcha"]), "tags": [f"area-{number % 30}"]}
        ingest_note(home, text, checkout, branch, anchors=anchors, **labels)
    subprocess.run(["git", "-C", checkout, "branch", "-qD", *branches], check=True)
    with home.database.write() as db:
        db.execute("UPDATE notes SET touched = touched - 100 * 86400")
    subprocess.run(["git", "-C", checkout, "checkout", "-qb", "work"], check=True)
    prune_scope(home, branches[0], checkout, confirm=True)
    for path in sorted(Path(checkout).rglob("*.py"))[::10]:
        path.write_bytes(path.read_bytes().replace(b"self", b"this"))
    index_codebase(home, checkout, wait=True)


@contextmanager
def busy_home(description: str | None) -> Iterator[Samples]:
    """Read the command line, and make the home that this process and its children then use."""
    parser = argparse.ArgumentParser(description=description, epilog=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("history", type=Path)
    parser.add_argument("--notes", type=int, default=10_000)
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    texts = messages(options.history)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(options.keep or scratch).resolve()
        os.environ["MEMORY_MCP_HOME"] = str(folder / "home")
        checkout = str(folder / options.checkout.name)
        if is_new := not os.path.exists(checkout):
            subprocess.run(["git", "clone", "-q", "--shared", options.checkout, checkout], check=True)
        with Home(load_settings(), time_limit=None) as home:
            snapshot = open_graph(home, checkout, None)[1].snapshot
            symbols = [
                f"{path}::{symbol.name}" for path in snapshot.paths for symbol in snapshot.symbols(path)
            ]
            if is_new:
                fill(home, checkout, enough(texts[ROUNDS:], options.notes), symbols)
            ids = [note["id"] for note in search_memory(home, checkout, limit=ROUNDS, hops=0)["notes"]]
        queries = [text[:80] for text in texts[:ROUNDS]]
        yield Samples(checkout, queries, ids, random.Random(1).sample(symbols, ROUNDS))
