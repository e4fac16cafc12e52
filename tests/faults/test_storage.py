"""Disks that are full or read-only, files that are damaged, and the backups."""

import json
import os
import random
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from memory_mcp.database import backups
from memory_mcp.database import notes as notes_database
from memory_mcp.database.notes import NotesDatabase
from tests.support import ToolError, command, connect
from tests.test_server import many_files, raw_server, send

PAGE = 4096
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits and capabilities")


@pytest.fixture
def home():
    return Path(os.environ["MEMORY_MCP_HOME"])


def call(server, tool, **arguments):
    send(server, 1, "tools/call", name=tool, arguments=arguments)
    result = json.loads(server.stdout.readline())["result"]
    if result.get("isError"):
        raise ToolError(result["content"][0]["text"])
    return json.loads(result["content"][0]["text"])


def add(repo, text):
    result = command("note", "add", text, "--repo", repo.path)
    assert result.exit_code == 0, result.output


def texts(repo):
    return [
        note["text"]
        for note in json.loads(command("note", "search", "--repo", repo.path, "--json").output)["notes"]
    ]


@linux_only
def test_a_full_disk_gives_errors_and_the_same_server_goes_on_when_there_is_room(shop):
    import resource

    shop.write(many_files(3))
    with raw_server() as server:
        call(server, "ingest_note", text="Before", repo=shop.path)
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))

        with pytest.raises(ToolError, match="disk has room"):
            call(server, "ingest_note", text="Lost", repo=shop.path)
        shop.write({"new.py": "def refund(): pass\n"})
        with pytest.raises(ToolError, match="disk has room"):
            call(server, "search_code", query="refund", repo=shop.path)
        assert [
            note["text"] for note in call(server, "search_memory", query="before", repo=shop.path)["notes"]
        ] == ["Before"]

        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        call(server, "ingest_note", text="After", repo=shop.path)
        assert call(server, "search_code", query="refund", repo=shop.path)["hits"][0]["symbol"] == "refund"
    assert texts(shop) == ["After", "Before"]


@linux_only
@pytest.mark.parametrize("is_new", [True, False])
def test_a_read_only_home_gives_an_error(shop, home, is_new):
    home.mkdir()
    if not is_new:
        add(shop, "Before")
    # Root may write anywhere, unless it gives up that right.
    as_user = ["setpriv", "--bounding-set=-all"] if os.geteuid() == 0 else []
    subprocess.run(["chmod", "-R", "a-w", home], check=True)

    for arguments in (["note", "add", "Lost"], ["search", "shop"]):
        program = [*as_user, sys.executable, "-m", "memory_mcp", *arguments]
        result = subprocess.run(program, cwd=shop.root, capture_output=True, text=True)
        assert (result.returncode, result.stdout) == (1, "")
        assert "MEMORY_MCP_HOME is writable" in result.stderr
        assert "Traceback" not in result.stderr

    subprocess.run(["chmod", "-R", "u+w", home], check=True)
    assert texts(shop) == ([] if is_new else ["Before"])


def test_an_index_that_is_damaged_anywhere_heals_itself(agent, make_repo, home, tmp_path):
    repo = make_repo(many_files(4, functions=10))

    def answers(agent):
        hits = agent.search_code(query="charge f2_7", repo=repo.path)["hits"]
        outlines = [agent.read_code(entity=f"m{n}.py", repo=repo.path)["outline"] for n in range(4)]
        return hits[0]["symbol"], hits[0]["start"], outlines

    with connect(agent.portal) as first:
        first.index_codebase(rootPath=repo.path, wait=True)
        expected = answers(first)
    shutil.copytree(home / "index", tmp_path / "sound")
    chance = random.Random(0)
    files = {path: path.read_bytes() for path in sorted((home / "index").rglob("*.db"))}
    pages = [(path, start) for path, data in files.items() for start in range(0, len(data), PAGE)]

    for path, start in pages:
        shutil.rmtree(home / "index")
        shutil.copytree(tmp_path / "sound", home / "index")
        # Mostly inside a row, where SQLite itself notices nothing.
        data = files[path]
        place = chance.choice([n for n in range(start, start + PAGE - 8) if data[n]] or [start])
        path.write_bytes(data[:place] + chance.randbytes(8) + data[place + 8 :])
        with connect(agent.portal) as later:
            assert answers(later) == expected, (path.name, place)


