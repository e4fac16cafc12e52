"""Listening on loopback, and serving the page until interrupted."""

import secrets
import socket
import threading
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from memory_mcp.errors import RefusalError
from memory_mcp.settings import Settings

if TYPE_CHECKING:
    import uvicorn

    from memory_mcp.actions.home import Home

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 8766
# A person is waiting, so a first index shows what is ready sooner than it would to an agent.
TIME_LIMIT_SECONDS = 8


def listen(port: int | None) -> socket.socket:
    """Connections queue from here on, so the address can be printed before the slow imports."""
    try:
        listener = socket.create_server((LOOPBACK, DEFAULT_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return listen(0)
        raise RefusalError(f"Port {port} can't be used: {error.strerror}. Pass another `--port`.") from error
    # Connections inherit this. Without it a body waits 40 ms for its header to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(listener: socket.socket, token: str) -> str:
    return f"http://{LOOPBACK}:{listener.getsockname()[1]}/?{urlencode({'token': token})}"


def serve(settings: Settings, listener: socket.socket, token: str, open_browser: bool) -> None:
    import webbrowser

    from memory_mcp.actions.home import Home

    # Other users can read a browser's command line, so it gets a ticket that works once.
    ticket = secrets.token_urlsafe() if open_browser else None
    with Home(settings, TIME_LIMIT_SECONDS) as home, suppress(KeyboardInterrupt):
        home.embeddings.embedder.warm_up()
        server = create_server(home, token, ticket)
        if ticket:
            threading.Thread(target=webbrowser.open, args=[address(listener, ticket)], daemon=True).start()
        server.run([listener])


def create_server(home: "Home", token: str, ticket: str | None = None) -> "uvicorn.Server":
    import uvicorn

    from memory_mcp.ui.app import create_app
    from memory_mcp.ui.guard import Guard

    app = Guard(create_app(home), token, ticket)
    # An access log would hold the token.
    return uvicorn.Server(
        uvicorn.Config(app, access_log=False, log_config=None, lifespan="off", ws="none", proxy_headers=False)
    )
