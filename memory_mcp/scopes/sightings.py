"""What was last seen of each branch, and what follows when it has changed: a rename, or a name used again."""

from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

from memory_mcp.scopes import gitdir, reflog, registry
from memory_mcp.scopes.git import refs
from memory_mcp.scopes.gitdir import HEADS
from memory_mcp.scopes.identity import USUAL_DEFAULTS, Location
from memory_mcp.scopes.model import MoveNotes
from memory_mcp.scopes.reflog import Entry

_ABSENT = ""


class Sighting(NamedTuple):
    """See the table `sightings`."""

    stamp: str = _ABSENT
    tip: str | None = None
    worked: bool | None = None
    logged_at: int | None = None
    reused_at: float | None = None
    log_length: int = 0

    def entries_since(self, log: list[Entry]) -> list[Entry] | None:
        """Return what a reflog has gained, or None if it is that of another branch."""
        for number, entry in reversed(list(enumerate(log[: self.log_length]))):
            if (entry.commit, entry.time) == (self.tip, self.logged_at):
                return log[number + 1 :]
        # Old entries expire, but a branch that was made later has none from before.
        if self.logged_at is None or (log and log[0].time < self.logged_at):
            # Times are whole seconds, and a rename within the same one may have brought another branch here.
            return [entry for entry in log if entry.time + bool(entry.rename) > (self.logged_at or 0)]
        return None


def recorded(db: Connection, location: Location) -> dict[str, Sighting]:
    rows = db.execute(
        f"SELECT branch, {', '.join(Sighting._fields)} FROM sightings WHERE location = ?", (location.path,)
    )
    return {branch: Sighting(*rest) for branch, *rest in rows}


def outdated(
    db: Connection, location: Location, branches: Iterable[str], even_absent: bool = False
) -> list[str]:
    """Return the branches that are not as they were last seen."""
    if not location.has_git:
        return []

    def last_stamp(branch: str) -> str | None:
        row = db.execute(
            "SELECT stamp FROM sightings WHERE location = ? AND branch = ?", (location.path, branch)
        ).fetchone()
        return row[0] if row else None if even_absent else _ABSENT

    return [branch for branch in branches if last_stamp(branch) != _stamp(location, branch)]


def record(db: Connection, location: Location, branches: list[str], move_notes: MoveNotes) -> None:
    if location.is_gone:
        return
    before = recorded(db, location)
    logs = {branch: reflog.read(location.path, HEADS + branch) for branch in branches}
    if any(_may_be_renamed(before.get(branch), log) for branch, log in logs.items()):
        for branch in _follow_renames(db, location, before, move_notes):
            logs[branch] = reflog.read(location.path, HEADS + branch)
        before = recorded(db, location)
    for branch, log in logs.items():
        now = _see(location, branch, log, before.get(branch, Sighting()))
        db.execute("REPLACE INTO sightings VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (location.path, branch, *now))


def _stamp(location: Location, branch: str) -> str:
    tip = gitdir.commit_of(location.path, HEADS + branch)
    return f"{tip} {reflog.version(location.path, HEADS + branch)}" if tip else _ABSENT


def _see(location: Location, branch: str, log: list[Entry], before: Sighting) -> Sighting:
    stamp = _stamp(location, branch)
    if stamp == _ABSENT:
        return before._replace(stamp=stamp)
    tip, reused_at = stamp.partition(" ")[0], before.reused_at
    gained = before.entries_since(log)
    if before.logged_at is not None:
        for entry in log if gained is None else gained:
            # `git branch NAME COMMIT` on the old tip brings a deleted branch back.
            restored = before.tip and before.tip.startswith(entry.message.rpartition(" ")[2])
            if entry.starts_work(branch) and not restored:
                reused_at = entry.time
    worked = reflog.shows_work(log, branch)
    if worked is None and tip == before.tip and reused_at == before.reused_at:
        worked = before.worked
    return Sighting(stamp, tip, worked, log[-1].time if log else None, reused_at, len(log))


def _may_be_renamed(before: Sighting | None, log: list[Entry]) -> bool:
    # A reflog that began no earlier than the sighting may be that of a new branch under a vacated name.
    if before and (not log or log[0].time >= (before.logged_at or 0)):
        return True
    return any(entry.rename for entry in (before.entries_since(log) or () if before else log))


def _follow_renames(
    db: Connection, location: Location, before: dict[str, Sighting], move_notes: MoveNotes
) -> list[str]:
    """Move the notes and sightings of renamed branches, and return their new names."""
    owner = location.repository
    branches = refs(location.path)
    renames = _find_renames(
        location, before, [ref.removeprefix(HEADS) for ref in branches if ref.startswith(HEADS)]
    )
    default = registry.repository(db, owner).default_branch
    successor = renames.pop(default, None)
    # Renaming a branch to main does not promote its notes.
    renames = {old: new for old, new in renames.items() if new != default}
    # By way of a name that no branch can have, since two branches may have swapped names.
    for old, new in [
        *((old, f":{old}") for old in renames),
        *((f":{old}", new) for old, new in renames.items()),
    ]:
        move_notes(db, (owner, old), (owner, new))
        db.execute(
            "UPDATE OR REPLACE sightings SET branch = ? WHERE location = ? AND branch = ?",
            (new, location.path, old),
        )
    for new in renames.values():
        # The name was that of a branch which has gone, and whose notes are now among this one's.
        if new not in renames and before.get(new, Sighting()).logged_at is not None:
            began = reflog.read(location.path, HEADS + new)[0].time
            db.execute(
                "UPDATE sightings SET reused_at = ? WHERE location = ? AND branch = ?",
                (began, location.path, new),
            )
    if successor and HEADS + default not in branches:
        # While the remote has the old name, this is more likely work that was begun on main by mistake.
        on_remote = f"refs/remotes/origin/{default}" in branches
        if successor in USUAL_DEFAULTS or not (on_remote or "/" in successor):
            registry.set_default_branch(db, owner, successor, move_notes)
    return list(renames.values())


def _find_renames(location: Location, before: dict[str, Sighting], branches: list[str]) -> dict[str, str]:
    """Return the present name of each branch that was seen under another."""
    renames = {}
    for branch in branches:
        log = reflog.read(location.path, HEADS + branch)
        # A copy inherits the reflog of its original, renames included.
        copied = max(
            (n for n, entry in enumerate(log) if entry.message.startswith("Branch: copied")), default=-1
        )
        names = {entry.rename[0] for entry in log[copied + 1 :] if entry.rename}
        candidates = []
        for name in (names | {branch}) & before.keys() if names else ():
            gained = before[name].entries_since(log)
            name_then = next((entry.rename[0] for entry in gained or () if entry.rename), branch)
            # The name may belong to another branch by now, which is then the one that was seen.
            taken = name != branch and before[name].stamp == _stamp(location, name) != _ABSENT
            if gained is not None and name_then == name and not taken:
                candidates.append((len(gained), name))
        if candidates and (old := min(candidates)[1]) != branch:
            renames[old] = branch
    return renames
