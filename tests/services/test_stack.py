"""The real server over HTTP, on Ollama, Neo4j and the stand-in for Qdrant."""

import json
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import anyio
import pytest

from tests.services.servers import installed
from tests.services.support import (
    TOKEN,
    free_port,
    http_agent,
    http_server,
    is_behind,
    served,
    twenty_clients,
    until,
)
from tests.support import SERVER_COMMAND, Agent, ToolError, command

DUE = "shop/tax.py::due"
CAT = "The cat sleeps on the sofa."


@pytest.fixture
def url(ollama, qdrant, graph, tmp_path):
    with http_server(CODE_WORKSPACE=str(tmp_path)) as url:
        yield url


class Inspector(Agent):
    """Calls tools through the MCP inspector's command line, one process a call."""

    def __init__(self, url, home):
        self.url, self.home = url, home

    def call(self, tool, **arguments):
        program = [
            installed() / "programs/bin/node",
            installed() / "inspector/node_modules/.bin/mcp-inspector",
        ]
        server = ["--cli", self.url, "--transport", "http", "--header", f"Authorization: Bearer {TOKEN}"]
        request = ["--method", "tools/call", "--tool-name", tool, "--tool-args-json", json.dumps(arguments)]
        run = subprocess.run(
            [*program, *server, *request], env={"HOME": self.home}, capture_output=True, text=True
        )
        assert run.stdout, run.stderr
        result = json.loads(run.stdout)
        if result.get("isError"):
            raise ToolError(result["content"][0]["text"])
        return json.loads(result["content"][0]["text"])


@pytest.mark.parametrize("client", ["official", "inspector"])
def test_the_walk_through(url, graph, shop, tmp_path, client):
    def recalled(branch):
        reply = served(partial(agent.search_memory, repo="shop", branch=branch, query="kitten napping"))
        assert not any("Keywords only" in warning for warning in reply.get("warnings", ()))
        return [(note["text"], note["branch"]) for note in reply["notes"]]

    with http_agent(url) as official:
        agent = official if client == "official" else Inspector(url, str(tmp_path))
        assert agent.index_codebase(rootPath=shop.path, wait=True)["pending"] == 0
        assert agent.index_codebase(rootPath=shop.path)["parsed"] == 0
        hit = served(partial(agent.search_code, query="email sending", repo="shop"))["hits"][0]
        assert (hit["file"], hit["symbol"], hit["start"], hit["end"]) == ("mail/send.py", "deliver", 1, 2)
        walk = served(
            partial(agent.get_entity_graph, entity="due", repo="shop", direction="in", edges=["CALLS"])
        )
        assert [edge["from"] for edge in walk["edges"]] == ["shop/cart.py::total"]

        with http_server(CODE_WORKSPACE=str(tmp_path)) as second_url, http_agent(second_url) as second:
            saved = second.ingest_note(text=CAT, repo="shop", branch="feature/x")
        assert recalled("feature/x") == [(CAT, "feature/x")] and recalled("feature/y") == []
        agent.promote_to_main(note_id=saved["id"], repo="shop")
        assert agent.prune_scope(repo="shop", branch="feature/x", confirm=True, force=True)["pruned"] == 1
        assert recalled("feature/y") == [(CAT, "main")]
        until(lambda: graph.query("MATCH (n:Note) RETURN n.text, n.branch") == [[CAT, "main"]])


def test_start_up_logs_one_line_on_the_three_services(ollama, graph, monkeypatch):
    absent = f"http://127.0.0.1:{free_port()}"
    monkeypatch.setenv("MEMORY_MCP_QDRANT_URL", absent)

    with subprocess.Popen(SERVER_COMMAND, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        embeddings, vectors, nodes = server.stderr.readline().split("; ")

    assert f"embeddings ok (minilm at {ollama.url})" in embeddings
    assert vectors.startswith(f"vectors down (Qdrant at {absent}") and "MEMORY_MCP_QDRANT_URL" in vectors
    assert nodes.startswith(f"graph ok (The graph server at {graph.url})")


def test_twenty_clients_work_at_once(url, qdrant, graph, make_repo):
    anyio.run(twenty_clients, url, make_repo)

    until(lambda: graph.query("MATCH (n:Note) RETURN count(n)") == [[20]])
    until(lambda: qdrant.client.count("memory_chunks").count == 20)


@pytest.mark.parametrize("victim", ["ollama", "qdrant", "graph"])
def test_killing_a_service_in_the_middle_of_a_run_loses_nothing(url, request, qdrant, graph, shop, victim):
    server, saved, stop = request.getfixturevalue(victim), [], threading.Event()

    def work():
        """Each round saves a note and adds a caller, and must see both at once."""
        while not stop.is_set() and (number := len(saved)) < 150:
            shop.write(
                {f"jobs/j{number}.py": f"from shop.tax import due\ndef job{number}():\n    due(1, 2)\n"}
            )
            note = agent.ingest_note(
                text=f"Parcel p{number}x weighs {number} kg.", repo=shop.path, anchors=[DUE]
            )
            found = agent.search_memory(repo=shop.path, query=f"p{number}x", limit=1)
            walk = agent.get_entity_graph(repo=shop.path, entity=f"job{number}", edges=["CALLS"])
            assert found["notes"][0]["id"] == note["id"] and walk["edges"][0]["to"] == DUE
            saved.append([*found.get("warnings", ()), *walk.get("warnings", ())])

    with http_agent(url) as agent, ThreadPoolExecutor(1) as thread:
        agent.index_codebase(rootPath=shop.path, wait=True)
        running = thread.submit(work)
        try:
            until(lambda: len(saved) >= 5 or running.done())
            server.kill()
            killed_at = len(saved)
            until(lambda: len(saved) >= killed_at + 5 or running.done())
        finally:
            stop.set()
        running.result()
        assert any(server.url in warning for warning in saved[-1])
        assert f"{server.url}" in command("sync").stderr
        server.start()

        count = len(saved)
        counts = (
            "MATCH (s:Symbol {name: 'due'})<-[e:ABOUT|CALLS]-() RETURN type(e), count(e) ORDER BY type(e)"
        )
        until(lambda: graph.query(counts) == [["ABOUT", count], ["CALLS", count + 1]])
        until(lambda: qdrant.client.count("memory_chunks").count == count)
        until(lambda: not agent.search_memory(repo=shop.path, query="how heavy a package is").get("warnings"))
        assert served(partial(agent.get_entity_graph, repo=shop.path, entity="job0"))


def test_services_that_hang_are_named_and_answered_for(url, ollama, qdrant, graph, shop):
    with http_agent(url) as agent:
        agent.index_codebase(rootPath=shop.path, wait=True)
        agent.ingest_note(text=CAT, repo=shop.path)
        with qdrant.frozen(), graph.frozen():
            found = agent.search_memory(repo=shop.path, query="kitten napping")
            walk = agent.get_entity_graph(repo=shop.path, entity="due")
        with ollama.frozen():
            by_words = agent.search_memory(repo=shop.path, query="sofa")

        assert found["notes"] and is_behind(found, "Qdrant")
        assert walk["edges"] and is_behind(walk, "graph server")
        assert by_words["notes"] and "Ollama" in by_words["warnings"][0]
        assert served(partial(agent.get_entity_graph, repo=shop.path, entity="due"))["edges"] == walk["edges"]
