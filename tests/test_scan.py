"""Looking only at what the operating system says was touched misses nothing."""

import os
import random
import shutil
import sys
import time
from contextlib import closing, suppress

import pytest

from memory_mcp.codebase.tree import scan
from memory_mcp.scopes.model import Checkout

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has a feed of changes.")


def shake(root, outside, chance):
    """Do one thing to a tree, as editors, builds and shells do, whether or not it makes sense there."""

    def place():
        return root.joinpath(*chance.choices(["a", "b", "out", "x.py"], k=chance.randint(1, 3)))

    path, other, text = place(), place(), str(chance.random())
    with suppress(OSError):
        match chance.choice(["write", "write", "save", "save", "move", "remove", "folder", "link", "rule"]):
            case "write":
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text)
            case "save":
                path.with_name("saving").write_text(text)
                path.with_name("saving").replace(path)
            case "move":
                path.rename(other)
            case "remove":
                shutil.rmtree(path) if path.is_dir() else path.unlink()
            case "folder":
                path.mkdir()
            case "link":
                os.link(path, link := outside / text)
                link.write_text(text)
            case "rule":
                path.with_name(".gitignore").write_text(chance.choice(["out", "x.py", "!out", ""]))


@pytest.mark.parametrize("seed", range(2))
def test_a_scan_of_what_was_touched_equals_a_scan_of_all(make_repo, tmp_path, monkeypatch, seed):
    # Without the wait for the clock to tick, folders are trusted at once and the short way is taken often.
    monkeypatch.setattr(scan, "_CLOCK_TICK_NS", 0)
    chance, repo = random.Random(seed), make_repo({"a/x.py": "", "b/a/x.py": "", "b/out": ""})
    checkout = Checkout(repo.root, repo.root / ".git")

    with closing(scan.WorkingTree(checkout, {})) as tree:
        for _ in range(100):
            for _ in range(chance.randint(1, 3)):
                shake(repo.root, tmp_path, chance)
            time.sleep(0.011)
            if not tree.is_unchanged():
                tree.scan()
            with closing(scan.WorkingTree(checkout, {})) as fresh:
                fresh.scan()
            assert [(p, e.key) for p, e in tree.entries.items()] == [
                (p, e.key) for p, e in fresh.entries.items()
            ]


def test_a_save_by_rename_asks_git_nothing(agent, make_repo, monkeypatch):
    repo = make_repo({"src/a.py": "def pay(): pass\n"})
    time.sleep(0.05)
    agent.index_codebase(rootPath=repo.path)
    agent.search_code(query="pay", repo=repo.path)
    monkeypatch.setattr(scan, "list_files", None)

    repo.write({"src/a.tmp": "def refund(): pass\n"})
    (repo.root / "src/a.tmp").replace(repo.root / "src/a.py")

    assert agent.search_code(query="refund", repo=repo.path)["hits"][0]["symbol"] == "refund"
