"""The review page on a loopback port, a signed-in client, and a real browser."""

import os
import shutil
import threading

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from memory_mcp.ui.server import create_server, listen

TOKEN = "a-token-for-the-tests-of-the-page"
TICKET = "a-ticket-that-works-once"

TAX = "def rate(country):\n    return 0.2\n\n\ndef due(amount):\n    return amount * rate('uk')\n"
CART = "from tax import due\n\n\ndef total(amount):\n    return amount + due(amount)\n"


@pytest.fixture
def shop(make_repo):
    """A repository with `fix` checked out."""
    repo = make_repo({"tax.py": TAX, "cart.py": CART})
    repo.git("checkout", "-b", "fix")
    return repo


@pytest.fixture
def site(agent):
    """The address of the page, which shares its home with `agent`."""
    server = create_server(agent.home, TOKEN, TICKET)
    with listen(0) as listener:
        port = listener.getsockname()[1]
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        yield f"http://127.0.0.1:{port}"
        server.should_exit = True
        thread.join()


@pytest.fixture
def stranger(site):
    with httpx.Client(base_url=site, trust_env=False, verify=False, timeout=60) as client:
        yield client


@pytest.fixture
def client(site, stranger):
    stranger.get("/", params={"token": TOKEN})
    stranger.headers["Origin"] = site
    stranger.follow_redirects = True
    return stranger


# Playwright holds this thread's event loop, so it must end before other modules' tests begin.
@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        (pytest.fail if os.environ.get("MEMORY_MCP_TEST_ALL") else pytest.skip)("Chromium is not on PATH.")
    only_loopback = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=only_loopback)


@pytest.fixture
def page(browser, site):
    """A signed-in tab. A script's error, a breach of the policy or a request elsewhere fails the test."""
    faults = []
    with browser.new_context(base_url=site) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: "Failed to load resource" in line.text or faults.append(line.text))
        page.on("request", lambda request: request.url.startswith(site) or faults.append(request.url))
        page.on("response", lambda response: response.status < 500 or faults.append(response.url))
        page.goto(f"/?token={TOKEN}")
        yield page
    assert not faults
