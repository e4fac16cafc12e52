"""One request: the repository and branch that it is about, and the ways to answer it."""

import secrets
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypedDict
from urllib.parse import urlencode

from starlette.responses import HTMLResponse, RedirectResponse, Response

from memory_mcp.actions.failures import explained
from memory_mcp.actions.home import Home
from memory_mcp.actions.overview import list_branches
from memory_mcp.actions.recall import read_note
from memory_mcp.actions.replies import Reply
from memory_mcp.actions.repositories import list_repositories
from memory_mcp.errors import RefusalError
from memory_mcp.notes.visibility import WAITING
from memory_mcp.ui.templating import TEMPLATES


class Notice(NamedTuple):
    """What a change did. It is shown once, on the page that follows."""

    text: str
    warnings: list[str]
    # Where to post to take it back.
    undo: str | None


Notices = dict[str, Notice]


class Where(TypedDict):
    repo: str
    branch: str | None


@dataclass
class Visit:
    home: Home
    notices: Notices
    path: str
    query: dict[str, str]
    form: dict[str, str]

    def __getitem__(self, name: str) -> str:
        return self.query.get(name, "")

    def number(self, name: str) -> int | None:
        return int(self[name][:9]) if self[name].isdecimal() else None

    @cached_property
    def repositories(self) -> list[Reply]:
        return list(list_repositories(self.home)["repositories"])

    @cached_property
    def repository(self) -> Reply:
        """Only a known id counts, so that no address can have a folder registered or read."""
        for known in self.repositories:
            if self["repo"] in ("", known["id"]):
                return list_branches(self.home, known["id"])
        raise RefusalError("No such repository is known. Choose one in the overview.")

    @cached_property
    def has_scope(self) -> bool:
        """A refusal must be shown even if it is about the repository, or the database can't be read."""
        try:
            with explained():
                return bool(self.repository)
        except RefusalError:
            return False

    @property
    def repo(self) -> str:
        return str(self.repository["id"])

    @cached_property
    def branch(self) -> str:
        """By default the branch that is checked out, which is what an agent there sees."""
        checked_out = (checkout["branch"] for checkout in self.repository["checkouts"])
        return self["branch"] or next(filter(None, checked_out), "") or self.repository["branch"]

    @cached_property
    def checkout(self) -> Reply | None:
        """The working tree that is shown, and that notes are judged against. A detached one sees main."""
        main = self.repository["branch"]
        holders = [tree for tree in self.repository["checkouts"] if (tree["branch"] or main) == self.branch]
        holders.sort(key=lambda tree: (tree["root"] != self["checkout"], not tree["branch"]))
        return next(iter(holders), None)

    @property
    def where(self) -> Where:
        """The scope, as actions take it."""
        if self.checkout:
            return Where(repo=self.checkout["root"], branch=None)
        return Where(repo=self.repo, branch=self.branch)

    def note(self, parameter: str = "id") -> Reply:
        return dict(read_note(self.home, self[parameter], self.where["repo"])["notes"][0])

    def scope_of(self, note: Reply) -> Where:
        """The page says on each note whose it is, so a click on one of main's names main on purpose."""
        if note["branch"] == WAITING:
            return self.where
        return Where(repo=self.where["repo"], branch=note["branch"])

    def url(self, page: str, /, **changes: Any) -> str:
        """Return a page's address in this scope."""
        if not self.has_scope:
            return page
        query = {"repo": self.repo, "branch": self.branch, "checkout": self["checkout"]} | changes
        return f"{page}?{urlencode({name: value for name, value in query.items() if value})}"

    def again(self, **changes: Any) -> str:
        """Return this page's address with other parameters, from its first result on."""
        return self.url(self.path, **self.query | {"cursor": None, "done": None} | changes)

    def render(self, template: str, status: int = 200, **values: Any) -> Response:
        notice = self.notices.pop(self["done"], None)
        return HTMLResponse(
            TEMPLATES.get_template(template).render(values, visit=self, notice=notice), status
        )

    def refuse(self, reason: str, status: int = 400) -> Response:
        return self.render("refusal.html", status, reason=reason)

    def done(self, text: str, reply: Reply, undo: str | None = None, then: str | None = None) -> Response:
        """Go on from a change, by default to the page that it was made on."""
        key = secrets.token_hex(4)
        removed = [f"A credential was taken out before saving: {kind}." for kind in reply.get("redacted", ())]
        self.notices[key] = Notice(text, [*removed, *reply.get("warnings", ())], undo)
        page, _, query = (then or self.form.get("back", "")).partition("?")
        if not page[1:].isalpha() or page[0] != "/":
            page, _, query = self.url("/notes").partition("?")
        return RedirectResponse(f"{page}?{query}&done={key}", 303)
