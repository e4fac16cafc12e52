"""Time indexing and queries on the services beside the embedded default, over stdio, on one git repository.

    source .ci/setup/services.sh
    uv run benchmarks/stack_speed.py REPOSITORY [--stacks embedded ollama+neo4j ...] [--patience SECONDS]

Each stack gets a new clone, a new home and new servers, which are those of the tests. So Ollama runs the
embedded default's model, and `qdrant` is a stand-in, whose times say nothing about a Qdrant server.
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from speed import ADDITIONS, QUERIES, git, seconds
from stdio_client import StdioClient

from tests.services import servers

SERVICES = {
    "ollama": (servers.OllamaServer, "MEMORY_MCP_OLLAMA_URL"),
    "neo4j": (servers.Neo4jServer, "MEMORY_MCP_GRAPH_URL"),
    "qdrant": (servers.QdrantStandIn, "MEMORY_MCP_QDRANT_URL"),
}
EDITS = 3


def is_fallback(reply: dict[str, Any]) -> bool:
    return any("is behind" in warning or "Keywords only" in warning for warning in reply.get("warnings", ()))


class Caller:
    """Calls tools on one repository, and counts the timed replies that had to do without a service."""

    def __init__(self, client: StdioClient, root: Path) -> None:
        self.client, self.root, self.fallbacks = client, root, 0

    def call(self, tool: str, **arguments: Any) -> dict[str, Any]:
        place = "rootPath" if tool == "index_codebase" else "repo"
        return json.loads(self.client.call(tool, **{place: str(self.root)}, **arguments))

    def median_ms(self, tool: str, calls: list[dict[str, Any]]) -> float:
        def call(arguments: dict[str, Any]) -> None:
            self.fallbacks += is_fallback(self.call(tool, **arguments))

        return 1000 * statistics.median(seconds(call, arguments) for arguments in calls)

    def await_graph(self, entity: str) -> None:
        while is_fallback(self.call("get_entity_graph", entity=entity)):
            time.sleep(0.1)

    def await_embeddings(self, deadline: float) -> int:
        while (pending := self.call("index_codebase")["pending"]) and time.perf_counter() < deadline:
            time.sleep(0.5)
        return pending


@contextmanager
def started(stack: str, scratch: Path) -> Iterator[dict[str, str]]:
    """Yield the settings that switch the stack's services on."""
    settings = {"MEMORY_MCP_HOME": str(scratch / "home"), "MEMORY_MCP_EMBEDDING_MODEL": servers.MODEL}
    settings |= {variable: "" for _, variable in SERVICES.values()}
    with ExitStack() as running:
        for name in [] if stack == "embedded" else stack.split("+"):
            kind, variable = SERVICES[name]
            server = kind(tempfile.mkdtemp(dir=scratch))
            running.callback(server.kill)
            server.start()
            if name == "ollama":
                server.import_model()
            settings[variable] = server.url
        yield settings


def symbols(reply: dict[str, Any]) -> list[str]:
    hits = [hit for hit in reply["hits"] if "symbol" in hit and Path(hit["file"]).suffix in ADDITIONS]
    return [f"{hit['file']}::{hit['symbol']}" for hit in hits]


def time_indexing(caller: Caller, patience: float) -> dict[str, float]:
    began = time.perf_counter()
    while (reply := caller.call("search_code", query=QUERIES[0], limit=50)).get("partial"):
        pass
    figures = {"first search, nothing indexed (s)": time.perf_counter() - began}
    at_first, counted = caller.call("index_codebase")["pending"], time.perf_counter()
    caller.await_graph(symbols(reply)[0])
    figures["first walk from the stack (s)"] = time.perf_counter() - began
    pending = caller.await_embeddings(began + patience)
    if not pending:
        figures["every embedding done (s)"] = time.perf_counter() - began
    figures["embeddings a second"] = (at_first - pending) / (time.perf_counter() - counted)
    return figures | {"embeddings still to do": pending}


def time_queries(caller: Caller) -> dict[str, float]:
    # These only pick symbols. They differ from the timed queries, so that no answer can come from a cache.
    replies = [caller.call("search_code", query=f"{query} function", limit=50) for query in QUERIES]
    entities = [found[number % len(found)] for number, found in enumerate(map(symbols, replies)) if found]
    notes = [
        {"text": f"Read {entity} before changing {query}.", "anchors": [entity]}
        for entity, query in zip(entities, QUERIES, strict=False)
    ]
    queries = [{"query": query} for query in QUERIES]
    calls = {
        "search_code": queries,
        "get_entity_graph": [{"entity": entity, "hops": 2} for entity in entities],
        "ingest_note": notes,
        "search_memory": queries,
    }
    figures = {f"`{tool}` (ms)": caller.median_ms(tool, arguments) for tool, arguments in calls.items()}
    figures["of those replies, without a service"] = caller.fallbacks
    return figures | time_edits(caller, entities[0].partition("::")[0])


def time_edits(caller: Caller, file: str) -> dict[str, float]:
    shown, sent = [], []
    for number in range(EDITS):
        began, name = time.perf_counter(), f"added{number}"
        with (caller.root / file).open("a") as source:
            source.write(ADDITIONS[Path(file).suffix].format(name=name, number=number))
        caller.call("get_entity_graph", entity=f"{file}::{name}")
        shown.append(time.perf_counter() - began)
        caller.await_graph(file)
        sent.append(time.perf_counter() - began)
    return {
        "save until a walk shows it (ms)": 1000 * statistics.median(shown),
        "save until a walk is from the stack again (ms)": 1000 * statistics.median(sent),
    }


def measure(stack: str, source: Path, patience: float) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder, started(stack, Path(folder)) as settings:
        root = Path(folder, "checkout")
        git(Path(folder), "clone", "-q", source, root)
        git(root, "checkout", "-q", "-b", "timed")
        with StdioClient([sys.executable, "-m", "memory_mcp", "serve"], settings) as client:
            caller = Caller(client, root)
            return time_indexing(caller, patience) | time_queries(caller)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, help="one in Python or Go")
    parser.add_argument("--stacks", nargs="+", default=["embedded", "ollama+neo4j"])
    parser.add_argument("--patience", type=float, default=float("inf"), help="the wait for embeddings")
    options = parser.parse_args()
    if not servers.INSTALLED:
        parser.error("run `source .ci/setup/services.sh` first")

    results = {}
    for stack in options.stacks:
        results[stack] = measure(stack, options.repository.resolve(), options.patience)
        print(stack, results[stack], file=sys.stderr)
    print("| |", " | ".join(results), "|")
    for row in dict.fromkeys(row for figures in results.values() for row in figures):
        cells = [f"{figures[row]:,.1f}" if row in figures else "" for figures in results.values()]
        print(f"| {row} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
