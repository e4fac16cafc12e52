import time

import pytest

from memory_mcp.notes.model import DAY


@pytest.fixture
def shop(make_repo):
    """A repository with `feature/x` checked out."""
    repo = make_repo()
    repo.git("checkout", "-b", "feature/x")
    return repo


class Desk:
    """An agent at work in one repository."""

    def __init__(self, agent, repo):
        self.agent, self.repo = agent, repo

    def __getattr__(self, tool):
        return lambda **arguments: self.agent.call(tool, **{"repo": self.repo.path, **arguments})

    def save(self, text, **arguments):
        return self.ingest_note(text=text, **arguments)["id"]

    def notes(self, query=None, **arguments):
        return self.search_memory(query=query, **arguments)["notes"]

    def ids(self, query=None, **arguments):
        return [note["id"] for note in self.notes(query, **arguments)]

    def texts(self, query=None, **arguments):
        return [note["text"] for note in self.notes(query, **arguments)]

    def note(self, note_id, **arguments):
        (note,) = self.notes(id=note_id, **arguments)
        return note

    def promote(self, note_id):
        return self.promote_to_main(note_id=note_id)["id"]


@pytest.fixture
def desk(agent, shop):
    return Desk(agent, shop)


@pytest.fixture
def wait_days(monkeypatch):
    """Return a function that moves this process's clock on."""

    def wait(days):
        now = time.time
        monkeypatch.setattr(time, "time", lambda: now() + days * DAY)

    return wait
