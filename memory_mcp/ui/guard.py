"""Who may use the page, and what a browser may do with it. Every request passes through here."""

import re
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memory_mcp.access_token import token_matches

# Any port, so that the page also works through a forwarded one.
_LOOPBACK_HOST = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::([0-9]{1,5}))?")

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # With `no-referrer` a browser would send our own forms with `Origin: null`.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp, token: str, ticket: str | None = None) -> None:
        self._app, self._token, self._ticket = app, token, ticket
        # Browsers send a cookie to every port of a host, so it must not be the token, nor outlive us.
        self._session = secrets.token_urlsafe()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers["Cache-Control"] = "no-cache" if "etag" in headers else "no-store"
            await send(message)

        await (self._intercept(Request(scope)) or self._app)(scope, receive, send_guarded)

    def _intercept(self, request: Request) -> Response | None:
        host = _LOOPBACK_HOST.fullmatch(request.headers.get("host", ""))
        if not host:
            return PlainTextResponse("This page answers only to 127.0.0.1 and localhost.", 421)
        # SameSite lets through a page on another port of this host. Its Origin gives it away.
        origin = request.headers.get("origin")
        if origin != f"http://{host[0]}" and (origin or request.method not in ("GET", "HEAD")):
            return PlainTextResponse("This request did not come from the review page.", 403)
        cookie = f"memory-mcp-{host[1] or 80}"
        signed_in = token_matches(request.cookies.get(cookie, ""), self._session)
        offered = request.query_params.get("token")
        if offered is not None and (self._accepts(offered) or signed_in):
            response = RedirectResponse("/", 303)
            response.set_cookie(cookie, self._session, httponly=True, samesite="strict")
            return response
        if not signed_in:
            return PlainTextResponse("Open the address that `memory-mcp ui` printed, with its token.", 401)
        return None

    def _accepts(self, offered: str) -> bool:
        if self._ticket and token_matches(offered, self._ticket):
            self._ticket = None
            return True
        return token_matches(offered, self._token)
