"""Random runs of everything that changes notes, beside a model that is simple enough to be plainly right."""

import io
import os
import tempfile
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from memory_mcp.actions.home import Home
from memory_mcp.actions.notes import forget_note, ingest_note
from memory_mcp.actions.recall import search_memory
from memory_mcp.actions.revisions import update_note
from memory_mcp.actions.transfer import export_lines, import_notes
from memory_mcp.actions.upkeep import promote_to_main, prune_scope, restore_note, restore_scope
from memory_mcp.backends.minilm import MiniLM
from memory_mcp.errors import RefusalError
from memory_mcp.notes.transfer.files import read_stream
from memory_mcp.settings import Settings
from tests.support import Repo

MAIN = "main"
any_index = st.integers(0, 99)


@dataclass(eq=False)
class Entry:
    id: str
    scope: str
    text: str
    lineage: str
    revision: int
    # The lineages that it supersedes.
    over: set[str] = field(default_factory=set)
    replaced: bool = False
    trash: str | None = None

    @property
    def kept(self):
        return not self.replaced and not self.trash


class Notes(RuleBasedStateMachine):
    """Every text is new, except where a rule repeats one on purpose."""

    def __init__(self, repo, folder):
        super().__init__()
        self.repo, self.folder, self.clock = repo, folder, count()
        prefix = os.urandom(4).hex()
        self.names = (f"{prefix}-{number}" for number in count())
        self.branches = [next(self.names), next(self.names)]
        for branch in self.branches:
            repo.git("branch", branch)
        self.home, self.entries = self.new_home(), []

    def new_home(self):
        return Home(Settings(home=Path(tempfile.mkdtemp(dir=self.folder))))

    def teardown(self):
        self.home.__exit__(None, None, None)

    def pick(self, items, index):
        return items[index % len(items)]

    def member(self, lineage, scope):
        return next((e for e in self.entries if (e.lineage, e.scope) == (lineage, scope)), None)

    def seen_from(self, scope):
        own = [e for e in self.entries if e.scope == scope and e.kept]
        hidden = {lineage for entry in own for lineage in entry.over} if scope != MAIN else set()
        seen = []
        for lineage in {entry.lineage for entry in self.entries}:
            mine, mains = self.member(lineage, scope), self.member(lineage, MAIN)
            members = [e for e in (mine, mains) if e and e.kept]
            latest = max(members, key=lambda entry: entry.revision, default=None)
            if latest and not (mains and mains.replaced) and not (latest is mains and lineage in hidden):
                seen.append(latest)
        return sorted(seen, key=self.entries.index)

    def retire(self, newer):
        for lineage in list(newer.over):
            if (old := self.member(lineage, newer.scope)) and old.kept:
                old.replaced = True
                mains = (self.member(hidden, MAIN) for hidden in old.over if newer.scope != MAIN)
                newer.over |= {entry.lineage for entry in mains if entry and entry.kept} - {newer.lineage}

    @rule(where=any_index, superseded=st.lists(any_index, max_size=2))
    def ingest(self, where, superseded):
        scope, text = self.pick([*self.branches, MAIN], where), f"fact {(revision := next(self.clock))}"
        seen = self.seen_from(scope)
        older = [self.pick(seen, index) for index in superseded if seen]
        reply = ingest_note(self.home, text, self.repo.path, scope, supersedes=[old.id for old in older])
        entry = Entry(reply["id"], scope, text, reply["id"], revision, {old.lineage for old in older})
        self.entries.append(entry)
        self.retire(entry)

    @precondition(lambda self: self.entries)
    @rule(which=any_index)
    def repeat(self, which):
        if (entry := self.pick(self.entries, which)) in self.seen_from(entry.scope):
            assert ingest_note(self.home, entry.text, self.repo.path, entry.scope)["id"] == entry.id

    @precondition(lambda self: self.entries)
    @rule(which=any_index)
    def edit(self, which):
        if (entry := self.pick(self.entries, which)).kept:
            entry.text = f"fact {(revision := next(self.clock))}"
            entry.revision = revision
            update_note(self.home, entry.id, self.repo.path, entry.scope, text=entry.text)

    @precondition(lambda self: self.entries)
    @rule(which=any_index)
    def promote(self, which):
        entry = self.pick(self.entries, which)
        copy = self.member(entry.lineage, MAIN)
        if entry.scope == MAIN or not entry.kept or (copy and copy.replaced):
            with pytest.raises(RefusalError):
                promote_to_main(self.home, entry.id, self.repo.path)
            return
        copy_id = promote_to_main(self.home, entry.id, self.repo.path)["id"]
        if not copy:
            self.entries.append(copy := Entry(copy_id, MAIN, entry.text, entry.lineage, entry.revision))
        assert copy.id == copy_id
        if copy.trash or copy.revision <= entry.revision:
            copy.text, copy.revision, copy.trash = entry.text, entry.revision, None
            copy.over |= {
                lineage for lineage in entry.over if (e := self.member(lineage, MAIN)) and not e.trash
            }
            self.retire(copy)

    @precondition(lambda self: self.entries)
    @rule(which=any_index)
    def forget(self, which):
        entry = self.pick(self.entries, which)
        forget_note(self.home, entry.id, self.repo.path, entry.scope)
        entry.trash = entry.trash or "forgotten"

    @precondition(lambda self: any(not entry.kept for entry in self.entries))
    @rule(which=any_index)
    def restore(self, which):
        entry = self.pick([entry for entry in self.entries if not entry.kept], which)
        restore_note(self.home, entry.id, self.repo.path)
        for other in self.entries:
            other.over -= {entry.lineage} if other.scope == entry.scope else set()
        entry.trash, entry.replaced = None, False

    @rule(where=any_index)
    def prune(self, where):
        scope = self.pick(self.branches, where)
        own = [entry for entry in self.entries if entry.scope == scope]
        pruned = prune_scope(self.home, scope, self.repo.path, confirm=True, force=True)["pruned"]
        assert pruned == sum(entry.kept for entry in own)
        for entry in own if pruned else ():
            entry.trash = entry.trash or "pruned"

    @precondition(lambda self: any(e.trash == "pruned" and not e.replaced for e in self.entries))
    @rule(which=any_index)
    def restore_branch(self, which):
        scope = self.pick([e for e in self.entries if e.trash == "pruned" and not e.replaced], which).scope
        restore_scope(self.home, scope, self.repo.path)
        for entry in self.entries:
            entry.trash = None if (entry.scope, entry.trash) == (scope, "pruned") else entry.trash

    @rule(where=st.integers(0, 1))
    def rename(self, where):
        old, self.branches[where] = self.branches[where], next(self.names)
        self.repo.git("branch", "-m", old, self.branches[where])
        for entry in self.entries:
            entry.scope = self.branches[where] if entry.scope == old else entry.scope

    @rule()
    def move_to_another_home(self):
        exported = b"".join(export_lines(self.home))
        self.teardown()
        self.home = self.new_home()
        for added in (len(self.entries), 0):
            assert (
                import_notes(self.home, read_stream(io.BytesIO(exported), ""), None, None, "")["added"]
                == added
            )
        assert b"".join(export_lines(self.home)) == exported

    @invariant()
    def each_branch_sees_what_the_model_says(self):
        for scope in (*self.branches, MAIN):
            expected = {(entry.id, entry.text) for entry in self.seen_from(scope)}
            # A listing asks SQL, and a search asks the arrays in memory.
            for query in (None, "fact"):
                notes = search_memory(self.home, self.repo.path, query, scope, limit=100)["notes"]
                assert {(note["id"], note["text"]) for note in notes} == expected
                assert {(n["id"], n["text"]) for note in notes for n in note.get("related", ())} <= expected


def test_notes_behave_as_the_model_does(tmp_path, monkeypatch):
    # With one vector for every text, each note is linked to others, and each link is a chance to leak.
    monkeypatch.setattr(MiniLM, "embed", lambda _, texts, *__: np.full((len(texts), 4), 0.5, np.float32))
    repo = Repo.create(tmp_path / "shop", {"README.md": "shop\n"})
    options = settings(
        max_examples=int(os.environ.get("NOTE_MODEL_RUNS", "20")),
        stateful_step_count=40,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Notes(repo, tmp_path), settings=options)
