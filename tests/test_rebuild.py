"""However a checkout came to be as it is, its graph is that of a rebuild."""

import random
import re

import pytest

from memory_mcp.codebase.graph import CodeGraph
from tests.graphs import graph, neighbours, whole
from tests.support import connect
from tests.test_languages import FIXTURES, load

STEPS = 30


def everything(code):
    # Counts come first, so that the next graph has links to inherit.
    counts, files = dict(code.import_counts()), list(code.snapshot.files)
    ids = [node.id for path in files for node in code.file_graph(path)[0]]
    related = {path: code.related_files([path], 5) for path in files}
    return counts, related, whole(code, "in"), whole(code, "out"), {n: code.unresolved(n) for n in ids}


def disturb(repo, files, chance):
    """Make one random change, of the kinds that people make."""
    paths = sorted(set(repo.git("ls-files", "-co").split("\n")) - set(repo.git("ls-files", "-d").split("\n")))
    path, original = chance.choice(paths or list(files)), chance.choice(list(files))
    text = (repo.root / path).read_text(encoding="utf-8") if paths else ""
    lines, words = text.split("\n"), re.findall(r"\w+", text) or ["x"]
    move = chance.choice(["cut", "paste", "rename", "rename", "restore", "restore", "move", "delete", "git"])
    if move == "cut":
        del lines[chance.randrange(len(lines))]
        repo.write({path: "\n".join(lines)})
    elif move == "paste":
        repo.write({path: text + chance.choice(files[original].splitlines()) + "\n"})
    elif move == "rename":
        repo.write({path: re.sub(rf"\b{chance.choice(words)}\b", chance.choice(words), text)})
    elif move == "restore" or not paths:
        repo.write({original: files[original]})
    elif move == "move":
        repo.write({path: None, chance.choice(["moved/", "x"]) + path: text})
    elif move == "delete":
        repo.write({path: None})
    else:
        repo.commit()
        repo.git("checkout", "--detach", chance.choice(repo.git("rev-list", "--all").split()))


@pytest.mark.parametrize("seed", range(4))
def test_after_any_changes_the_graph_equals_a_rebuild(agent, make_repo, tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    files = {path: text for fixture in FIXTURES[seed::4] for path, text in load(fixture)[0].items()}
    repo = make_repo(files)

    for _ in range(STEPS):
        disturb(repo, files, chance)
        code = graph(agent, repo)
        assert everything(code) == everything(CodeGraph(code.snapshot, None))

    monkeypatch.setenv("MEMORY_MCP_HOME", str(tmp_path / "fresh"))
    with connect(agent.portal) as fresh:
        assert everything(graph(fresh, repo)) == everything(code)


def test_a_caller_that_is_left_alone_follows_its_callee(agent, make_repo):
    """G3"""
    repo = make_repo({"a.py": "import b\ndef pay(): b.rate()\n", "b.py": ""})

    for files, expected in [
        ({}, set()),
        ({"b.py": "def rate(): pass\n"}, {"b.py::rate"}),
        ({"b.py": "\n\ndef rate(): return 2\n"}, {"b.py::rate"}),
        ({"b.py": "from c import rate\n", "c.py": "def rate(): pass\n"}, {"c.py::rate"}),
        ({"c.py": ""}, set()),
    ]:
        repo.write(files)
        assert neighbours(agent, repo, "pay", "CALLS", "out") == expected
