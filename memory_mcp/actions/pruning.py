"""Pruning every stale branch at once, as a timer does. It passes over what a person should look at first."""

import time
from sqlite3 import Connection

from memory_mcp.actions.home import Home
from memory_mcp.actions.note_replies import timestamp
from memory_mcp.actions.replies import Reply, present, to_json
from memory_mcp.database.sqlite import make_private_folder
from memory_mcp.errors import RefusalError
from memory_mcp.notes import staleness, trash
from memory_mcp.notes.model import DAY, TRASH_DAYS
from memory_mcp.scopes.branches import BranchState, branch_states
from memory_mcp.scopes.model import Repository

LOG = "prune.log"


def prune_stale(home: Home, confirm: bool = False) -> Reply:
    """Return the stale branches of all repositories: in `scopes` those that go, and `passed_over`."""
    scopes: list[Reply] = []
    warnings = []
    for repository in home.repositories.known():
        try:
            scopes += _prune(home, repository, confirm)
        except RefusalError as error:
            warnings.append(f"{repository.name} was passed over: {error}")
    going = [scope for scope in scopes if "reason" not in scope]
    pruned = sum(scope["notes"] for scope in going) if confirm else 0
    outcome = present(
        pruned=pruned,
        scopes=going,
        passed_over=[scope for scope in scopes if "reason" in scope] or None,
        restorable_until=timestamp(time.time() + TRASH_DAYS * DAY) if pruned else None,
        warnings=warnings or None,
    )
    if confirm:
        with home.database.write() as db:
            trash.empty_expired(db)
        make_private_folder(home.settings.home)
        with (home.settings.home / LOG).open("ab") as log:
            log.write(to_json({"at": timestamp(time.time()), **outcome}) + b"\n")
    return outcome


def _prune(home: Home, repository: Repository, confirm: bool) -> list[Reply]:
    home.repositories.follow_renames(repository)
    with home.database.read() as db:
        names = [activity.scope for activity in _stale(home, db, repository)]
    if not names:
        return []
    locations = home.repositories.locations(repository)
    if locations and all(location.is_gone for location in locations):
        raise RefusalError("none of its clones is there, so it is not known which branches were merged.")
    states = branch_states(home.repositories, repository, names)
    scopes = []
    with home.database.write() if confirm else home.database.read() as db:
        # Judged again, since a note may have been written while git was being asked.
        for activity in _stale(home, db, repository):
            if (branch := activity.scope) in states:
                reason = _reason_to_keep(db, repository, branch, states[branch])
                scopes.append(
                    present(repo=repository.name, branch=branch, notes=activity.notes, reason=reason)
                )
                if confirm and not reason:
                    trash.prune(db, repository.id, branch)
    return scopes


def _stale(home: Home, db: Connection, repository: Repository) -> list[staleness.Activity]:
    days = home.settings.stale_branch_days
    return [activity for activity in staleness.activity(db, repository.id) if activity.is_stale(days)]


def _reason_to_keep(db: Connection, repository: Repository, branch: str, state: BranchState) -> str | None:
    if state.checkouts:
        return f"checked out in {state.checkouts[0]}"
    if state.merged and (count := staleness.unreviewed_in(db, repository.id, branch)):
        return f"merged, and nobody has reviewed {count:,} of its notes"
    # Git no longer says whether the earlier branch was merged.
    if state.reused_at and (count := staleness.unreviewed_in(db, repository.id, branch, state.reused_at)):
        return f"nobody has reviewed {count:,} of the notes from an earlier branch of this name"
    return None
