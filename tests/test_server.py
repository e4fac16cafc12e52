"""The server as clients meet it: its tool list, its refusals, and real processes over stdio."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from memory_mcp.codebase.index import pool
from tests.support import SERVER_COMMAND, ToolError, connect, server_process

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def many_files(count, functions=40):
    body = "def f{n}_{k}(order):\n    return charge(order, {k})\n"
    return {f"m{n}.py": "".join(body.format(n=n, k=k) for k in range(functions)) for n in range(count)}


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.005)
    return result


@contextmanager
def raw_server(**environment):
    """Start a server whose pipes the test holds, and shake hands."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(SERVER_COMMAND, env={**os.environ, **environment}, **pipes) as process:
        try:
            client = {"name": "test", "version": "1"}
            send(process, 0, "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
            assert "result" in json.loads(process.stdout.readline())
            send(process, None, "notifications/initialized")
            yield process
        finally:
            process.kill()


def send(process, number, method, **params):
    message = {"jsonrpc": "2.0", "method": method, "params": params} | (
        {} if number is None else {"id": number}
    )
    process.stdin.write(json.dumps(message).encode() + b"\n")
    process.stdin.flush()


def start_indexing(process, repo):
    """Return once some files are stored."""
    send(process, 1, "tools/call", name="index_codebase", arguments={"rootPath": repo.path})
    home = Path(os.environ["MEMORY_MCP_HOME"])
    until(lambda: any(path.stat().st_size > 500_000 for path in home.rglob("index.db-wal")))


def children(pid):
    return [int(n) for path in Path(f"/proc/{pid}/task").glob("*/children") for n in path.read_text().split()]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def test_tool_list_is_small_and_plain(agent):
    """U6"""
    tools = agent.tools()

    assert len(tools) <= 16
    listing = [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools]
    assert len(json.dumps(listing, separators=(",", ":"))) < 14_000
    for tool in tools:
        assert tool.input_schema["type"] == "object"
        for schema in tool.input_schema["properties"].values():
            assert isinstance(schema["type"], str)
            assert schema["description"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"query": None}, "needs `query`"),
        ({"query": " "}, "`query` is empty"),
        ({"query": "x" * 5000}, "Shorten it"),
        ({"querry": "x"}, "no argument `querry`. It takes: query"),
        ({"limit": "ten"}, "`limit` is wrong.*integer"),
        ({"limit": True}, "`limit` is wrong"),
        ({"limit": 0}, "from 1 to 100"),
        ({"repo": "/no/such/folder"}, "/no/such/folder"),
        ({"path": "/elsewhere"}, "outside"),
    ],
)
def test_bad_arguments_are_refused_with_the_next_step(agent, make_repo, arguments, message):
    with pytest.raises(ToolError, match=message):
        agent.search_code(**{"query": "x", "repo": make_repo().path, **arguments})


def test_relative_root_is_refused(agent):
    with pytest.raises(ToolError, match="absolute path"):
        agent.index_codebase(rootPath="src")


def test_slow_first_index_answers_in_part_and_goes_on(agent, make_repo):
    """P6"""
    repo = make_repo(many_files(300))
    with connect(agent.portal, time_limit=0.01) as hurried:
        first = hurried.search_code(query="charge", repo=repo.path)
        assert first["partial"] is True
        assert "Indexing goes on" in " ".join(first["warnings"])

        until(lambda: "partial" not in hurried.index_codebase(rootPath=repo.path))
        assert hurried.index_codebase(rootPath=repo.path)["files"] == 300


def test_kill_halfway_through_an_index_leaves_nothing_wrong(agent, make_repo):
    """P3"""
    repo = make_repo(many_files(600))
    with raw_server() as process:
        start_indexing(process, repo)

    resumed = agent.index_codebase(rootPath=repo.path)
    found = agent.search_code(query="f599_39", repo=repo.path)["hits"][0]
    rebuilt = agent.index_codebase(rootPath=repo.path, incremental=False)
    assert 0 < resumed["parsed"] < 600
    assert (resumed["files"], resumed["symbols"]) == (rebuilt["files"], rebuilt["symbols"]) == (600, 24_000)
    assert (found["file"], found["symbol"], found["start"]) == ("m599.py", "f599_39", 79)


