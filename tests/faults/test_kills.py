"""Eight servers write, search and index in one home, and are killed at random moments.

MEMORY_MCP_TEST_KILLS=200 makes it the full run.
"""

import json
import os
import random
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from tests.support import SERVER_COMMAND, connect
from tests.test_server import many_files, send

SERVERS = 8
KILLS = int(os.environ.get("MEMORY_MCP_TEST_KILLS", 16))
FILES = 40


class KilledError(Exception):
    pass


class Client:
    """Starts a server, works until it is killed, and starts another."""

    def __init__(self, number, repo):
        self.number, self.repo, self.random = number, repo, random.Random(number)
        self.acknowledged, self.errors, self.steps = {}, [], 0

    def run(self):
        for _ in range(KILLS // SERVERS):
            with (
                suppress(KilledError, BrokenPipeError),
                subprocess.Popen(
                    SERVER_COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE
                ) as self.server,
            ):
                try:
                    self.live()
                finally:
                    self.server.kill()
        return self

    def live(self):
        client = {"name": "test", "version": "1"}
        self.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        send(self.server, None, "notifications/initialized")
        for _ in range(self.random.choice([0, 3, 10, 20])):
            self.step()
        # Calls go on without a pause, so the kill lands inside one.
        threading.Timer(self.random.uniform(0, 0.3), self.server.kill).start()
        while True:
            self.step()

    def step(self):
        self.steps += 1
        name, path, choice = f"step_{self.number}_{self.steps}", self.repo.path, self.random.random()
        if choice < 0.5:
            text = f"{name} found that `f{self.number}_1` charges the order."
            if saved := self.call("ingest_note", text=text, repo=path):
                self.acknowledged[saved["id"]] = text
        elif choice < 0.65:
            self.call("search_memory", query="who charges the order", repo=path)
        elif choice < 0.95:
            file = f"own{self.number}.py"
            self.repo.write({file: f"from m1 import f1_1\n\ndef {name}():\n    return f1_1(1)\n"})
            found = self.call("search_code", query=name, repo=path, path=file)
            if (
                found
                and not found.get("partial")
                and name not in [hit.get("symbol") for hit in found["hits"]]
            ):
                self.errors.append(f"{name} was not found: {found}")
        else:
            self.call("index_codebase", rootPath=path, incremental=False)

    def call(self, tool, **arguments):
        result = self.ask("tools/call", name=tool, arguments=arguments)
        if result.get("isError"):
            self.errors.append(result["content"][0]["text"])
            return None
        return json.loads(result["content"][0]["text"])

    def ask(self, method, **params):
        send(self.server, 1, method, **params)
        if not (line := self.server.stdout.readline()).endswith(b"\n"):
            raise KilledError
        return json.loads(line)["result"]


def answers(agent, repo):
    report = agent.index_codebase(rootPath=repo.path, wait=True)
    files = sorted(path.name for path in repo.root.glob("*.py"))
    found = [agent.search_code(query=query, repo=repo.path)["hits"] for query in ("charge an order", "step")]
    return (
        [report[name] for name in ("files", "symbols", "skipped", "pending")],
        [agent.read_code(entity=file, repo=repo.path)["outline"] for file in files],
        [[(hit["file"], hit["start"], hit["score"]) for hit in hits] for hits in found],
        agent.get_entity_graph(entity="m1.py::f1_1", repo=repo.path, edges=["CALLS"])["edges"],
    )


def test_killed_servers_lose_no_note_and_leave_the_index_right(agent, make_repo, tmp_path, monkeypatch):
    repo = make_repo(many_files(FILES, functions=3))
    repo.git("checkout", "-b", "work")
    trees = [repo, repo.worktree(tmp_path / "second", "second")]

    with ThreadPoolExecutor(SERVERS) as pool:
        clients = list(pool.map(lambda number: Client(number, trees[number % 2]).run(), range(SERVERS)))

    print(f"{sum(c.steps for c in clients)} calls, {sum(len(c.acknowledged) for c in clients)} notes")
    assert [error for client in clients for error in client.errors] == []
    assert any(client.acknowledged for client in clients)
    for client in clients:
        for note_id, text in client.acknowledged.items():
            assert agent.search_memory(id=note_id, repo=client.repo.path)["notes"][0]["text"] == text
    with agent.home.database.read() as db:
        assert db.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
    survived = [answers(agent, tree) for tree in trees]
    monkeypatch.setenv("MEMORY_MCP_HOME", str(tmp_path / "new-home"))
    with connect(agent.portal) as new:
        assert survived == [answers(new, tree) for tree in trees]


def test_a_parser_that_is_killed_from_outside_costs_no_file(agent, make_repo, monkeypatch, tmp_path):
    once = f"""
import os
from memory_mcp.codebase.index import worker
def parse_file(*task, parse=worker.parse_file):
    if not os.path.exists({str(tmp_path / "killed")!r}):
        os.mkdir({str(tmp_path / "killed")!r})
        os._exit(137)
    return parse(*task)
worker.parse_file = parse_file
worker.main()
"""
    monkeypatch.setattr("memory_mcp.codebase.index.pool.WORKER_COMMAND", [SERVER_COMMAND[0], "-c", once])

    report = agent.index_codebase(rootPath=make_repo(many_files(1)).path)

    assert (tmp_path / "killed").exists()
    assert (report["files"], report["skipped"]) == (1, {})
