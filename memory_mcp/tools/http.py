"""Serving over streamable HTTP. No request depends on an earlier one."""

import socket
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import urlsplit

import anyio
import uvicorn
from mcp.server.auth.middleware.bearer_auth import BearerAuthBackend
from mcp.server.auth.settings import AuthSettings
from mcp.server.lowlevel import Server
from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from starlette.middleware.authentication import AuthenticationMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from memory_mcp.errors import RefusalError
from memory_mcp.settings import Http
from memory_mcp.tools.auth import Verifier

MAX_BODY_BYTES = 1 << 20
SHUTDOWN_SECONDS = 3
_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
_EVERY_ADDRESS = ("0.0.0.0", "::")


def listen(http: Http) -> socket.socket:
    family = socket.AF_INET6 if ":" in http.host else socket.AF_INET
    try:
        listener = socket.create_server((http.host, http.port), family=family)
    except OSError as error:
        raise RefusalError(
            f"Can't listen on {http.host}, port {http.port}: {error.strerror}. "
            "Stop what uses it, or change MCP_HTTP_HOST or MCP_HTTP_PORT."
        ) from error
    # Connections inherit this. Without it every reply waits 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(http: Http, listener: socket.socket) -> str:
    return f"http://{_bracketed(http.host)}:{listener.getsockname()[1]}{http.path}"


async def serve_http(
    app: ASGIApp, listener: socket.socket, alongside: Callable[[], Awaitable[None]] | None = None
) -> None:
    """Serve until a signal comes, or `alongside` ends."""
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    server = uvicorn.Server(config)
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(server.serve, [listener])
        if alongside:
            await alongside()
            server.should_exit = True


def create_app(server: Server[Any], http: Http, token: str) -> ASGIApp:
    verifier = Verifier(token, http.oauth)
    app = server.streamable_http_app(
        streamable_http_path=http.path,
        stateless_http=True,
        json_response=True,
        max_request_body_size=MAX_BODY_BYTES,
        transport_security=_security(http),
        token_verifier=verifier,
        auth=_auth(http),
        custom_starlette_routes=[Route("/health", _health)],
    )
    if not http.oauth:
        # The SDK reads the header only when it has an issuer to name.
        app.add_middleware(AuthenticationMiddleware, backend=BearerAuthBackend(verifier))
    guard = TransportSecurityMiddleware(_security(http))

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        """The SDK checks Host and Origin on its own route only, and after the token."""
        refusal = await guard.validate_request(Request(scope)) if scope["type"] == "http" else None
        await (refusal or app)(scope, receive, send)

    return guarded


async def _health(_request: Request) -> Response:
    return PlainTextResponse("ok")


def _auth(http: Http) -> AuthSettings | None:
    if not http.oauth:
        return None
    return AuthSettings.model_validate(
        {
            "issuer_url": http.oauth.issuer,
            "resource_server_url": http.public_url,
            "required_scopes": list(http.oauth.scopes) or None,
            # The verifier checks the audience, which need not be a URL.
            "validate_token_resource": False,
        }
    )


def _security(http: Http) -> TransportSecuritySettings:
    hosts = [*_LOOPBACK, *http.allowed_hosts]
    origins = list(http.allowed_origins)
    if http.host not in _EVERY_ADDRESS:
        hosts.append(_bracketed(http.host))
    if http.public_url:
        public = urlsplit(http.public_url)
        hosts.append(public.netloc)
        origins.append(f"{public.scheme}://{public.netloc}")
    return TransportSecuritySettings(
        allowed_hosts=[*hosts, *(f"{host}:*" for host in hosts)],
        allowed_origins=[*origins, *(f"http://{host}:*" for host in _LOOPBACK)],
    )


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host
