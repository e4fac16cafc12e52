"""How long the review page takes to load, with many notes.

    python benchmarks/page_speed.py CHECKOUT HISTORY [--notes 10000] [--keep FOLDER]

Each page is timed until its HTML has arrived, and then in Chromium until its load event.
"""

import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from itertools import cycle, islice
from statistics import median
from urllib.parse import urlencode

import httpx
from busy_home import ROUNDS, Samples, busy_home
from playwright.sync_api import Page, sync_playwright


def addresses_by_page(samples: Samples) -> dict[str, list[str]]:
    def each(page: str, name: str, values: list[str]) -> list[str]:
        return [f"{page}?{urlencode({name: value})}" for value in values]

    _, queries, ids, symbols = samples
    return {
        "overview": ["/"],
        "notes, newest": ["/notes"],
        "notes, search": each("/notes", "q", queries),
        "one note": each("/note", "id", ids),
        "review": ["/review"],
        "prune preview": ["/prune?scope=topic-1"],
        "trash": ["/trash"],
        "code search": each("/code", "q", queries),
        "source": each("/source", "entity", symbols),
        "graph": each("/graph", "entity", symbols),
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
    command = [sys.executable, "-m", "memory_mcp", "ui", "--port", "0", "--no-browser"]
    with (
        busy_home(__doc__) as samples,
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
    ):
        assert server.stdout
        try:
            measure(server.stdout.readline().strip(), addresses_by_page(samples))
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
