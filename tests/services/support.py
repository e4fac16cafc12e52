"""Servers that tests start on loopback, and clients of them."""

import os
import re
import socket
import subprocess
import threading
import time
from collections import namedtuple
from contextlib import asynccontextmanager, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from json import dumps, loads

import anyio
import httpx2
import mcp
from anyio.from_thread import start_blocking_portal
from mcp.client.streamable_http import streamable_http_client

from tests.support import SERVER_COMMAND, Agent, connect

TOKEN = "a-token-for-tests-only"

Request = namedtuple("Request", "method path headers body")


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving():
    """Start a server in this process, on the services that the environment names."""
    with start_blocking_portal() as portal, connect(portal) as agent:
        agent.home.services.start(report=print)
        yield agent


def served(call):
    """Repeat a call until no service is behind, and return its reply."""
    return until(lambda: (reply := call()) and not is_behind(reply) and reply)


def is_behind(reply, service=""):
    return any(service in warning and "is behind" in warning for warning in reply.get("warnings", ()))


@contextmanager
def http_server(**environment):
    """Start the real server on a free port and yield its address."""
    settings = {"MCP_TRANSPORT": "http", "MCP_HTTP_PORT": "0", "MEMORY_MCP_TOKEN": TOKEN, **environment}
    with subprocess.Popen(
        SERVER_COMMAND, env={**os.environ, **settings}, stderr=subprocess.PIPE, encoding="utf-8"
    ) as process:
        echo = threading.Thread(target=lambda: list(map(print, process.stderr)), daemon=True)
        try:
            found = next(filter(None, (re.search(r"listening on (\S+)", line) for line in process.stderr)))
            echo.start()
            yield found[1]
        finally:
            process.terminate()
            # Leaving the block closes the pipe that it reads.
            until(lambda: not echo.is_alive())


@asynccontextmanager
async def http_client(url, token=TOKEN, **options):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=60) as http,
        mcp.Client(streamable_http_client(url, http_client=http), **options) as client,
    ):
        yield client


@contextmanager
def http_agent(url, token=TOKEN):
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(http_client(url, token)) as client,
    ):
        yield Agent(portal, client)


async def twenty_clients(url, make_repo):
    """Each saves a note on a branch of its own, reads the code, and must find that note alone."""
    repo = make_repo({"pay.py": "def refund_order(order):\n    return order\n"})

    async def work(number):
        async with http_client(url) as client:
            for tool, arguments in (
                ("ingest_note", {"text": f"Client {number} saw a refund.", "branch": f"b{number}"}),
                ("search_code", {"query": "refund_order"}),
                ("get_entity_graph", {"entity": "refund_order"}),
                ("search_memory", {"query": "refund", "branch": f"b{number}"}),
            ):
                result = await client.call_tool(tool, {"repo": repo.path, **arguments})
                assert not result.is_error, result.content[0].text
            (note,) = loads(result.content[0].text)["notes"]
            assert note["text"].startswith(f"Client {number} ")

    async with anyio.create_task_group() as tasks:
        for number in range(20):
            tasks.start_soon(work, number)


@contextmanager
def json_server(answer, port=0):
    """Serve `answer(request) -> (status, body)` and yield the address."""

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            sent = self.rfile.read(int(self.headers.get("content-length", 0)))
            status, body = answer(Request(self.command, self.path, self.headers, loads(sent or "null")))
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(dumps(body).encode())

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = respond  # noqa: N815

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