@pytest.mark.parametrize("harm", ["header", "pages", "cut short", "emptied"])
def test_damaged_notes_are_left_alone_and_the_advice_brings_them_back(agent, shop, home, tmp_path, harm):
    add(shop, "Kept")
    assert texts(shop) == ["Kept"]
    (backup,) = backups.existing(home)
    data = (home / "notes.db").read_bytes()
    damaged = {
        "header": b"damage" + data[6:],
        "pages": data[:PAGE] + b"\xff" * (len(data) - PAGE),
        "cut short": data[: len(data) // 2],
        "emptied": b"",
    }[harm]
    (home / "notes.db").write_bytes(damaged)

    for tool, arguments in (
        ("ingest_note", {"text": "Lost"}),
        ("search_memory", {}),
        ("search_code", {"query": "a"}),
    ):
        with pytest.raises(ToolError, match="is damaged") as refusal:
            agent.call(tool, repo=shop.path, **arguments)
        assert str(backup) in str(refusal.value)

    assert (home / "notes.db").read_bytes() == damaged
    for path in home.glob("notes.db*"):
        shutil.move(path, tmp_path)
    shutil.copy(backup, home / "notes.db")
    assert [note["text"] for note in agent.search_memory(repo=shop.path)["notes"]] == ["Kept"]


def test_a_backup_is_made_each_day_and_seven_are_kept(desk, home, wait_days):
    for day in range(9):
        desk.save(f"Day {day}")
        wait_days(1)
    desk.notes()

    copies = backups.existing(home)

    assert len(copies) == 7
    assert copies[-1].name == f"notes-{backups.today()}.db"
    assert b"Day 8" in copies[-1].read_bytes()


def test_a_migration_is_backed_up_first_and_is_all_or_nothing(shop, home, tmp_path, monkeypatch):
    add(shop, "Kept")
    (step := tmp_path / "step.sql").write_text("DELETE FROM notes; no such statement;")
    steps = notes_database.MIGRATIONS

    with monkeypatch.context() as newer, closing(NotesDatabase(home)) as database:
        newer.setattr(notes_database, "MIGRATIONS", [*steps, step])
        with pytest.raises(Exception, match="syntax error"), database.read():
            pass

    (backup,) = home.glob(f"backups/*-format-{len(steps)}.db")
    assert b"Kept" in backup.read_bytes()
    assert texts(shop) == ["Kept"]


def test_many_first_starts_at_once_make_one_home(shop, tmp_path):
    """Each waits for a line, so that all reach the empty home in the same moment."""
    script = """
import sys
from pathlib import Path
from memory_mcp.cli.hooks.place import locate
for home in sys.stdin:
    print(locate(Path(home.strip()), ".")[1].repository.id, flush=True)
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": shop.root}
    processes = [subprocess.Popen([sys.executable, "-c", script], **pipes) for _ in range(6)]
    try:
        for attempt in range(10):
            for process in processes:
                print(tmp_path / f"homes/{attempt}", file=process.stdin, flush=True)
            (repository,) = {process.stdout.readline() for process in processes}
            assert repository
    finally:
        for process in processes:
            process.communicate()


@pytest.mark.skipif(sys.platform == "win32", reason="has no modes")
@pytest.mark.parametrize("made_by", ["memory-mcp", "the user"])
def test_the_home_is_private(shop, home, made_by):
    if made_by == "the user":
        home.mkdir()
        home.chmod(0o755)

    add(shop, "Private")

    assert home.stat().st_mode & 0o777 == 0o700


def test_notes_live_in_the_home_and_in_no_cache(shop, user_home, monkeypatch):
    """U7"""
    monkeypatch.delenv("MEMORY_MCP_HOME")
    monkeypatch.setenv("XDG_CACHE_HOME", str(user_home / ".cache"))
    add(shop, "Kept")

    for path in [*user_home.glob("*"), user_home / ".memory-mcp/index"]:
        if path.name != ".memory-mcp":
            shutil.rmtree(path, ignore_errors=True)

    assert (user_home / ".memory-mcp/notes.db").exists()
    assert texts(shop) == ["Kept"]


def test_a_note_is_saved_once_though_all_derived_data_is_damaged(desk, shop, home):
    shop.write(many_files(1))
    add(shop, "Before `f0_1`")
    for path in (home / "index").rglob("*.db"):
        path.write_bytes(b"damage" * 5000)

    assert desk.ingest_note(text="After `f0_1`")["anchors"] == ["m0.py::f0_1"]
    assert desk.texts() == ["After `f0_1`", "Before `f0_1`"]


def test_a_command_heals_a_damaged_index_too(shop, home):
    shop.write(many_files(1))
    add(shop, "Before `f0_1`")

    for arguments in (["search", "f0_1"], ["note", "search", "f0_1"], ["note", "add", "After"]):
        for path in (home / "index").rglob("*.db"):
            path.write_bytes(b"damage" * 5000)
        assert command(*arguments, "--repo", shop.path).exit_code == 0
