"""How long notes take to write and to read, over real stdio.

    python benchmarks/note_speed.py CHECKOUT [--notes 10000] [--home FOLDER] [--peer "PATH/memory server"]

The notes are the commit messages of CHECKOUT, so many name its files and symbols and get anchors. The
queries are the subjects of other commits. A `--home` that has the notes from an earlier run is not filled
again. The peer is mcp-memory-service, given the same queries and the first `--peer-notes` of the notes.
"""

import argparse
import json
import random
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from itertools import cycle, islice
from pathlib import Path
from statistics import mean, quantiles
from typing import Any

from stdio_client import StdioClient

TIMED = 200
MOST_CHARACTERS = 400


def messages(checkout: Path) -> list[str]:
    log = subprocess.check_output(["git", "-C", str(checkout), "log", "-z", "--format=%B"])
    texts = (" ".join(text.split())[:MOST_CHARACTERS] for text in log.decode(errors="replace").split("\0"))
    distinct = list(dict.fromkeys(text for text in texts if len(text) > 20))
    random.Random(0).shuffle(distinct)
    return distinct


def enough(texts: list[str], count: int) -> list[str]:
    """Past the real ones, a note is the first half of one message and the second half of another."""
    found, draw = dict.fromkeys(texts[:count]), random.Random(0)
    while len(found) < count:
        one, other = (text.split() for text in draw.sample(texts, 2))
        found[" ".join(one[: len(one) // 2 + 1] + other[len(other) // 2 :])] = None
    return list(found)


def report(name: str, call: Callable[[str], Any], arguments: Iterable[str]) -> list[Any]:
    times, replies = [], []
    for argument in arguments:
        start = time.perf_counter()
        replies.append(call(argument))
        times.append((time.perf_counter() - start) * 1000)
    steps = quantiles(times, n=20, method="inclusive")
    print(
        f"{name:<24} median {steps[9]:6.1f} ms   95th {steps[18]:6.1f} ms   first {times[0]:6.0f} ms",
        flush=True,
    )
    return replies


def measure_ours(
    server: StdioClient, checkout: Path, held: list[str], timed: list[str], queries: list[str]
) -> None:
    def call(tool: str, **arguments: Any) -> Any:
        return json.loads(server.call(tool, repo=str(checkout), branch=branch, **arguments))

    branch = json.loads(server.call("index_codebase", rootPath=str(checkout)))["branch"]
    if not call("search_memory", limit=1)["notes"]:
        for text in held:
            call("ingest_note", text=text)
    report("search", lambda query: call("search_memory", query=query), queries)
    written = report("write", lambda text: call("ingest_note", text=text), timed)
    ids = [note["id"] for note in written]
    anchors = [anchor for note in written for anchor in note.get("anchors", ())]
    print(f"{sum('anchors' in note for note in written)} of the {len(written)} timed notes got anchors")
    files, few = [anchor.partition("::")[0] for anchor in anchors], queries[:20]
    report("list the newest", lambda _: call("search_memory"), few)
    report("one note by id", lambda id_: call("search_memory", id=id_), ids[:50])
    report("notes on a file", lambda file: call("search_memory", path=file), islice(cycle(files), 50))
    report("graph of a note", lambda id_: call("get_entity_graph", entity=id_), ids[:50])
    report("search_code with notes", lambda query: call("search_code", query=query), queries[:50])
    report("get_briefing", lambda _: call("get_briefing"), few)
    report("review_notes", lambda _: call("review_notes"), few)
    report(
        "forget",
        lambda id_: call("forget_note", note_id=id_),
        [n["id"] for n in written if "existing" not in n],
    )


def measure_peer(peer: StdioClient, held: list[str], timed: list[str], queries: list[str]) -> None:
    def write(text: str) -> None:
        # It refuses a note that resembles another, which `call` would raise.
        peer.request("tools/call", name="memory_store", arguments={"content": text})

    for text in held:
        write(text)
    # Failures are quick, so make sure that it stores and finds by meaning.
    peer.call("memory_store", content="The cat sleeps on the sofa.")
    assert "sofa" in peer.call("memory_search", query="kitten napping")
    report("peer: search", lambda query: peer.call("memory_search", query=query), queries)
    report("peer: write", write, timed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--notes", type=int, default=10_000, help="0 times only the peer")
    parser.add_argument("--home", type=Path)
    parser.add_argument("--peer", type=shlex.split)
    parser.add_argument("--peer-notes", type=int, default=500)
    options = parser.parse_args()
    texts = messages(options.checkout)
    queries, timed, rest = [text[:80] for text in texts[:TIMED]], texts[TIMED : 2 * TIMED], texts[2 * TIMED :]
    with tempfile.TemporaryDirectory() as scratch:
        if held := enough(rest, options.notes):
            print(f"{len(held):,} notes of {mean(map(len, held)):.0f} characters on average")
            home = {"MEMORY_MCP_HOME": str(options.home or scratch)}
            with StdioClient([sys.executable, "-m", "memory_mcp", "serve"], home) as server:
                measure_ours(server, options.checkout.resolve(), held, timed, queries)
        if options.peer:
            with StdioClient(options.peer, {"MCP_MEMORY_SQLITE_PATH": f"{scratch}/peer.db"}) as peer:
                measure_peer(peer, rest[: options.peer_notes], timed, queries)


if __name__ == "__main__":
    main()
