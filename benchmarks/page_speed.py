"""How long the review page takes to load, with many notes.

    python benchmarks/page_speed.py CHECKOUT HISTORY [--notes 10000] [--keep FOLDER]

The notes are about a clone of CHECKOUT, a Python project. Their texts are the commit messages of the
repository HISTORY, and every third is anchored to a symbol. Nine in ten are in main, and the rest on 20
branches. To fill the review queue the branches are then deleted, the notes aged, and a tenth of the files
edited. Each page is timed until its HTML has arrived, and then in Chromium until its load event.
With --keep, the clone and the notes are kept for the next run.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

import httpx
from note_speed import messages
from playwright.sync_api import Page, sync_playwright

from memory_mcp.actions.code import index_codebase
from memory_mcp.actions.graph import open_graph
from memory_mcp.actions.home import Home
from memory_mcp.actions.notes import ingest_note
from memory_mcp.actions.recall import search_memory
from memory_mcp.actions.upkeep import prune_scope
from memory_mcp.settings import load_settings

ROUNDS = 15
BRANCHES = 20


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
    prune_scope(home, branches[0], checkout, confirm=True)
    for path in sorted(Path(checkout).rglob("*.py"))[::10]:
        path.write_bytes(path.read_bytes().replace(b"self", b"this"))
    index_codebase(home, checkout, wait=True)


def prepare(source: Path, folder: Path, texts: list[str]) -> dict[str, list[str]]:
    """Make the clone and the notes if need be, and return the addresses to load for each page."""
    checkout = str(folder / source.name)
    if is_new := not os.path.exists(checkout):
        subprocess.run(["git", "clone", "-q", "--shared", source, checkout], check=True)
    with Home(load_settings(), time_limit=None) as home:
        snapshot = open_graph(home, checkout, None)[1].snapshot
        symbols = [f"{path}::{symbol.name}" for path in snapshot.paths for symbol in snapshot.symbols(path)]
        if is_new:
            fill(home, checkout, texts[ROUNDS:], symbols)
        ids = [note["id"] for note in search_memory(home, checkout, limit=ROUNDS, hops=0)["notes"]]
    sample = random.Random(1).sample(symbols, ROUNDS)

    def each(page: str, name: str, values: list[str]) -> list[str]:
        return [f"{page}?{urlencode({name: value})}" for value in values]

    queries = [text[:80] for text in texts[:ROUNDS]]
    return {
        "overview": ["/"],
        "notes, newest": ["/notes"],
        "notes, search": each("/notes", "q", queries),
        "one note": each("/note", "id", ids),
        "review": ["/review"],
        "prune preview": ["/prune?scope=topic-1"],
        "trash": ["/trash"],
        "code search": each("/code", "q", queries),
        "source": each("/source", "entity", sample),
        "graph": each("/graph", "entity", sample),
    }


def fetched(client: httpx.Client, address: str) -> float:
    start = time.perf_counter()
    client.get(address).raise_for_status()
    return (time.perf_counter() - start) * 1000


def loaded(page: Page, address: str) -> float:
    page.goto(address)
    page.wait_for_function("() => !document.querySelector('[data-part]')")
    return page.evaluate("performance.getEntriesByType('navigation')[0].loadEventEnd")


def report(load: Callable[[str], float], pages: dict[str, list[str]]) -> None:
    for name, addresses in pages.items():
        first, *later = map(load, islice(cycle(addresses), ROUNDS))
        print(
            f"  {name:<14} first {first:5.0f} ms, median {median(later):4.0f} ms, worst {max(later):4.0f} ms"
        )


def measure(address: str, pages: dict[str, list[str]]) -> None:
    site = address.partition("/?")[0]
    with httpx.Client(base_url=site, follow_redirects=True, trust_env=False, timeout=60) as client:
        # Signing in waits for the server to start.
        client.get(address, follow_redirects=False)
        print("Until the HTML has arrived")
        report(lambda path: fetched(client, path), pages)
    with sync_playwright() as playwright:
        only_loopback = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=only_loopback)
        page = browser.new_page(base_url=site)
        page.goto(address)
        print("In Chromium, until the load event")
        report(lambda path: loaded(page, path), pages)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("history", type=Path)
    parser.add_argument("--notes", type=int, default=10_000)
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    texts = messages(options.history)[: options.notes + ROUNDS]
    print(f"{len(texts) - ROUNDS:,} notes")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(options.keep or scratch).resolve()
        os.environ["MEMORY_MCP_HOME"] = str(folder / "home")
        pages = prepare(options.checkout.resolve(), folder, texts)
        command = [sys.executable, "-m", "memory_mcp", "ui", "--port", "0", "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            assert server.stdout
            try:
                measure(server.stdout.readline().strip(), pages)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
