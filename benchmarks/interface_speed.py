"""Time every tool over stdio and HTTP, and its command, with many notes.

    python benchmarks/interface_speed.py CHECKOUT HISTORY [--notes 10000] [--keep FOLDER]

Each interface has a server of its own, which has answered one search of code and one of notes. A command's
time includes its start.
"""

import json
import os
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import median
from typing import Any

import httpx
from busy_home import ROUNDS, Samples, busy_home
from stdio_client import StdioClient

PROGRAM = [sys.executable, "-m", "memory_mcp"]
COMMAND_ROUNDS = 3

# Given a tool, its arguments, and the same as a command line. Returns the reply.
Interface = Callable[[str, dict[str, Any], list[str]], str]


@contextmanager
def over_stdio() -> Iterator[Interface]:
    with StdioClient([*PROGRAM, "serve"], {}) as client:
        yield lambda tool, arguments, _: client.call(tool, **arguments)


@contextmanager
def over_http() -> Iterator[Interface]:
    token = subprocess.check_output([*PROGRAM, "token"], text=True).strip()
    headers = {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"}
    command, settings = [*PROGRAM, "serve", "--transport", "http"], os.environ | {"MCP_HTTP_PORT": "0"}
    with (
        subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=settings) as server,
        httpx.Client(headers=headers, trust_env=False, timeout=60) as client,
    ):
        url = next(line for line in server.stderr or () if "listening" in line).split()[-1]

        def call(tool: str, arguments: dict[str, Any], _: list[str]) -> str:
            request = {"method": "tools/call", "params": {"name": tool, "arguments": arguments}}
            result = client.post(url, json={"jsonrpc": "2.0", "id": 1, **request}).json()["result"]
            assert not result.get("isError"), result
            return result["content"][0]["text"]

        try:
            yield call
        finally:
            server.terminate()


@contextmanager
def as_commands() -> Iterator[Interface]:
    def call(_: str, arguments: dict[str, Any], words: list[str]) -> str:
        folder = arguments.get("repo") or arguments["rootPath"]
        return subprocess.check_output([*PROGRAM, *words, "--json"], cwd=folder, text=True)

    yield call


def one_round(call: Interface, samples: Samples, number: int) -> dict[str, float]:
    query, note, symbol = (values[number] for values in samples[1:])
    times: dict[str, float] = {}

    def timed(row: str, *words: str, **arguments: Any) -> Any:
        place = {"rootPath" if row == "index_codebase" else "repo": samples.checkout}
        began = time.perf_counter()
        reply = call(row.partition(",")[0], place | arguments, list(words))
        times[row] = (time.perf_counter() - began) * 1000
        return json.loads(reply)

    timed("search_code", "search", query, query=query)
    timed("read_code", "read", symbol, entity=symbol)
    timed("get_entity_graph", "graph", symbol, entity=symbol)
    timed("get_entity_graph, of a note", "graph", note, entity=note)
    timed("get_impact", "impact", symbol, entity=symbol)
    timed("get_impact, of the working tree", "impact")
    timed("index_codebase", "index")
    timed("search_memory", "note", "search", query, query=query)
    timed("search_memory, the newest", "note", "list")
    timed("search_memory, one note", "note", "show", note, id=note)
    timed("get_briefing", "briefing")
    timed("review_notes", "review")
    timed("list_stale_scopes", "scopes")
    timed("read_inbox", "inbox")
    timed("prune_scope, a preview", "prune", "topic-1", branch="topic-1")
    text = f"{query} {uuid.uuid4()}"
    new = timed("ingest_note", "note", "add", text, text=text)["id"]
    timed("update_note", "note", "update", new, f"{text}.", note_id=new, text=f"{text}.")
    timed("promote_to_main", "promote", new, note_id=new)
    timed("forget_note", "note", "forget", new, note_id=new)
    return times


def main() -> None:
    columns = []
    with busy_home(__doc__) as samples:
        for interface, rounds in (over_stdio, ROUNDS), (over_http, ROUNDS), (as_commands, COMMAND_ROUNDS):
            with interface() as call:
                for tool, words in ("search_code", ["search"]), ("search_memory", ["note", "search"]):
                    call(tool, {"repo": samples.checkout, "query": "ready"}, [*words, "ready"])
                columns.append([one_round(call, samples, number) for number in range(rounds)])
    print("| ms: median (slowest) | stdio | HTTP | command |\n|---|---|---|---|")
    for row in columns[0][0]:
        cells = ([times[row] for times in column] for column in columns)
        print(f"| {row} |", " | ".join(f"{median(cell):.0f} ({max(cell):.0f})" for cell in cells), "|")


if __name__ == "__main__":
    main()
