"""How long notes take to write and to find, over real stdio.

    python benchmarks/note_speed.py CHECKOUT [--notes 10000] [--peer "PATH/memory server"]

The notes are the commit messages of CHECKOUT, so many name its files and symbols and get anchors. The
queries are the subjects of other commits. The peer is mcp-memory-service, given the same notes and queries.
"""

import argparse
import random
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import mean, quantiles

from stdio_client import StdioClient

TIMED = 200
MOST_CHARACTERS = 400


def messages(checkout: Path) -> list[str]:
    log = subprocess.check_output(["git", "-C", str(checkout), "log", "-z", "--format=%B"])
    texts = (" ".join(text.split())[:MOST_CHARACTERS] for text in log.decode(errors="replace").split("\0"))
    distinct = list(dict.fromkeys(text for text in texts if len(text) > 20))
    random.Random(0).shuffle(distinct)
    return distinct


def report(name: str, call: Callable[[str], object], arguments: Iterable[str]) -> None:
    times = []
    for argument in arguments:
        start = time.perf_counter()
        call(argument)
        times.append((time.perf_counter() - start) * 1000)
    steps = quantiles(times, n=20)
    print(f"{name:<28} median {steps[9]:6.1f} ms   95th percentile {steps[18]:6.1f} ms", flush=True)


def measure(
    name: str, write: Callable[[str], object], search: Callable[[str], object], texts: list[str]
) -> None:
    queries, timed, earlier = texts[:TIMED], texts[TIMED : 2 * TIMED], texts[2 * TIMED :]
    for text in earlier:
        write(text)
    report(f"{name}: write", write, timed)
    report(f"{name}: search", search, (query[:80] for query in queries))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--notes", type=int, default=10_000)
    parser.add_argument("--peer", type=shlex.split)
    options = parser.parse_args()
    texts = messages(options.checkout)[: options.notes + TIMED]
    print(f"{len(texts) - TIMED:,} notes of {mean(map(len, texts)):.0f} characters on average")
    place = {"repo": str(options.checkout.resolve()), "branch": "main"}
    with tempfile.TemporaryDirectory() as home:
        with StdioClient([sys.executable, "-m", "memory_mcp", "serve"], {"MEMORY_MCP_HOME": home}) as ours:
            ours.call("index_codebase", rootPath=place["repo"])
            measure(
                "memory-mcp",
                lambda text: ours.call("ingest_note", text=text, **place),
                lambda query: ours.call("search_memory", query=query, **place),
                texts,
            )
        if options.peer:
            with StdioClient(options.peer, {"MCP_MEMORY_SQLITE_PATH": f"{home}/peer.db"}) as peer:
                measure(
                    "peer",
                    # It refuses a note that resembles another, which `call` would raise.
                    lambda text: peer.request("tools/call", name="memory_store", arguments={"content": text}),
                    lambda query: peer.call("memory_search", query=query),
                    texts,
                )


if __name__ == "__main__":
    main()
