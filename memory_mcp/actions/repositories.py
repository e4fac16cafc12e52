"""Showing and correcting which folders count as one repository."""

from memory_mcp.actions.home import Home
from memory_mcp.actions.replies import Reply, present
from memory_mcp.errors import RefusalError
from memory_mcp.scopes import gitdir, identity, registry
from memory_mcp.scopes.model import Repository
from memory_mcp.scopes.names import branch_name


def list_repositories(home: Home) -> Reply:
    return {"repositories": [_described(home, repository) for repository in home.repositories.known()]}


def link_repositories(home: Home, source: str, target: str) -> Reply:
    """Make `source` part of `target`, with all its notes."""
    with home.database.write() as db:
        # The target comes first: seeing it may show that the source has moved there.
        kept, joining = _find(home, target), _find(home, source)
        if joining.id == kept.id:
            raise RefusalError(f"{source} and {target} are one repository already.")
        registry.link(db, joining, kept, home.repositories.move_notes)
    return _described(home, kept)


def split_repository(home: Home, repo: str) -> Reply:
    """Give a clone a repository of its own. The notes stay with the other clones."""
    with home.database.write() as db:
        scope = home.repositories.resolve(repo, purpose="code")
        locations = registry.locations(db, scope.repository.id)
        if len(locations) == 1:
            raise RefusalError(
                f"{repo} shares its notes with no other clone, and the worktrees of one clone always share "
                "theirs. `memory-mcp repo list` shows what is linked."
            )
        assert scope.checkout
        root = str(scope.checkout.root)
        worktree = gitdir.worktree_at(root) or gitdir.Worktree(root)
        (location,) = (place for place in locations if place.path == worktree.location)
        created = registry.split(db, location, identity.find_default_branch(worktree))
    return _described(home, created)


def set_default_branch(home: Home, repo: str, branch: str) -> Reply:
    branch = branch_name(branch)
    with home.database.write() as db:
        repository = _find(home, repo)
        clones = [place.path for place in registry.locations(db, repository.id) if place.has_git]
        names = (f"refs/heads/{branch}", f"refs/remotes/origin/{branch}")
        if clones and not any(gitdir.commit_of(clone, ref) for clone in clones for ref in names):
            raise RefusalError(f"{repository.name} has no branch {branch}. Pass one that `git branch` lists.")
        changes = db.total_changes
        registry.set_default_branch(db, repository.id, branch, home.repositories.move_notes)
        had_notes = db.total_changes > changes + 1
        described = _described(home, registry.repository(db, repository.id))
    warning = (
        f"The notes of {branch} are now under {registry.set_aside(branch)}. Promote those that should last."
    )
    return present(**described, warnings=[warning] if had_notes else None)


def _find(home: Home, repo: str) -> Repository:
    return home.repositories.resolve_main(repo).repository


def _described(home: Home, repository: Repository) -> Reply:
    locations = home.repositories.locations(repository)
    with home.database.read() as db:
        aliases = registry.aliases(db, repository.id)
    return present(
        id=repository.id,
        repo=repository.name,
        default_branch=repository.default_branch,
        checkouts=[tree.root for place in locations for tree in place.worktrees()],
        gone=[place.root or place.path for place in locations if place.is_gone] or None,
        remotes=sorted({place.remote for place in locations if place.remote}) or None,
        aliases=aliases or None,
    )
