"""Time callers queries beside `git grep`, and the other reads of the graph, over real stdio.

    uv run python benchmarks/graph_speed.py REPOSITORY [--symbols 40] [--hub ENTITY]...

It works on a clone. Symbols are a seeded sample of the source files', and each is asked about once a row, so
no answer is a remembered one. Each hub is asked about just after an edit.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

from stdio_client import StdioClient

from memory_mcp.codebase.roles import Role, role_of
from memory_mcp.codebase.syntax.languages import has_grammar, language_of

STARTS = 5


class Session:
    def __init__(self, root: Path, home: Path) -> None:
        self.root, self.home = root, home
        self.times: dict[str, list[float]] = defaultdict(list)

    def start(self) -> StdioClient:
        self.client = StdioClient(
            [sys.executable, "-m", "memory_mcp", "serve"], {"MEMORY_MCP_HOME": str(self.home)}
        )
        return self.client

    def call(self, tool: str, **arguments: object) -> str:
        return self.client.call(tool, repo=str(self.root), **arguments)

    def callers(self, entity: str) -> str:
        return self.call("get_entity_graph", entity=entity, direction="in", edges=["CALLS"])

    def grep(self, entity: str) -> None:
        name = entity.rpartition("::")[2].rpartition(".")[2]
        subprocess.run(["git", "grep", "-n", "-w", "-F", "-e", name], cwd=self.root, capture_output=True)

    def edit(self, entity: str) -> None:
        path = self.root / entity.partition("::")[0]
        path.write_bytes(path.read_bytes() + b"\n")

    def time(self, row: str, action: Callable[[], object]) -> None:
        began = time.perf_counter()
        action()
        self.times[row].append((time.perf_counter() - began) * 1000)

    def sample(self, count: int) -> list[str]:
        listed = subprocess.check_output(["git", "ls-files", "-z"], cwd=self.root, text=True).split("\0")
        paths = [path for path in listed if role_of(path) is Role.SOURCE and has_grammar(language_of(path))]
        chance = random.Random(0)
        chance.shuffle(paths)
        entities: list[str] = []
        while paths and len(entities) < count:
            try:
                outline = json.loads(self.call("read_code", entity=(path := paths.pop())))["outline"]
            except RuntimeError:
                continue
            entities += [f"{path}::{chance.choice(outline)['symbol']}"] if outline else []
        return entities


def measure(session: Session, count: int, hubs: list[str]) -> None:
    with session.start() as client:
        while json.loads(client.call("index_codebase", rootPath=str(session.root))).get("partial"):
            pass
        entities = session.sample(count)
    for entity in entities[:STARTS]:
        with session.start():
            session.time("callers, as a new server's first call", partial(session.callers, entity))
        with session.start():
            session.call("search_code", query="parse a date")
            session.time("callers, the first after a search", partial(session.callers, entity))
    reads = {
        "callers": session.callers,
        "read_code": lambda entity: session.call("read_code", entity=entity),
        "get_entity_graph, 2 hops": lambda entity: session.call("get_entity_graph", entity=entity, hops=2),
        "get_impact": lambda entity: session.call("get_impact", entity=entity),
    }
    with session.start():
        session.call("search_code", query="parse a date")
        for entity in entities:
            session.time("git grep", partial(session.grep, entity))
        for entity in entities:
            session.edit(entity)
            session.time("callers, just after an edit", partial(session.callers, entity))
        for row, read in reads.items():
            # An edit makes the server forget what the row before worked out.
            session.edit(entities[0])
            session.call("search_code", query="parse a date")
            for entity in entities:
                session.time(row, partial(read, entity))
            for hub in hubs:
                session.edit(entities[0])
                session.call("search_code", query="parse a date")
                session.time(f"{row}, hubs", partial(read, hub))
        for entity in entities[:STARTS]:
            subprocess.run(["git", "checkout", "-q", "."], cwd=session.root, check=True)
            session.edit(entity)
            session.time("get_impact of the working tree", partial(session.call, "get_impact"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--symbols", type=int, default=40)
    parser.add_argument("--hub", action="append", default=[], help="a file or symbol that very many use")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        session = Session(Path(scratch, "clone"), Path(scratch, "home"))
        subprocess.run(["git", "clone", "-q", "--shared", arguments.repository, session.root], check=True)
        measure(session, arguments.symbols, arguments.hub)
    print("| ms | median | 90th percentile | slowest |\n|---|---|---|---|")
    for row, times in session.times.items():
        ninetieth = sorted(times)[len(times) * 9 // 10]
        print(f"| {row} | {statistics.median(times):.1f} | {ninetieth:.1f} | {max(times):.1f} |")


if __name__ == "__main__":
    main()
