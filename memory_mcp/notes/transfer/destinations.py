"""Which repository and scope of this home a record belongs in."""

from collections.abc import Callable
from sqlite3 import Connection

from memory_mcp.errors import RefusalError
from memory_mcp.notes.transfer.records import Record
from memory_mcp.notes.visibility import WAITING
from memory_mcp.scopes import registry
from memory_mcp.scopes.gitdir import HEADS
from memory_mcp.scopes.model import MAIN, Repository
from memory_mcp.scopes.names import branch_name, folded, repository_name


class Destinations:
    def __init__(
        self, chosen: Repository | None, default: Callable[[], Repository], branch: str | None
    ) -> None:
        """`chosen` takes every record. `default` and `branch` are for those that name none."""
        self._chosen, self._default, self._branch = chosen, default, branch
        self._found: dict[tuple[str | None, str], Repository] = {}

    def of(self, db: Connection, record: Record) -> tuple[Repository, str]:
        repository = self._chosen or (
            self._repository(db, record, record.repo) if record.repo else self._default()
        )
        if not (branch := record.branch or self._branch):
            raise RefusalError("It names no `branch`. Add one, or pass --branch")
        if branch in ("main", WAITING):
            return repository, MAIN if branch == "main" else WAITING
        name = branch_name(branch.removeprefix(HEADS))
        if name != repository.default_branch:
            return repository, name
        # Where it was exported this was a branch like any other, and its notes were never promoted.
        return repository, registry.set_aside(name) if record.default_branch not in (None, name) else MAIN

    def _repository(self, db: Connection, record: Record, name: str) -> Repository:
        if (key := (record.repo_id, folded(name))) not in self._found:
            self._found[key] = self._find(db, record, repository_name(name))
        return self._found[key]

    def _find(self, db: Connection, record: Record, name: str) -> Repository:
        known = {repository.id: repository for repository in registry.repositories(db)}
        if record.repo_id in known:
            return known[record.repo_id]
        # Two repositories of one name stay two.
        taken = {found.id for (id_, _), found in self._found.items() if id_ and record.repo_id}
        namesakes = [id_ for id_, _ in registry.named(db, name) if id_ not in taken]
        if len(namesakes) > 1:
            raise RefusalError(f"Several repositories here are called {name}. Pass one's path as --repo")
        if namesakes:
            return known[namesakes[0]]
        return registry.create(db, name, branch_name(record.default_branch or "main"), record.repo_id)
