"""Searching and reading code, and the graph around it."""

from starlette.responses import JSONResponse, Response

from memory_mcp.actions.code import search_code
from memory_mcp.actions.graph import MAX_NODES, get_entity_graph
from memory_mcp.actions.read import read_code
from memory_mcp.actions.replies import Reply
from memory_mcp.codebase.graph.entities import AmbiguousError
from memory_mcp.codebase.graph.model import Direction, symbol_id
from memory_mcp.errors import RefusalError
from memory_mcp.ui.visit import Visit

# How many neighbours a node shows at first, and how many each click adds.
NEIGHBOURS = 10
MAX_CANDIDATES = 100

_DIRECTIONS: dict[str, Direction] = {"in": "in", "out": "out"}


def search(visit: Visit) -> Response:
    found = None
    if visit.checkout and visit["q"].strip():
        path = visit["path"].strip() or None
        found = search_code(visit.home, visit["q"], **visit.where, include_text=True, path=path)
    return visit.render("code.html", found=found)


def source(visit: Visit) -> Response:
    if not visit.checkout:
        return visit.render("code.html")
    code = read_code(visit.home, entity=visit["entity"], **visit.where, start=visit.number("start"))
    entity = symbol_id(code["file"], code["symbol"]) if "symbol" in code else code["file"]
    return visit.render("source.html", code=code, entity=entity)


def graph(visit: Visit) -> Response:
    try:
        sides = [_around(visit, side) for side in _DIRECTIONS.values()] if visit["entity"].strip() else None
    except AmbiguousError as error:
        return visit.render("graph.html", candidates=error.candidates[:MAX_CANDIDATES])
    except RefusalError as error:
        return visit.render("graph.html", 400, reason=str(error))
    return visit.render("graph.html", sides=sides, step=NEIGHBOURS, most=MAX_NODES)


def neighbours(visit: Visit) -> Response:
    try:
        return JSONResponse(_around(visit, _DIRECTIONS.get(visit["direction"], "both")))
    except RefusalError as error:
        return JSONResponse({"error": str(error)}, 400)


def _around(visit: Visit, direction: Direction) -> Reply:
    return get_entity_graph(
        visit.home,
        visit["entity"].strip(),
        **visit.where,
        direction=direction,
        edges=[visit["edge"]] if visit["edge"] else None,
        limit=visit.number("limit") or NEIGHBOURS,
    )


ROUTES = [
    ("GET", "/code", search),
    ("GET", "/source", source),
    ("GET", "/graph", graph),
    ("GET", "/graph/neighbours", neighbours),
]
