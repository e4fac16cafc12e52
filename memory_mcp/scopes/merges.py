"""Whether work has reached main, by merge, rebase or squash. Git runs a few times for all branches."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache

from memory_mcp.scopes.git import existing_commits, git, git_lines
from memory_mcp.scopes.gitdir import stamp

# Keeps a command line within what Windows allows.
_COMMITS_PER_COMMAND = 400
_DIFF = ("diff-tree", "--stdin", "-r", "--no-renames", "--no-ext-diff", "--no-textconv")

# A commit, and what it is compared with if that is not its parent.
_Change = tuple[str, ...]
# The blob that a change leaves at each path that it touches.
_Outcome = dict[bytes, bytes]


def merged_tips(clone: str, mains: Collection[str], tips: Mapping[str, bool]) -> set[str]:
    """Return the tips whose work is in one of `mains`.

    Each tip comes with whether it is known to have a commit of its own. Without that, a tip on main's own
    line is taken for a branch on which nothing was done.
    """
    held = existing_commits(clone, tips) if tips and mains else set()
    if not held:
        return set()
    merged, on_line = _judged(clone, frozenset(mains), frozenset(held), stamp(f"{clone}/shallow"))
    return merged | {tip for tip in on_line if tips[tip]}


@lru_cache(maxsize=16)
def _judged(
    clone: str, mains: frozenset[str], tips: frozenset[str], _depth: str
) -> tuple[set[str], set[str]]:
    """Return the tips that were merged, and those on main's own line. Only a deeper fetch can change that."""
    history = _History(clone, sorted(mains), sorted(tips))
    contained = history.on_main & tips
    on_line = contained & history.first_parents(mains)
    return (contained - on_line) | _copied_to_main(clone, history, set(tips - contained)), on_line


class _History:
    """The commits since main and the tips parted, and which tips reach each."""

    def __init__(self, clone: str, mains: list[str], tips: list[str]) -> None:
        heads = [*mains, *tips]
        base = heads[:1]
        for start in range(1, len(heads), _COMMITS_PER_COMMAND):
            some = heads[start : start + _COMMITS_PER_COMMAND]
            base = base and git_lines(clone, "merge-base", "--octopus", *base, *some, accept=(0, 1))
        walk = [*heads, *(f"{commit}^!" for commit in base)]
        lines = git_lines(clone, "rev-list", "--topo-order", "--parents", "--stdin", stdin=walk)
        # Children come before their parents.
        self.parents = {commit: parents for commit, *parents in map(str.split, lines)}
        self.on_main = set(mains)
        self._bits = {tip: 1 << number for number, tip in enumerate(tips)}
        self._reached_by = defaultdict(int, self._bits)
        for commit, parents in self.parents.items():
            for parent in parents:
                self._reached_by[parent] |= self._reached_by[commit]
            if commit in self.on_main:
                self.on_main.update(parents)

    def reaches(self, tip: str, commit: str) -> bool:
        return bool(self._reached_by[commit] & self._bits[tip])

    def first_parents(self, mains: Iterable[str]) -> set[str]:
        line = set(mains)
        for commit, parents in self.parents.items():
            if commit in line:
                line.update(parents[:1])
        return line

    def work_of(self, tip: str) -> tuple[list[str], str | None]:
        """Return the commits of a tip that main lacks, merges aside, and its merge base with main."""
        own, bases, todo = {tip}, set(), [tip]
        while todo:
            for parent in self.parents.get(todo.pop(), ()):
                if parent in self.on_main:
                    bases.add(parent)
                elif parent not in own:
                    own.add(parent)
                    todo.append(parent)
        newest = (
            next((c for c in self.parents if c in bases), None) if len(bases) > 1 else next(iter(bases), None)
        )
        return [commit for commit in own if len(self.parents.get(commit, ())) == 1], newest


def _copied_to_main(clone: str, history: _History, tips: set[str]) -> set[str]:
    work = {tip: history.work_of(tip) for tip in tips}
    if not work:
        return set()
    whole = _outcomes(clone, [(tip, base) for tip, (_, base) in work.items() if base])
    single = _outcomes(clone, [(commit,) for commit, parents in history.parents.items() if len(parents) == 1])
    landed = {change[0]: outcome for change, outcome in single.items() if change[0] in history.on_main}

    # Making patches is the slow part, so it is done only where main has a commit on the very same paths.
    candidates = whole | {change: outcome for change, outcome in single.items() if change[0] not in landed}
    shared = {frozenset(o) for o in landed.values()} & {frozenset(o) for o in candidates.values()}
    patches: dict[_Change, bytes] = {}
    for outcomes in (whole, single):
        patches |= _patch_ids(clone, [change for change, o in outcomes.items() if frozenset(o) in shared])

    made_by: defaultdict[object, list[str]] = defaultdict(list)
    for commit, outcome in landed.items():
        for result in (*outcome.items(), patches.get((commit,))):
            made_by[result].append(commit)

    def has_landed(tip: str, results: Collection[object]) -> bool:
        return bool(results) and all(
            result and any(not history.reaches(tip, commit) for commit in made_by.get(result, ()))
            for result in results
        )

    return {
        tip
        for tip, (own, base) in work.items()
        if base
        and (
            has_landed(tip, whole.get((tip, base), {}).items())
            or has_landed(tip, [patches.get((tip, base))])
            or has_landed(tip, [patches.get((commit,)) for commit in own if (commit,) in single])
        )
    }


def _diff(clone: str, changes: list[_Change], *options: str) -> bytes:
    stdin = "".join(f"{' '.join(change)}\n" for change in changes).encode()
    return git(clone, *_DIFF, *options, stdin=stdin) if changes else b""


def _outcomes(clone: str, changes: list[_Change]) -> dict[_Change, _Outcome]:
    """Changes that change nothing are left out."""
    by_commit = {change[0].encode(): change for change in changes}
    outcomes: dict[_Change, _Outcome] = {}
    outcome: _Outcome = {}
    for commit, blob, path in re.findall(
        rb"(?m)^(?:(\w+)|:\d+ (\d+ \w+ \w+) \w+\t(.*))$", _diff(clone, changes, "--raw")
    ):
        if commit:
            outcome = outcomes[by_commit[commit]] = {}
        else:
            mode, _, after = blob.split()
            outcome[path] = mode + after
    return outcomes


def _patch_ids(clone: str, changes: list[_Change]) -> dict[_Change, bytes]:
    if not changes:
        return {}
    # Without context, a patch stays the same when main has edited the lines around it.
    patches = _diff(clone, changes, "--patch", "--unified=0", "--full-index")
    by_commit = {change[0].encode(): change for change in changes}
    pairs = map(bytes.split, git(clone, "patch-id", "--stable", stdin=patches).splitlines())
    return {by_commit[commit]: patch for patch, commit in pairs if commit in by_commit}
