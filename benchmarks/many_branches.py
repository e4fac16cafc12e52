"""What calls cost as branches and worktrees grow in number.

    python benchmarks/many_branches.py CHECKOUT

It works in a temporary clone. Each branch forks from one of the last 500 commits, and has a commit of its
own and 20 notes. Tools are called over stdio, and commands are timed with their start.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from stdio_client import StdioClient

from memory_mcp.cli.hooks.place import locate
from memory_mcp.notes import store
from memory_mcp.notes.model import Note

SIZES = [(5, 1), (50, 2), (500, 20)]
NOTES = 20
PROGRAM = [sys.executable, "-m", "memory_mcp"]


def git(root: Path, *arguments: object, stdin: str = "") -> str:
    command = ["git", "-C", str(root), *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, check=True).stdout


def build(source: Path, folder: Path, branches: int, worktrees: int) -> list[Path]:
    clone = folder / "clone"
    git(folder, "clone", "--shared", source, clone)
    bases = git(clone, "rev-list", "--first-parent", "-500", "HEAD").split()
    chance = random.Random(0)
    commits = (
        f"commit refs/heads/b{n}\ncommitter A <a@example.com> now\ndata 0\nfrom {chance.choice(bases)}\n"
        f"M 100644 inline work{n}.py\ndata <<END\ndef work{n}(): pass\nEND\n"
        for n in range(branches)
    )
    git(clone, "fast-import", "--date-format=now", stdin="\n".join(commits))
    database, scope = locate(folder / "home", str(clone))
    with database.write() as db:
        for n in range(branches * NOTES):
            ids = dict.fromkeys(("id", "lineage"), store.new_id())
            text = f"The replica of shard {n} lags behind after a failover."
            store.insert(db, Note(**ids, repository=scope.repository.id, scope=f"b{n // NOTES}", text=text))
    database.close()
    for n in range(worktrees):
        git(clone, "worktree", "add", folder / f"tree{n}", f"b{n}")
    return [folder / f"tree{n}" for n in range(worktrees)]


def milliseconds(action: Callable[[int], object], repeats: int) -> float:
    times = []
    for number in range(repeats):
        start = time.perf_counter()
        action(number)
        times.append((time.perf_counter() - start) * 1000)
    return median(times)


def measure(source: Path, folder: Path, branches: int, worktrees: int) -> dict[str, float]:
    trees = [str(tree) for tree in build(source, folder, branches, worktrees)]
    environment = {"MEMORY_MCP_HOME": str(folder / "home"), "STALE_BRANCH_DAYS": "0"}
    event = json.dumps({"session_id": "s", "cwd": trees[0], "prompt": "why does the replica of shard 3 lag?"})

    def command(*arguments: str) -> Callable[[int], object]:
        options = {"input": event.encode(), "env": os.environ | environment, "capture_output": True}
        return lambda _: subprocess.run([*PROGRAM, *arguments], check=True, **options)

    with StdioClient([*PROGRAM, "serve"], environment) as client:

        def tool(name: str, **arguments: object) -> Callable[[int], object]:
            return lambda n: client.call(name, **{"repo": trees[n % len(trees)], **arguments})

        search = tool("search_code", query="replica failover")
        for n in range(worktrees):
            search(n)
        actions = {
            "search_code, each worktree in turn": (search, 41),
            "search_memory by path": (tool("search_memory", query="replica lag"), 41),
            "search_memory by name and branch": (tool("search_memory", repo="clone", branch="b3"), 41),
            "list_stale_scopes, first": (tool("list_stale_scopes"), 1),
            "list_stale_scopes, again": (tool("list_stale_scopes"), 5),
            "get_briefing": (tool("get_briefing"), 5),
            "review_notes": (tool("review_notes"), 5),
            "hook prompt": (command("hook", "prompt"), 5),
            "hook session-start": (command("hook", "session-start"), 3),
            "prune --stale --yes": (command("prune", "--stale", "--yes"), 1),
        }
        return {name: milliseconds(*action) for name, action in actions.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checkout", type=lambda path: Path(path).resolve())
    source = parser.parse_args().checkout
    columns = []
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            columns.append(measure(source, Path(folder), *size))
    print(f"{'ms, for branches / worktrees':<36}" + "".join(f"{f'{b} / {w}':>10}" for b, w in SIZES))
    for name in columns[0]:
        print(f"{name:<36}" + "".join(f"{column[name]:>10.1f}" for column in columns))


if __name__ == "__main__":
    main()
