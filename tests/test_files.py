"""Which files are indexed, and how they are read."""

import os
import random
import subprocess
import threading

import pytest

from tests.support import Repo, ToolError


def code(name):
    return f"def {name}():\n    return 'marker'\n"


def indexed(agent, repo):
    return sorted(
        {hit["file"] for hit in agent.search_code(query="marker", repo=repo.path, limit=100)["hits"]}
    )


@pytest.fixture(params=["git", "plain folder"])
def project(request, tmp_path, agent):
    """Return a function that writes files, uncommitted, with or without git, and indexes them."""

    def make(files):
        repo = Repo(tmp_path / "shop")
        repo.write(files)
        if request.param == "git":
            repo.git("init", "-b", "main")
        repo.report = agent.index_codebase(rootPath=repo.path)
        return repo

    return make


def test_ignore_files_apply_where_they_stand(agent, project):
    """F1"""
    files = {f"{folder}/a.py": code("a") for folder in ("logs", "app/logs", "ui/out")}
    repo = project({".gitignore": "/logs\n", "ui/.gitignore": "out/\n", **files})

    assert indexed(agent, repo) == ["app/logs/a.py"]


@pytest.mark.parametrize("rules", ["*\n!*/\n!*.py\n", "\ufeff*\r\n\r\n!*/\r\n!*.py"])
def test_negated_rules_bring_files_back(agent, project, rules):
    """F2"""
    repo = project({".gitignore": rules, "a/b/c.py": code("c"), "a/x.js": "marker()\n"})

    assert indexed(agent, repo) == ["a/b/c.py"]


def test_folder_let_back_in_keeps_the_other_rules(agent, project):
    files = {path: code("a") for path in ("gen/a.py", "gen/keep/b.py", "gen/keep/c.tmp.py", "lib/gen/d.py")}
    repo = project({".gitignore": "*.tmp.py\ngen/*\n!gen/keep/\n[\n", **files})

    assert indexed(agent, repo) == ["gen/keep/b.py", "lib/gen/d.py"]


def test_tracked_and_new_files_are_indexed_wherever_they_are(agent, make_repo):
    """F3"""
    tracked = [f"{folder}/a.py" for folder in ("build", "node_modules/kept", "target", "vendor")]
    repo = make_repo({".gitignore": "forced.py\n", **{path: code("a") for path in tracked}})
    repo.write({"forced.py": code("forced"), "new.py": code("new")})
    repo.git("add", "-f", "forced.py")

    assert indexed(agent, repo) == sorted([*tracked, "forced.py", "new.py"])


def test_untracked_dependencies_are_skipped_and_counted(agent, project):
    repo = project(
        {
            "app.py": code("app"),
            "web/node_modules/left/pad.js": "marker()\n",
            "myenv/pyvenv.cfg": "home = /usr\n",
            "myenv/bin/tool.py": code("tool"),
        }
    )

    assert indexed(agent, repo) == ["app.py"]
    assert repo.report["skipped"] == {"dependency_folder": 2}


def test_links_are_never_followed(agent, project, tmp_path):
    """F4"""
    (tmp_path / "outside.py").write_text(code("outside"))
    repo = project({"pkg/a.py": code("a")})
    os.symlink("..", repo.root / "pkg/up")
    os.symlink("nowhere", repo.root / "dangling.py")
    os.symlink(tmp_path / "outside.py", repo.root / "k.py")

    assert indexed(agent, repo) == ["pkg/a.py"]
    assert agent.index_codebase(rootPath=repo.path)["skipped"] == {"symlink": 3}


def test_tracked_folder_replaced_by_a_link_leaks_nothing(agent, make_repo, tmp_path):
    repo = make_repo({"pkg/a.py": code("a")})
    assert indexed(agent, repo) == ["pkg/a.py"]
    (repo.root / "pkg").rename(tmp_path / "elsewhere")
    os.symlink(tmp_path / "elsewhere", repo.root / "pkg")

    assert indexed(agent, repo) == []


def test_paths_come_back_as_on_disk(agent, project):
    """F5"""
    paths = ["-rf.py", ':odd/it\'s "here".py', "café.py", "資料/注文 一覧.py"]
    repo = project({path: code("a") for path in paths})

    assert indexed(agent, repo) == paths


def test_name_that_is_not_unicode_is_counted(agent, project):
    repo = project({"a.py": code("a"), os.fsdecode(b"caf\xe9.py"): code("b")})

    assert repo.report["skipped"] == {"unreadable_name": 1}


def test_checked_out_submodule_is_searchable(agent, make_repo):
    """F6"""
    library, repo = make_repo({"lib.py": code("lib")}, name="library"), make_repo()
    for name in ("full", "empty"):
        repo.git("-c", "protocol.file.allow=always", "submodule", "add", library.path, name)
    repo.commit()
    repo.git("submodule", "deinit", "-f", "empty")
    assert indexed(agent, repo) == ["full/lib.py"]

    repo.git("-c", "protocol.file.allow=always", "submodule", "update", "--init", "empty")
    assert indexed(agent, repo) == ["empty/lib.py", "full/lib.py"]


