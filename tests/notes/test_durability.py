import os
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from memory_mcp.database import notes as notes_database
from memory_mcp.database.notes import NotesDatabase
from tests.support import ToolError, command, server_process


def test_servers_save_at_once_while_one_indexes(make_repo):
    """P1"""
    repo = make_repo({f"module_{number}.py": f"def run_{number}(): pass\n" for number in range(200)})
    repo.git("checkout", "-b", "work")

    def work(worker):
        with server_process() as agent:
            for number in range(25):
                if not worker and not number % 10:
                    agent.index_codebase(rootPath=repo.path, incremental=False)
                agent.ingest_note(text=f"Worker {worker} saw the retry limit at {number}.", repo=repo.path)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))

    assert '"notes":100' in command("scopes", "--all", "--json", "--repo", repo.path).output


def test_a_running_server_finds_what_another_process_saves_and_forgets(desk):
    assert desk.notes("sign-in lifetime") == []

    with server_process() as other:
        note_id = other.ingest_note(text="Login sessions last one hour.", repo=desk.repo.path)["id"]
        assert desk.ids("sign-in lifetime") == [note_id]
        other.forget_note(note_id=note_id, repo=desk.repo.path)
        assert desk.notes("sign-in lifetime") == []


def test_a_note_survives_a_kill_right_after_its_reply(desk):
    """P2"""
    script = f"""
import os, signal
from memory_mcp.actions.home import Home
from memory_mcp.actions.notes import ingest_note
from memory_mcp.settings import load_settings
print(ingest_note(Home(load_settings()), "Kept", {desk.repo.path!r})["id"], flush=True)
os.kill(os.getpid(), {int(getattr(signal, "SIGKILL", signal.SIGTERM))})
"""
    killed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)

    assert killed.returncode
    assert desk.ids("kept") == [killed.stdout.strip()]


def test_a_write_that_fails_is_an_error_and_leaves_nothing(desk):
    """P2"""
    first = desk.save("Kept")
    with desk.agent.home.database.read() as db:
        db.execute("PRAGMA max_page_count = 1")

    with pytest.raises(ToolError, match="disk is full"):
        desk.save("Lost " * 20_000)

    assert desk.ids() == desk.ids("kept lost") == [first]


def test_text_comes_back_unchanged_under_another_locale(shop):
    """P8"""
    legacy = {"LC_ALL": "C", "LANG": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    with server_process(**legacy) as agent:
        agent.ingest_note(text="größe → 大", repo=shop.path)
        assert agent.search_memory(query="größe", repo=shop.path)["notes"][0]["text"] == "größe → 大"

    arguments = [sys.executable, "-m", "memory_mcp", "note", "search", "--repo", shop.path]
    assert (
        "größe → 大".encode()
        in subprocess.run(arguments, capture_output=True, env=os.environ | legacy).stdout
    )


@pytest.mark.parametrize("steps", range(1, len(notes_database.MIGRATIONS)))
def test_an_older_database_is_migrated_without_loss(steps, monkeypatch):
    """P9"""
    with monkeypatch.context() as older:
        older.setattr(notes_database, "MIGRATIONS", notes_database.MIGRATIONS[:steps])
        with closing(NotesDatabase(Path(os.environ["MEMORY_MCP_HOME"]))) as database, database.write() as db:
            db.execute("INSERT INTO repositories (id, name, default_branch) VALUES ('r1', 'shop', 'trunk')")

    assert "in shop on trunk" in command("note", "add", "Kept", "--repo", "shop", "--branch", "main").output


def test_a_newer_database_is_refused_untouched(desk):
    """P9"""
    desk.save("Kept")
    path = desk.agent.home.database.path
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 999")
        before = list(db.iterdump())

        with pytest.raises(ToolError, match="Upgrade memory-mcp"):
            desk.save("From a server that outlived the upgrade")
        assert "Upgrade memory-mcp" in command("note", "search", "--repo", desk.repo.path).output
        assert list(db.iterdump()) == before


def test_reading_notes_needs_neither_numpy_nor_the_sdk():
    script = "import sys, memory_mcp.notes.store, memory_mcp.notes.moves; print(*sys.modules)"

    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split()

    assert "memory_mcp.notes.visibility" in modules
    assert not {"numpy", "mcp"} & set(modules)
