"""From a request to its view, and from a refusal to a page that explains it."""

import mimetypes
from collections.abc import Callable
from pathlib import Path
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from memory_mcp.actions.failures import explained
from memory_mcp.actions.home import Home
from memory_mcp.errors import RefusalError
from memory_mcp.ui.views import code, notes, overview, review
from memory_mcp.ui.visit import Notices, Visit

# The longest note, at up to twelve bytes for an encoded character.
MAX_FORM_BYTES = 2_500_000


def create_app(home: Home) -> Starlette:
    notices: Notices = {}
    # The Windows registry may call these plain text, which a browser then refuses.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")

    def route(method: str, path: str, view: Callable[[Visit], Response]) -> Route:
        async def endpoint(request: Request) -> Response:
            form = await _form(request) if method == "POST" else {}
            visit = Visit(home, notices, path, dict(request.query_params), form)
            return await run_in_threadpool(_answer, view, visit)

        return Route(path, endpoint, methods=[method])

    def not_found(request: Request, _error: Exception) -> Response:
        return Visit(home, notices, "", {}, {}).refuse("There is no such page.", 404)

    routes = [route(*entry) for part in (overview, notes, review, code) for entry in part.ROUTES]
    static = Mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    return Starlette(routes=[*routes, static], exception_handlers={404: not_found})


def _answer(view: Callable[[Visit], Response], visit: Visit) -> Response:
    try:
        with explained():
            return view(visit) if visit.repositories else visit.render("welcome.html")
    except RefusalError as error:
        return visit.refuse(str(error))


async def _form(request: Request) -> dict[str, str]:
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > MAX_FORM_BYTES:
            raise HTTPException(
                413, f"The form is over {MAX_FORM_BYTES:,} bytes. Go back and shorten the text."
            )
    fields = parse_qsl(body.decode(errors="replace"), keep_blank_values=True)
    # A browser sends every line end as CRLF.
    return {name: value.replace("\r\n", "\n") for name, value in fields}
