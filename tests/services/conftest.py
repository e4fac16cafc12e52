"""Each server starts once. A test that asks for one has its URL in the settings, and finds it empty."""

from contextlib import closing
from functools import partial

import pytest

from tests.services import servers


def _session(server, prepare=lambda: None):
    try:
        server.start()
        prepare()
        yield server
    finally:
        if isinstance(server, servers.Server):
            server.kill()


@pytest.fixture(scope="session")
def ollama_server(tmp_path_factory):
    server = servers.OllamaServer(tmp_path_factory.mktemp("ollama"))
    # Its threads spin while they wait for each other, which stalls them all on a busy machine.
    yield from _session(server, partial(server.import_model, parameters={"num_thread": 1}))


@pytest.fixture(scope="session")
def qdrant_server(tmp_path_factory):
    url = servers.QDRANT_URL
    yield from _session(
        servers.Borrowed(url) if url else servers.QdrantStandIn(tmp_path_factory.mktemp("qdrant"))
    )


@pytest.fixture(scope="session")
def graph_server(tmp_path_factory):
    url = servers.GRAPH_URL
    yield from _session(
        servers.Borrowed(url) if url else servers.Neo4jServer(tmp_path_factory.mktemp("neo4j"))
    )


@pytest.fixture
def ollama(ollama_server, monkeypatch):
    ollama_server.start()
    monkeypatch.setenv("MEMORY_MCP_OLLAMA_URL", ollama_server.url)
    monkeypatch.setenv("MEMORY_MCP_EMBEDDING_MODEL", servers.MODEL)
    return ollama_server


@pytest.fixture
def qdrant(qdrant_server, monkeypatch):
    from qdrant_client import QdrantClient

    qdrant_server.start()
    monkeypatch.setenv("MEMORY_MCP_QDRANT_URL", qdrant_server.url)
    with closing(QdrantClient(qdrant_server.url, check_compatibility=False)) as qdrant_server.client:
        for name in ("memory_chunks", "code_chunks"):
            qdrant_server.client.delete_collection(name)
        yield qdrant_server


@pytest.fixture
def graph(graph_server, monkeypatch):
    from neo4j import GraphDatabase

    def query(statement):
        with GraphDatabase.driver(graph_server.url) as driver:
            return [record.values() for record in driver.execute_query(statement).records]

    graph_server.start()
    monkeypatch.setenv("MEMORY_MCP_GRAPH_URL", graph_server.url)
    graph_server.query = query
    query("MATCH (n:Memory) DETACH DELETE n")
    return graph_server


@pytest.fixture
def shop(make_repo):
    """A small repository, on the branch `fix`."""
    repo = make_repo(
        {
            "shop/__init__.py": "",
            "shop/tax.py": (
                "class Rate:\n    def of(self, price):\n        return price / 5\n\n\n"
                "class Reduced(Rate):\n    pass\n\n\n"
                'def due(price, rate: Rate):\n    """The sales tax that a customer owes."""\n'
                "    return rate.of(price)\n"
            ),
            "shop/cart.py": (
                "from shop.tax import Reduced, due\n\n\n"
                'def total(prices):\n    """Add up a basket."""\n'
                "    return sum(price + due(price, Reduced()) for price in prices)\n"
            ),
            "mail/send.py": 'def deliver(letter):\n    """Hand a message to the SMTP server."""\n',
        }
    )
    repo.git("checkout", "-b", "fix")
    return repo
