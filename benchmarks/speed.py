"""Time memory-mcp beside its peers, each over real stdio, on one git repository.

    uv run benchmarks/speed.py REPOSITORY [--semble PROGRAM] [--codegraph PROGRAM] [--embeddings]

Each server works on a clone of its own. Times are medians over the rounds; memory is the highest seen.
"""

import argparse
import json
import os
import random
import statistics
import string
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil
from stdio_client import StdioClient

SUBJECTS = [
    "http request headers",
    "time zones",
    "template variables",
    "file uploads",
    "database connections",
]
SUBJECTS += ["passwords", "cookies", "json documents", "command line arguments", "compressed archives"]
QUERIES = [
    form.format(subject)
    for form in ("parse {}", "where are {} validated", "how errors in {} are reported", "cache of {}", "{}")
    for subject in SUBJECTS
]
# What is appended to a file, by extension. The number is in no query, so only a fresh answer can hold it.
ADDITIONS = {
    ".py": "\n\ndef {name}():\n    return {number}\n",
    ".go": "\nfunc {name}() int {{ return {number} }}\n",
}


class Server:
    """How to start one product and ask it things."""

    name: str

    def __init__(self, program: str, data: Path) -> None:
        self.program, self.data = program, data

    def start(self, root: Path) -> StdioClient:
        raise NotImplementedError

    def search(self, client: StdioClient, root: Path, query: str, with_source: bool = False) -> str:
        raise NotImplementedError

    def first_answer(self, client: StdioClient, root: Path) -> None:
        self.search(client, root, QUERIES[0])

    def disk(self, root: Path) -> Path:
        return self.data


class MemoryMcp(Server):
    name = "memory-mcp"

    def start(self, root: Path) -> StdioClient:
        return StdioClient([self.program, "serve"], {"MEMORY_MCP_HOME": str(self.data)})

    def search(self, client: StdioClient, root: Path, query: str, with_source: bool = False) -> str:
        return client.call("search_code", query=query, repo=str(root), includeText=with_source)

    def first_answer(self, client: StdioClient, root: Path) -> None:
        """A whole answer: a search of every file, and then the graph around what it found."""
        while (reply := json.loads(self.search(client, root, QUERIES[0]))).get("partial"):
            pass
        hit = next(hit for hit in reply["hits"] if "symbol" in hit)
        client.call("get_entity_graph", entity=f"{hit['file']}::{hit['symbol']}", repo=str(root))


class Semble(Server):
    name = "semble"

    def start(self, root: Path) -> StdioClient:
        return StdioClient([self.program], {"SEMBLE_CACHE_LOCATION": str(self.data)})

    def search(self, client: StdioClient, root: Path, query: str, with_source: bool = False) -> str:
        more = {"max_snippet_lines": 500} if with_source else {}
        return client.call("search", query=query, repo=str(root), top_k=10, **more)


class Codegraph(Server):
    name = "codegraph"

    def start(self, root: Path) -> StdioClient:
        self.prepare(root)
        return StdioClient([self.program, "serve", "--mcp", "-p", str(root)], {"CODEGRAPH_NO_DAEMON": "1"})

    def prepare(self, root: Path) -> None:
        if not self.disk(root).exists():
            subprocess.run([self.program, "init", "-y", root], check=True, capture_output=True)

    def search(self, client: StdioClient, root: Path, query: str, with_source: bool = False) -> str:
        self.prepare(root)
        return client.call("codegraph_explore", query=query, projectPath=str(root))

    def disk(self, root: Path) -> Path:
        return root / ".codegraph"


