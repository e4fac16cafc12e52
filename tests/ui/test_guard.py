"""Who may use the review page."""

import signal
import subprocess
import sys

import httpx
import pytest

from memory_mcp.ui.server import listen
from tests.support import command
from tests.ui.conftest import TICKET, TOKEN


def test_nothing_is_served_without_the_token(stranger):
    for address in ("/", "/notes", "/static/page.css", "/graph/neighbours", "/?token=wrong", "/?token=é"):
        assert stranger.get(address).status_code == 401


def test_the_token_is_traded_for_a_cookie_that_is_not_the_token(stranger):
    response = stranger.get("/", params={"token": TOKEN})

    cookie = response.headers["set-cookie"]
    assert response.headers["location"] == "/"
    assert "HttpOnly" in cookie and "SameSite=strict" in cookie and TOKEN not in cookie
    assert stranger.get("/").status_code == 200


def test_the_ticket_given_to_the_browser_works_once(stranger):
    assert stranger.get("/", params={"token": TICKET}).status_code == 303
    stranger.cookies.clear()
    assert stranger.get("/", params={"token": TICKET}).status_code == 401


def test_another_host_name_is_refused(client):
    for host in ("example.test", "127.0.0.1.example.test", "localhost@example.test"):
        assert client.get("/", headers={"Host": host}).status_code == 421


def test_a_write_from_anywhere_else_is_refused(agent, shop, site, client):
    address = f"/note/forget?id={agent.ingest_note(repo=shop.path, text='Keep me')['id']}"
    for origin in ("http://example.test", "http://127.0.0.1:1", "null"):
        assert client.post(address, headers={"Origin": origin}).status_code == 403
    del client.headers["Origin"]
    assert client.post(address).status_code == 403
    assert client.get(address).status_code == 405
    assert agent.search_memory(repo=shop.path)["notes"]

    client.post(address, headers={"Origin": site})
    assert not agent.search_memory(repo=shop.path)["notes"]


def test_every_response_has_a_strict_policy(client):
    for address in ("/", "/nowhere", "/static/page.js"):
        policy = client.get(address).headers["content-security-policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy


def test_a_change_never_leads_off_the_page(agent, shop, client):
    note = agent.ingest_note(repo=shop.path, text="Keep me")["id"]
    for back in ("//example.test", "http://example.test/", "/\\example", ""):
        response = client.post(f"/note/confirm?id={note}", data={"back": back}, follow_redirects=False)
        assert response.headers["location"].startswith("/notes?")


def test_an_address_cannot_name_a_folder(agent, shop, make_repo, client):
    agent.index_codebase(rootPath=shop.path)
    other = make_repo({"secret.py": "def unlisted(): pass\n"}, name="other")

    assert client.get("/code", params={"q": "unlisted", "repo": other.path}).status_code == 400
    assert "secret.py" not in client.get("/code", params={"q": "unlisted", "checkout": other.path}).text
    assert len(agent.home.repositories.known()) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl+C is sent as a POSIX signal.")
def test_the_command_prints_its_address_first_and_ends_on_ctrl_c():
    arguments = [sys.executable, "-m", "memory_mcp", "ui", "--port", "0", "--no-browser"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().strip()
            page = httpx.get(address, follow_redirects=True, trust_env=False, timeout=60)
        finally:
            process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=60)[1]

    assert address.startswith("http://127.0.0.1:") and address.endswith(command("token").stdout.strip())
    assert "Nothing is remembered yet" in page.text
    assert process.returncode == 0 and "Traceback" not in errors


def test_a_port_in_use_is_refused():
    with listen(0) as taken:
        result = command("ui", "--no-browser", "--port", taken.getsockname()[1])

    assert result.exit_code == 1 and "Pass another `--port`" in result.stderr
