"""What a home holds, counted for a person to browse."""

from memory_mcp.actions.home import Home
from memory_mcp.actions.note_replies import timestamp
from memory_mcp.actions.replies import Reply, present, reply
from memory_mcp.actions.upkeep import describe_branches
from memory_mcp.notes import staleness
from memory_mcp.notes.model import branch_of
from memory_mcp.notes.visibility import BY_SCOPE, WAITING, View, live
from memory_mcp.scopes import gitdir
from memory_mcp.scopes.gitdir import Worktree
from memory_mcp.scopes.model import MAIN, Repository

MAX_LABELS = 7


def list_branches(home: Home, repo: str) -> Reply:
    """Return the checkouts, and the branches that have notes or a checkout: main, then the latest first."""
    scope = home.repositories.resolve_main(repo)
    repository = scope.repository
    checkouts = [
        {"root": tree.root, "branch": _branch_at(tree, repository)}
        for location in home.repositories.locations(repository)
        for tree in location.worktrees()
    ]
    with home.database.read() as db:
        written = {
            branch_of(row.scope, repository): row for row in staleness.activity(db, repository.id)[::-1]
        }
    waiting = written.pop(WAITING, None)
    names = [repository.default_branch, *written, *filter(None, (place["branch"] for place in checkouts))]
    branches = [
        present(
            branch=name,
            notes=written[name].notes if name in written else 0,
            last_activity=timestamp(written[name].last_write) if name in written else None,
        )
        for name in dict.fromkeys(names)
    ]
    return reply(
        scope,
        id=repository.id,
        branches=branches,
        notes=sum(row.notes for row in written.values()),
        checkouts=checkouts,
        waiting=waiting.notes if waiting else 0,
        indexed=(home.settings.index_folder / repository.id).is_dir(),
    )


def list_marks(home: Home, repo: str, include_active: bool = True) -> Reply:
    """Return whether each branch with notes is stale, merged or deleted, however many there are."""
    scope = home.repositories.resolve_main(repo)
    return reply(scope, scopes=describe_branches(home, scope.repository, include_active))


def list_labels(home: Home, repo: str, branch: str | None = None, include_main: bool = True) -> Reply:
    """Return the kinds and tags most used by a branch's notes."""
    scope = home.repositories.resolve(repo, branch)
    ranked = f"{BY_SCOPE} AND {live('n')} GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT {MAX_LABELS}"
    queries = {
        "kinds": f"SELECT kind FROM notes AS n WHERE kind IS NOT NULL AND {ranked}",
        "tags": f"SELECT tag FROM note_tags JOIN notes AS n ON n.number = note WHERE {ranked}",
    }
    view = View.of(scope, include_main)._asdict()
    with home.database.read() as db:
        labels = {name: [label for (label,) in db.execute(query, view)] for name, query in queries.items()}
    return reply(scope, **labels)


def _branch_at(worktree: Worktree, repository: Repository) -> str | None:
    return gitdir.current_branch(worktree.git_dir) if worktree.git_dir else branch_of(MAIN, repository)
