"""What becomes of a branch's notes: promoted to main, or pruned once the branch is stale."""

import time
from dataclasses import replace

from memory_mcp.actions.home import Home
from memory_mcp.actions.note_replies import mention, timestamp
from memory_mcp.actions.notes import held, scope_for
from memory_mcp.actions.recall import EVERY_REPOSITORY
from memory_mcp.actions.replies import Reply, fit, present, reply, require_text
from memory_mcp.errors import RefusalError
from memory_mcp.notes import promotion, staleness, store, trash
from memory_mcp.notes.model import DAY, TRASH_DAYS, branch_of
from memory_mcp.notes.visibility import kept
from memory_mcp.scopes.branches import branch_states
from memory_mcp.scopes.model import MAIN, Repository

MAX_PREVIEWED = 100
# A list of branches offers a few notes of the first that have ended. The review has them all.
_BRANCHES_WITH_OFFERS = 10
_OFFERED = 3


def promote_to_main(home: Home, note_id: str, repo: str, branch: str | None = None) -> Reply:
    scope = scope_for(home, note_id, repo, branch)
    with home.database.write() as db:
        note = held(db, scope, note_id)
        copy, warnings = promotion.promote(db, note)
    home.notebook.relate(copy)
    return reply(replace(scope, key=MAIN), id=copy.id, promoted_from=note.id, warnings=warnings)


def list_stale_scopes(home: Home, repo: str, branch: str | None = None, all: bool = False) -> Reply:
    if repo == EVERY_REPOSITORY:
        scopes = [row for known in home.repositories.known() for row in describe_branches(home, known, all)]
        return fit(lambda count: {"repo": repo, "scopes": scopes[:count]}, len(scopes))
    scope = home.repositories.resolve_any(repo, branch)
    scopes = describe_branches(home, scope.repository, all)
    return fit(lambda count: reply(scope, scopes=scopes[:count]), len(scopes))


def prune_scope(home: Home, branch: str, repo: str, confirm: bool = False, force: bool = False) -> Reply:
    require_text("branch", branch, 1000)
    scope = home.repositories.resolve(repo, branch)
    if scope.key in staleness.NEVER_PRUNED:
        raise RefusalError(
            f"{scope.branch} is never pruned. Forget its notes one at a time with forget_note."
        )
    place = {"repository": scope.repository.id, "scope": scope.key}
    days = home.settings.stale_branch_days
    with home.database.write() if confirm else home.database.read() as db:
        if not (activities := staleness.activity(db, **place)):
            nothing = f"{scope.branch} has no notes. list_stale_scopes names the branches that have."
            return reply(scope, pruned=0, notes=[], warnings=[nothing])
        (activity,) = activities
        active = (
            f"{scope.branch} is active: it was last written to at {timestamp(activity.last_write)}, "
            f"less than {days} days ago. Pass `force` to prune it all the same."
        )
        needs_force = not force and not activity.is_stale(days)
        if confirm and needs_force:
            raise RefusalError(active)
        if confirm:
            trash.prune(db, **place)
            until = timestamp(time.time() + TRASH_DAYS * DAY)
            return reply(scope, pruned=activity.notes, restorable_until=until)
        where = (
            f"repository = :repository AND scope = :scope AND {kept('n')} ORDER BY created DESC LIMIT :limit"
        )
        notes = [
            mention(note, promoted=bool(promotion.copy_in_main(db, note)) or None)
            for note in store.select(db, where, limit=MAX_PREVIEWED, **place)
        ]
    warnings = [
        "Nothing was pruned. Pass `confirm` to move these notes to the trash.",
        *[active] * needs_force,
    ]
    return fit(
        lambda count: reply(scope, pruned=0, notes=notes[:count], warnings=warnings),
        len(notes),
        activity.notes,
    )


def restore_scope(home: Home, branch: str, repo: str) -> Reply:
    """Bring back the notes that pruning a branch moved to the trash."""
    require_text("branch", branch, 1000)
    scope = home.repositories.resolve(repo, branch)
    with home.database.write() as db:
        restored = trash.restore_scope(db, scope.repository.id, scope.key)
    if not restored:
        raise RefusalError(
            f"The trash has no pruned notes of {scope.branch}. `memory-mcp restore` alone lists what it has."
        )
    return reply(scope, restored=restored)


def restore_note(home: Home, note_id: str, repo: str, branch: str | None = None) -> Reply:
    scope = scope_for(home, note_id, repo, branch)
    with home.database.write() as db:
        note = held(db, scope, note_id)
        trash.restore(db, note, note.scope)
    return reply(replace(scope, key=note.scope), id=note.id, restored=1)


def list_trash(home: Home, repo: str, limit: int = 200) -> Reply:
    scope = home.repositories.resolve_main(repo)
    with home.database.read() as db:
        notes = trash.contents(db, scope.repository.id, limit + 1)
    listed = [
        mention(
            note,
            branch=branch_of(note.scope, scope.repository),
            reason="pruned" if note.pruned else "forgotten",
            restorable_until=timestamp(note.restorable_until),
        )
        for note in notes[:limit]
    ]
    return reply(
        scope, notes=listed, warnings=[f"Only the latest {limit} are listed."] * (len(notes) > limit)
    )


def describe_branches(home: Home, repository: Repository, include_active: bool) -> list[Reply]:
    home.repositories.follow_renames(repository)
    days = home.settings.stale_branch_days
    with home.database.read() as db:
        activities = [
            activity
            for activity in staleness.activity(db, repository.id)
            if activity.is_branch and (include_active or activity.is_stale(days))
        ]
    states = branch_states(home.repositories, repository, [activity.scope for activity in activities])
    ended = [name for name, state in states.items() if state.merged or state.deleted][:_BRANCHES_WITH_OFFERS]
    with home.database.read() as db:
        offers = {name: staleness.on_offer(db, repository.id, name, _OFFERED) for name in ended}
    return [
        present(
            repo=repository.name,
            branch=activity.scope,
            notes=activity.notes,
            last_activity=timestamp(activity.last_write),
            stale=activity.is_stale(days) if include_active else None,
            merged=states[activity.scope].merged,
            deleted=states[activity.scope].deleted or None,
            checked_out=bool(states[activity.scope].checkouts) or None,
            reused=timestamp(states[activity.scope].reused_at),
            promote=[mention(note) for note in offers.get(activity.scope, ())] or None,
        )
        for activity in activities
    ]