def test_repository_is_only_read_while_commits_run(agent, make_repo):
    """F8"""
    repo = make_repo({f"m{n}.py": code(f"f{n}") for n in range(30)})
    failures = []

    def commit():
        for _ in range(25):
            result = subprocess.run(["git", "commit", "-aq", "--allow-empty", "-m", "x"], cwd=repo.root)
            failures.append(result.returncode)

    committer = threading.Thread(target=commit)
    committer.start()
    while committer.is_alive():
        assert len(indexed(agent, repo)) == 30
    assert failures == [0] * 25

    def state():
        return {path: path.stat().st_mtime_ns for path in repo.root.rglob("*")}

    os.utime(repo.root / "m0.py")
    before = state()
    agent.index_codebase(rootPath=repo.path, incremental=False)
    assert state() == before


def test_nothing_from_the_repository_is_run(agent, make_repo, tmp_path, monkeypatch):
    repo = make_repo({"a.py": code("a"), ".gitattributes": "* filter=x\n"})
    trace = tmp_path / "ran"
    for setting in ("core.fsmonitor", "filter.x.clean"):
        repo.git("config", setting, f"touch {trace}")
    repo.write({"a.py": code("b"), "numpy.py": f"open({str(trace)!r}, 'w')", "empty/.gitignore": "*\n"})
    monkeypatch.chdir(repo.root)

    assert indexed(agent, repo) == ["a.py"]
    assert not trace.exists()


SOURCE = "import os\n# año\ndef total():\n    return 1\n"


@pytest.mark.parametrize(
    "content",
    [
        *(SOURCE.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "latin-1")),
        SOURCE.replace("\n", "\r\n").encode(),
        SOURCE.replace("\n", "\r\n", 2).rstrip().encode(),
        SOURCE.replace("año", "año \f \u2028 x").encode(),
    ],
)
def test_file_reads_the_same_however_it_was_saved(agent, make_repo, content):
    """R1, R2"""
    repo = make_repo({"a.py": content})

    for query in ("total", "año"):
        hit = agent.search_code(query=query, repo=repo.path, includeText=True)["hits"][0]
        assert (hit["symbol"], hit["start"], hit["end"]) == ("total", 3, 4)
        assert hit["text"] == "def total():\n    return 1"


def test_wide_characters_shift_nothing(agent, make_repo):
    """R3"""
    repo = make_repo({"a.py": "# 🚚 配送\ndef ship_order():\n    return '📦'\n"})

    hit = agent.search_code(query="ship_order", repo=repo.path, includeText=True)["hits"][0]
    assert (hit["symbol"], hit["text"]) == ("ship_order", "def ship_order():\n    return '📦'")


KEY_BODY = "marker" + "Qk9HVVM" * 9
KEY = f"-----BEGIN RSA PRIVATE KEY-----\n{KEY_BODY}\n{KEY_BODY}\n-----END RSA PRIVATE KEY-----\n"


def test_unfit_files_are_skipped_and_counted(agent, make_repo):
    """R4"""
    repo = make_repo(
        {
            "logo.png": b"\x89PNG\r\n\x1a\n\0\0 marker " + random.Random(1).randbytes(500),
            "app.js": "marker();" * 35_000,
            "dump.sql": "marker\n" * 400_000,
            ".env": "TOKEN=marker\n",
            "config/.env.production": "TOKEN=marker\n",
            "server.pem": KEY,
            "deploy": KEY,
            ".env.example": "TOKEN=marker\n",
        }
    )

    report = agent.index_codebase(rootPath=repo.path)
    assert report["skipped"] == {"binary": 1, "minified": 1, "too_large": 1, "secret": 4}
    assert indexed(agent, repo) == [".env.example"]


def test_key_inside_source_is_withheld_and_lines_keep_their_numbers(agent, make_repo):
    repo = make_repo({"a.py": f'def sign():\n    return """{KEY}"""\n\n\ndef verify():\n    pass\n'})

    reply = agent.search_code(query="sign verify", repo=repo.path, includeText=True)
    assert {hit["symbol"]: hit["start"] for hit in reply["hits"]} == {"sign": 1, "verify": 9}
    assert KEY_BODY not in str(reply)


def test_broken_files_do_not_harm_the_rest(agent, make_repo):
    """R5"""
    repo = make_repo(
        {
            "deep.js": "x = " + "[\n" * 20_000 + "]\n" * 20_000,
            "broken.py": "def broken(:\n  ???\n\ndef whole():\n    pass\n",
            "sound.py": "class Sound:\n    def play(self):\n        pass\n",
        }
    )

    assert agent.index_codebase(rootPath=repo.path)["files"] == 3
    assert agent.search_code(query="play", repo=repo.path)["hits"][0]["symbol"] == "Sound.play"
    assert agent.search_code(query="broken", repo=repo.path)["hits"][0]["file"] == "broken.py"


def test_too_many_files_are_refused(agent, project, monkeypatch):
    monkeypatch.setattr("memory_mcp.codebase.tree.walk.MAX_FILES", 2)

    with pytest.raises(ToolError, match="more than 2 files"):
        project({f"{n}.py": code("a") for n in range(3)})
