"""An answer reflects the working tree at the moment of the call, and work is done once."""

import os
import random
import shutil

import pytest

from memory_mcp.codebase.index import store
from memory_mcp.codebase.tree import feed, scan
from tests.support import connect


@pytest.fixture(params=["change feed", "stat sweep"], autouse=True)
def way_of_noticing(request, monkeypatch):
    if request.param == "stat sweep":
        monkeypatch.setattr(feed, "_is_local", lambda root: False)


def code(*names):
    return "".join(f"def {name}():\n    return 'marker'\n" for name in names)


def symbols(agent, repo):
    hits = agent.search_code(query="marker", repo=repo.path, limit=100, language="python")["hits"]
    return sorted(f"{hit['file']}::{hit['symbol']}" for hit in hits)


def settle(agent, repo):
    """Ask until nothing is left that makes the next call look at the files anyway."""
    for _ in range(4):
        symbols(agent, repo)


def test_checkout_of_another_branch_is_seen(agent, make_repo):
    """T1"""
    repo = make_repo({"a.py": code("load")})
    repo.git("checkout", "-b", "rename")
    repo.commit({"a.py": code("fetch")})
    with connect(agent.portal) as earlier:
        assert symbols(earlier, repo) == ["a.py::fetch"]
    repo.git("checkout", "main")
    assert symbols(agent, repo) == ["a.py::load"]

    repo.git("checkout", "rename")
    assert symbols(agent, repo) == ["a.py::fetch"]
    assert agent.index_codebase(rootPath=repo.path)["parsed"] == 0


def test_save_by_rename_is_seen_at_once(agent, make_repo):
    """T2"""
    repo = make_repo({"a.py": code("pay")})
    for lines in (10, 20):
        settle(agent, repo)
        repo.write({"a.tmp": "\n" * lines + code("pay")})
        os.replace(repo.root / "a.tmp", repo.root / "a.py")

        hit = agent.search_code(query="pay", repo=repo.path, includeText=True)["hits"][0]
        assert (hit["start"], hit["end"], hit["text"]) == (lines + 1, lines + 2, code("pay").rstrip())


def test_deleted_files_give_no_hits(agent, make_repo):
    """T3"""
    repo = make_repo({"old/a.py": code("a"), "b.py": code("b")})
    settle(agent, repo)
    shutil.rmtree(repo.root / "old")
    assert agent.index_codebase(rootPath=repo.path)["removed"] == 1
    assert symbols(agent, repo) == ["b.py::b"]

    repo.write({"b.py": None})
    assert symbols(agent, repo) == []


def test_worktree_inside_the_checkout_keeps_its_code_to_itself(agent, make_repo):
    """T4"""
    repo = make_repo({"a.py": code("pay")})
    inner = repo.worktree(repo.root / ".worktrees/refunds", "refunds")
    inner.write({"a.py": code("pay", "refund")})

    assert symbols(agent, inner) == ["a.py::pay", "a.py::refund"]
    assert symbols(agent, repo) == ["a.py::pay"]


def test_restart_and_new_worktree_parse_only_what_differs(agent, make_repo, tmp_path):
    """T5"""
    repo = make_repo({f"m{n}.py": code(f"f{n}") for n in range(500)})
    with connect(agent.portal) as earlier:
        assert earlier.index_codebase(rootPath=repo.path)["parsed"] == 500
    assert agent.index_codebase(rootPath=repo.path)["parsed"] == 0

    other = repo.worktree(tmp_path / "other", "other")
    other.write({"m7.py": code("changed")})
    report = agent.index_codebase(rootPath=other.path)
    assert (report["parsed"], report["reused"], report["symbols"]) == (1, 499, 500)


def test_edits_that_keep_size_and_time_are_seen(agent, make_repo):
    """T6"""
    repo = make_repo({"a.py": code("aaa")})
    repo.write({"a.py": code("edited")})
    assert symbols(agent, repo) == ["a.py::edited"]
    repo.git("restore", "a.py")
    assert symbols(agent, repo) == ["a.py::aaa"]

    status = (repo.root / "a.py").stat()
    for name in ("bbb", "ccc", "ddd"):
        repo.write({"a.py": code(name)})
        os.utime(repo.root / "a.py", ns=(status.st_atime_ns, status.st_mtime_ns))
        assert symbols(agent, repo) == [f"a.py::{name}"]


def test_skipped_files_are_counted_but_not_read_again(agent, make_repo, monkeypatch):
    """T7"""
    repo = make_repo({"a.py": code("a"), **{f"{n}.bin": b"\0%d" % n for n in range(200)}})
    with connect(agent.portal) as earlier:
        settle(earlier, repo)
    monkeypatch.setattr(scan, "read_bytes", lambda path: pytest.fail(f"{path} was read"))

    for _ in range(2):
        report = agent.index_codebase(rootPath=repo.path)
        assert (report["skipped"], report["parsed"]) == ({"binary": 200}, 0)


