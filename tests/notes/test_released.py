"""Notes that a release has stored open whole in every later one.

Each folder of `fixtures/released` holds a database that the release wrote, its export, and the code that its
notes are about. None of them may ever change: a release with a new migration adds a folder.
"""

import json
import os
import shutil
import time
from datetime import datetime
from pathlib import Path

import pytest

from tests.support import command

RELEASES = sorted((Path(__file__).parents[1] / "fixtures/released").iterdir())


def records(text):
    return {record["id"]: record for record in map(json.loads, text.splitlines())}


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request, monkeypatch):
    home = Path(os.environ["MEMORY_MCP_HOME"])
    home.mkdir()
    shutil.copy(request.param / "notes.db", home)
    # The clock is set back, or the trash would have been emptied by now.
    stored = records((request.param / "export.jsonl").read_text(encoding="utf-8"))
    now = time.time
    behind = now() - max(datetime.fromisoformat(note["touched"]).timestamp() for note in stored.values())
    monkeypatch.setattr(time, "time", lambda: now() - behind)
    return request.param, stored


def test_every_field_of_every_note_is_still_there(release):
    _, stored = release

    found = records(command("export").stdout)

    assert {id_: {field: found[id_][field] for field in stored[id_]} for id_ in found} == stored


def test_the_notes_are_found_judged_and_recognised(release, agent, make_repo):
    folder, _ = release
    repo = make_repo({"money.py": (folder / "shop/money.py").read_text(encoding="utf-8") + "\n# Moved on.\n"})
    repo.git("remote", "add", "origin", "https://example.com/acme/shop.git")
    repo.git("checkout", "-b", "refunds")

    found = agent.search_memory(repo=repo.path, query="rounds half")["notes"][0]
    again = agent.ingest_note(repo=repo.path, text=found["text"])

    assert (found["text"], found["state"]) == ("round_refund() rounds half to even", "current")
    assert again["id"] == found["id"]
    assert command("restore", "coupons", "--repo", repo.path).exit_code == 0
    assert agent.search_memory(repo=repo.path, branch="coupons")["notes"][0]["text"] == "Coupons stack"
