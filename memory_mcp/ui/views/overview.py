"""Repositories, their branches, and health. What needs git, an index or a service is loaded afterwards."""

from starlette.responses import Response

from memory_mcp.actions.code import index_codebase
from memory_mcp.actions.overview import list_branches, list_marks
from memory_mcp.errors import RefusalError
from memory_mcp.ui.visit import Visit


def overview(visit: Visit) -> Response:
    repositories = [list_branches(visit.home, known["id"]) for known in visit.repositories]
    return visit.render("overview.html", repositories=repositories, marks={})


def branches(visit: Visit) -> Response:
    scopes = list_marks(visit.home, visit.repo)["scopes"]
    marks = {scope["branch"]: scope for scope in scopes}
    return visit.render("parts/branches.html", repository=visit.repository, marks=marks)


def index_health(visit: Visit) -> Response:
    if not visit.checkout:
        raise RefusalError("No checkout is known, so there is no code to index.")
    return visit.render("parts/index.html", index=index_codebase(visit.home, visit.checkout["root"]))


def services(visit: Visit) -> Response:
    return visit.render("parts/services.html", services=visit.home.services.health())


ROUTES = [
    ("GET", "/", overview),
    ("GET", "/parts/branches", branches),
    ("GET", "/parts/index", index_health),
    ("GET", "/parts/services", services),
]