def test_file_in_a_folder_that_was_empty_is_seen(agent, make_repo):
    repo = make_repo({".gitignore": "*.log\n"})
    repo.write({"outer/inner/only.log": ""})
    settle(agent, repo)
    repo.write({"outer/inner/a.py": code("a")})

    assert symbols(agent, repo) == ["outer/inner/a.py::a"]


@pytest.mark.parametrize("rules", [".gitignore", ".git/info/exclude"])
def test_changed_ignore_rules_are_seen(agent, make_repo, rules):
    repo = make_repo()
    repo.write({rules: ".gitignore\n", "a.py": code("a")})
    settle(agent, repo)
    repo.write({rules: ".gitignore\na.py\n"})
    assert symbols(agent, repo) == []

    settle(agent, repo)
    repo.git("add", "-f", "a.py")
    assert symbols(agent, repo) == ["a.py::a"]


def test_write_through_a_hard_link_is_seen(agent, make_repo, tmp_path):
    repo = make_repo({"a.py": code("a")})
    os.link(repo.root / "a.py", tmp_path / "twin")
    settle(agent, repo)
    (tmp_path / "twin").write_text(code("b"))

    assert symbols(agent, repo) == ["a.py::b"]


def test_rebuild_parses_everything_and_other_servers_follow(agent, make_repo):
    repo = make_repo({"a.py": code("a"), "b.py": code("b")})
    settle(agent, repo)
    with connect(agent.portal) as other:
        assert other.index_codebase(rootPath=repo.path, incremental=False)["parsed"] == 2

    assert symbols(agent, repo) == ["a.py::a", "b.py::b"]


@pytest.mark.parametrize("harm", ["delete", "overwrite"])
def test_index_heals_itself(agent, make_repo, harm):
    repo = make_repo({"a.py": code("a")})
    folder = agent.home.settings.index_folder
    with connect(agent.portal) as earlier:
        earlier.index_codebase(rootPath=repo.path, wait=True)
    if harm == "delete":
        settle(agent, repo)
        shutil.rmtree(folder)
    else:
        for path in folder.rglob("*.db"):
            path.write_bytes(path.read_bytes()[:100] + b"damage" * 5000)

    assert symbols(agent, repo) == ["a.py::a"]
    assert agent.index_codebase(rootPath=repo.path, wait=True)["pending"] == 0


def test_parses_that_nothing_holds_are_collected(agent, make_repo, monkeypatch):
    monkeypatch.setattr(store, "SPARE_BLOBS", 3)
    repo = make_repo({"a.py": code("a")})
    for n in range(30):
        repo.write({"a.py": code(f"edit{n}")})
        assert symbols(agent, repo) == [f"a.py::edit{n}"]

    (path,) = agent.home.settings.index_folder.glob("*/index.db")
    with store.IndexStore(path.parent).database.read() as db:
        assert db.execute("SELECT count(*) FROM blobs").fetchone()[0] <= 8


def test_the_index_of_a_deleted_repository_goes_after_a_week(agent, make_repo):
    repos = {name: make_repo({"a.py": code(name)}, name) for name in ("kept", "gone", "just_gone", "new")}
    folder = agent.home.settings.index_folder
    indexes = {}
    for name in ("kept", "gone", "just_gone"):
        with connect(agent.portal) as earlier:
            earlier.index_codebase(rootPath=repos[name].path)
        (indexes[name],) = set(folder.glob("*/index.db")) - set(indexes.values())
    for name in ("kept", "gone"):
        os.utime(indexes[name], (0, 0))
    for name in ("gone", "just_gone"):
        shutil.rmtree(repos[name].root)

    agent.index_codebase(rootPath=repos["new"].path)

    assert [name for name, path in indexes.items() if path.parent.exists()] == ["kept", "just_gone"]


@pytest.mark.parametrize("seed", range(2))
def test_any_sequence_of_changes_matches_the_disk(agent, make_repo, seed):
    chance = random.Random(seed)
    repo = make_repo()
    folders = ["a", "a/b", "c", "c/d/e"]
    for step in range(60):
        files = sorted(repo.root.rglob("*.py"))
        folder, target = (repo.root / chance.choice(folders) for _ in range(2))
        match chance.choice(["write", "write", "edit", "delete", "move", "move folder", "commit", "rest"]):
            case "write":
                repo.write({folder / f"m{step % 5}.py": code(f"f{step % 7}")})
            case "edit" if files:
                chance.choice(files).write_text(code(f"g{step}"))
            case "delete" if files:
                chance.choice(files).unlink()
            case "move" if files:
                os.renames(chance.choice(files), folder / "moved.py")
            case "move folder" if folder.exists() and not target.exists() and folder not in target.parents:
                os.renames(folder, target)
            case "commit":
                repo.commit()
            case _:
                settle(agent, repo)
        on_disk = [
            f"{path.relative_to(repo.root).as_posix()}::{path.read_text()[4:].partition('(')[0]}"
            for path in repo.root.rglob("*.py")
        ]
        assert symbols(agent, repo) == sorted(on_disk), step
