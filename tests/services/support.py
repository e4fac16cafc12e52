"""Servers that tests start on loopback, and clients of them."""

import os
import re
import socket
import subprocess
import threading
import time
from contextlib import asynccontextmanager, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from json import dumps, loads

import httpx2
import mcp
from anyio.from_thread import start_blocking_portal
from mcp.client.streamable_http import streamable_http_client

from tests.support import SERVER_COMMAND, Agent

TOKEN = "a-token-for-tests-only"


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
def http_server(**environment):
    """Start the real server on a free port and yield its address."""
    settings = {"MCP_TRANSPORT": "http", "MCP_HTTP_PORT": "0", "MEMORY_MCP_TOKEN": TOKEN, **environment}
    with subprocess.Popen(
        SERVER_COMMAND, env={**os.environ, **settings}, stderr=subprocess.PIPE, encoding="utf-8"
    ) as process:
        try:
            found = next(filter(None, (re.search(r"listening on (\S+)", line) for line in process.stderr)))
            threading.Thread(target=lambda: list(map(print, process.stderr)), daemon=True).start()
            yield found[1]
        finally:
            process.terminate()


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


@contextmanager
def json_server(answer):
    """Serve `answer(path, body) -> (status, body)` and yield the address."""

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            sent = self.rfile.read(int(self.headers.get("content-length", 0)))
            status, body = answer(self.path, loads(sent) if sent else None)
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(dumps(body).encode())

        do_GET = do_POST = respond  # noqa: N815

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