class PeakMemory(threading.Thread):
    """Samples the resident memory of all that this process has started, added up."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.bytes, self.done = 0, threading.Event()
        self.start()

    def run(self) -> None:
        while not self.done.wait(0.2):
            with suppress(psutil.Error):
                total = sum(child.memory_info().rss for child in psutil.Process().children(recursive=True))
                self.bytes = max(self.bytes, total)


def seconds(work: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def git(root: Path, *arguments: str | Path) -> str:
    return subprocess.run(["git", "-C", root, *arguments], check=True, capture_output=True, text=True).stdout


def save_and_find(server: Server, client: StdioClient, root: Path, chance: random.Random) -> float:
    sources = [
        p for p in git(root, "ls-files").splitlines() if Path(p).suffix in ADDITIONS and "test" not in p
    ]
    path = root / chance.choice([p for p in sources if 2000 < (root / p).stat().st_size < 50_000])
    name, number = "".join(chance.choices(string.ascii_lowercase, k=12)), str(chance.randrange(10**8, 10**9))
    began = time.perf_counter()
    with path.open("a") as file:
        file.write(ADDITIONS[path.suffix].format(name=name, number=number))
    while number not in server.search(client, root, name, with_source=True):
        if time.perf_counter() - began > 120:
            return float("inf")
        time.sleep(0.02)
    return time.perf_counter() - began


def median_query(server: Server, client: StdioClient, root: Path) -> float:
    return statistics.median(seconds(server.search, client, root, query) for query in QUERIES)


def measure(server: Server, source: Path, scratch: Path, seed: int, embeddings: bool) -> dict[str, float]:
    root, worktree = scratch / "checkout", scratch / "worktree"
    git(scratch, "clone", "-q", source, root)
    git(root, "worktree", "add", "-q", "-b", "other", worktree)
    os.sync()
    figures, memory, chance = {}, PeakMemory(), random.Random(seed)

    began = time.perf_counter()
    with server.start(root) as client:
        server.first_answer(client, root)
        figures["first answer, nothing indexed (s)"] = time.perf_counter() - began
        time.sleep(2)
        figures["median query, just indexed (ms)"] = 1000 * median_query(server, client, root)
        if embeddings and isinstance(server, MemoryMcp):
            while json.loads(client.call("index_codebase", rootPath=str(root), wait=True))["pending"]:
                pass
            figures["every embedding done (s)"] = time.perf_counter() - began

    began = time.perf_counter()
    with server.start(root) as client:
        server.first_answer(client, root)
        figures["first answer, index on disk (s)"] = time.perf_counter() - began
        time.sleep(2)
        figures["median query (ms)"] = 1000 * median_query(server, client, root)
        saves = [time.sleep(1) or save_and_find(server, client, root, chance) for _ in range(5)]
        figures["save until a search shows it (ms)"] = 1000 * statistics.median(saves)
        files = [path for path in server.disk(root).rglob("*") if path.is_file()]
        figures["disk (MB)"] = sum(path.stat().st_size for path in files) / 1e6
        figures["first answer in a new worktree (s)"] = seconds(server.first_answer, client, worktree)
    memory.done.set()
    return figures | {"peak memory (MB)": memory.bytes / 1e6}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--semble", help="the semble program")
    parser.add_argument("--codegraph", help="the codegraph program")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--embeddings", action="store_true", help="wait for every embedding before restarting"
    )
    options = parser.parse_args()
    os.environ["DO_NOT_TRACK"] = "1"
    ours = str(Path(sys.executable).with_name("memory-mcp"))
    programs = {MemoryMcp: ours, Semble: options.semble, Codegraph: options.codegraph}
    programs = {kind: program for kind, program in programs.items() if program}

    results: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for seed in range(options.rounds):
        for kind, program in programs.items():
            with tempfile.TemporaryDirectory() as folder:
                server = kind(program, Path(folder, "data"))
                figures = measure(
                    server, options.repository.resolve(), Path(folder), seed, options.embeddings
                )
            print(kind.name, figures, file=sys.stderr)
            for measure_name, value in figures.items():
                results[measure_name][kind.name].append(value)

    print("| |", " | ".join(kind.name for kind in programs), "| share of the better peer |")
    for measure_name, by_server in results.items():
        summary = max if "memory" in measure_name else statistics.median
        values = {name: summary(found) for name, found in by_server.items()}
        peers = [value for name, value in values.items() if name != MemoryMcp.name]
        cells = [f"{values[kind.name]:.4g}" if kind.name in values else "" for kind in programs]
        share = f"{values[MemoryMcp.name] / min(peers):.3f}" if peers else ""
        print(f"| {measure_name} |", " | ".join(cells), f"| {share} |")


if __name__ == "__main__":
    main()