def test_write_ahead_logs_stay_small_beside_idle_servers(agent, make_repo):
    """P4"""
    repo = make_repo(many_files(3))
    with ExitStack() as stack:
        for _ in range(3):
            stack.enter_context(server_process()).search_code(query="charge", repo=repo.path)
        for n in range(500):
            repo.write({"m0.py": f"def edit{n}():\n    pass\n"})
            assert agent.search_code(query=f"edit{n}", repo=repo.path)["hits"][0]["symbol"] == f"edit{n}"

        assert max(path.stat().st_size for path in agent.home.settings.home.rglob("*-wal")) < 6 << 20


@linux_only
@pytest.mark.parametrize("ending", ["input closed", "terminated", "killed"])
def test_server_and_its_children_end_in_the_middle_of_an_index(make_repo, ending):
    """P5"""
    repo = make_repo(many_files(1500))
    with raw_server() as process:
        start_indexing(process, repo)
        workers = children(process.pid)
        if ending == "input closed":
            process.stdin.close()
            assert process.wait(timeout=20) == 0
        else:
            process.send_signal(signal.SIGKILL if ending == "killed" else signal.SIGTERM)

        assert workers
        until(lambda: not any(map(is_running, [process.pid, *workers])), seconds=20)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell script")
def test_git_that_reads_its_input_cannot_disturb_the_protocol(make_repo, tmp_path):
    """P7"""
    repo = make_repo(many_files(1))
    stand_in = tmp_path / "bin/git"
    stand_in.parent.mkdir()
    stand_in.write_text(
        f'#!/bin/sh\ncat > "$0.$$"\necho noise >&2\nexec {shutil.which("git")} "$@" < "$0.$$"\n'
    )
    stand_in.chmod(0o755)

    with raw_server(PATH=f"{stand_in.parent}{os.pathsep}{os.environ['PATH']}") as process:
        for number in (1, 2):
            send(
                process,
                number,
                "tools/call",
                name="search_code",
                arguments={"query": "f0_1", "repo": repo.path},
            )
        replies = [json.loads(process.stdout.readline()) for _ in range(2)]
        process.stdin.close()

        assert process.stdout.read() == b""
    assert sorted(reply["id"] for reply in replies) == [1, 2]
    assert all("f0_1" in reply["result"]["content"][0]["text"] for reply in replies)


@pytest.mark.parametrize("fault", ["os.abort()", "time.sleep(60)", "1 / 0"])
def test_parser_that_crashes_or_hangs_costs_one_file(agent, make_repo, monkeypatch, fault):
    faulty_worker = f"""
import os, time
from memory_mcp.codebase.index import worker
parse, worker.BATCH_SECONDS = worker.parse, 2
worker.parse = lambda key, data, language: {fault} if b"poison" in data else parse(key, data, language)
worker.main()
"""
    monkeypatch.setattr(pool, "WORKER_COMMAND", [sys.executable, "-c", faulty_worker])
    repo = make_repo({**many_files(4, functions=1), "bad.py": "poison = 1\n"})

    report = agent.index_codebase(rootPath=repo.path)
    assert (report["files"], report["skipped"]) == (4, {"parser_failed": 1})
    assert "bad.py" in " ".join(report["warnings"])


def test_first_run_offline_searches_by_keyword_and_says_so(make_repo, tmp_path):
    """U4"""
    repo = make_repo(many_files(1))
    with server_process(HF_HUB_CACHE=str(tmp_path / "empty"), HF_HUB_OFFLINE="1") as offline:
        report = offline.index_codebase(rootPath=repo.path, wait=True)
        reply = offline.search_code(query="f0_3", repo=repo.path)

    assert report["pending"] > 0
    assert reply["hits"][0]["symbol"] == "f0_3"
    assert "Keywords only" in reply["warnings"][0]
    assert "could not be downloaded" in reply["warnings"][0]
