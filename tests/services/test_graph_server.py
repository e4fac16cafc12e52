"""The graph port: a walk on the server gives what a local one does. Then `sync` and `cypher`."""

import json
from functools import partial
from itertools import product

import pytest

from memory_mcp.services.graph import cypher
from tests.services.support import is_behind, served, serving, until
from tests.support import command

DUE = "shop/tax.py::due"


@pytest.fixture
def walks(graph, monkeypatch):
    """Yield an agent on the server, and a check that it answers as one without does."""
    with serving() as remote:
        monkeypatch.delenv("MEMORY_MCP_GRAPH_URL")
        with serving() as local:

            def agree(repo, entity, **arguments):
                reply = served(partial(remote.get_entity_graph, repo=repo.path, entity=entity, **arguments))
                assert reply == local.get_entity_graph(repo=repo.path, entity=entity, **arguments)
                return {(edge["from"], edge["type"], edge["to"]) for edge in reply["edges"]}

            yield remote, agree


def test_every_walk_of_the_code_is_the_same(walks, shop):
    _, agree = walks
    seen = set()
    entities, kinds = ("shop/tax.py", DUE, "Rate", "total"), (None, ["CALLS", "uses"], ["IMPORTS"])
    for entity, direction, edges in product(entities, ("both", "in", "out"), kinds):
        seen |= agree(shop, entity, hops=3, direction=direction, **({"edges": edges} if edges else {}))

    assert {kind for _, kind, _ in seen} == {"DEFINES", "IMPORTS", "CALLS", "EXTENDS", "USES"}


def test_the_edges_come_from_the_server(walks, graph, shop):
    remote, agree = walks
    first = remote.ingest_note(text="Totals are in cents.", repo=shop.path)["id"]
    remote.ingest_note(text="Round half up.", repo=shop.path, links=[{"to": first, "type": "refines"}])
    remote.index_codebase(rootPath=shop.path, wait=True)
    assert agree(shop, DUE, edges=["CALLS"]) and agree(shop, first, edges=["refines"])

    graph.query("MATCH (:Memory)-[e:CALLS|REFINES]->() DELETE e")

    for entity in (DUE, first):
        assert (
            remote.get_entity_graph(repo=shop.path, entity=entity, edges=["CALLS", "refines"])["edges"] == []
        )


def test_an_edit_shows_at_once_and_reaches_the_server(walks, graph, shop, tmp_path):
    """G3"""
    remote, agree = walks
    worktree, call = shop.worktree(tmp_path / "second", "second"), ("shop/cart.py::total", "CALLS", DUE)
    assert call in agree(shop, "total") and call in agree(worktree, "total")

    tax = (shop.root / "shop/tax.py").read_text()
    shop.write({"shop/tax.py": tax.replace("def due", "def owed"), "mail/send.py": None})
    assert DUE not in str(remote.get_entity_graph(repo=shop.path, entity="total"))
    assert call not in agree(shop, "total") and call in agree(worktree, "total")
    assert graph.query("MATCH (n:Symbol) WHERE n.name IN ['due', 'deliver'] RETURN DISTINCT n.root") == [
        [worktree.path]
    ]

    shop.git("worktree", "remove", worktree.path)
    shop.write({"shop/tax.py": tax})
    assert call in agree(shop, "total")
    assert graph.query("MATCH (n:Memory) WHERE n.root IS NOT NULL RETURN DISTINCT n.root") == [[shop.path]]


def test_a_walk_of_notes_is_the_same_on_every_branch(walks, graph, shop):
    remote, agree = walks
    odd = "a `b`]->() DELETE 'é"

    def note(text, **arguments):
        return remote.ingest_note(text=text, repo=shop.path, **arguments)["id"]

    base = note("Prices exclude tax.", branch="main", anchors=[DUE])
    old = note("The retry limit is 3.", links=[{"to": base, "type": odd, "strength": 0.4}])
    new = note("The retry limit is 5.", supersedes=[old], anchors=["shop/cart.py"])
    hidden = note("A plan of another branch.", branch="else", links=[{"to": base}])
    edges = agree(shop, base, hops=3)
    assert {(new, odd, base), (new, "SUPERSEDES", old), (base, "ABOUT", DUE)} <= edges
    assert hidden not in str(edges)

    copy = remote.promote_to_main(note_id=new, repo=shop.path)["id"]
    assert (copy, odd, base) in agree(shop, base, branch="else", hops=2)
    agree(shop, DUE, hops=3, include_main=False)
    remote.prune_scope(repo=shop.path, branch="fix", confirm=True, force=True)
    assert (copy, odd, base) in agree(shop, base, hops=3)
    scopes = graph.query("MATCH (n:Note)-[:IN_SCOPE]->(s:Scope) RETURN s.branch, count(n) ORDER BY s.branch")
    assert scopes == [["else", 1], ["main", 2]] and graph.query("MATCH (s:Scope) RETURN count(s)") == [[2]]


def test_an_emptied_server_costs_no_answer_and_is_filled_again(walks, graph, shop):
    remote, agree = walks
    remote.ingest_note(text="Prices exclude tax.", repo=shop.path, anchors=[DUE])
    before = agree(shop, DUE)

    graph.query("MATCH (n:Memory) DETACH DELETE n")

    reply = remote.get_entity_graph(repo=shop.path, entity=DUE)
    assert is_behind(reply, "graph server") and len(reply["edges"]) == len(before)
    assert agree(shop, DUE) == before
    until(lambda: graph.query("MATCH (:Note)-[:ABOUT]->(s:Symbol) RETURN s.id") == [[DUE]])


def test_sync_moves_an_embedded_home_onto_the_stack(request, shop):
    command("index", shop.path)
    command("note", "add", "Prices exclude tax.", "--repo", shop.path, "--anchor", DUE)
    assert "No service is set" in command("sync").stderr
    _, qdrant, graph = map(request.getfixturevalue, ("ollama", "qdrant", "graph"))
    graph.query("CREATE (:File:Memory {id: 'of another home', home: 'other'})")

    first = json.loads(command("sync", "--json").stdout)
    graph.query("MATCH (n:Symbol) DETACH DELETE n")
    qdrant.client.delete_collection("code_chunks")
    again = json.loads(command("sync", "--json").stdout)

    vectors, nodes = first["services"].values()
    assert again == first and first["checkouts"] == [shop.path] and first["model"].startswith("minilm")
    assert vectors["memory_chunks"] == 1 and vectors["code_chunks"] >= 4
    assert nodes | {"edges": 0} == {"File": 4, "Symbol": 6, "Note": 1, "Scope": 1, "edges": 0}
    assert graph.query("MATCH (:Note)-[:ABOUT]->(s) RETURN s.id") == [[DUE]]
    assert graph.query("MATCH (n:File {home: 'other'}) RETURN count(n)") == [[1]]


def test_cypher_reads_the_present_state_within_its_limits(graph, shop, monkeypatch):
    monkeypatch.chdir(shop.root)
    command("index")
    shop.write({"mail/send.py": "from shop.tax import due\n\ndef deliver(letter):\n    due(1, 2)\n"})
    callers = "MATCH (a)-[:CALLS]->(:Symbol {name: 'due'}) RETURN a.name AS `[b]caller`, a ORDER BY a.name"

    cut = json.loads(command("cypher", callers, "--limit", 1, "--json").stdout)

    ((name, node),) = cut["rows"]
    assert (name, node["file"], node["start"]) == ("deliver", "mail/send.py", 3) and "--limit" in cut[
        "warnings"
    ][0]
    assert all(word in command("cypher", callers).stdout for word in ("[b]caller", "deliver", "total"))
    assert command("cypher", "MATCH (n RETURN n").exit_code == 1
    endless = "UNWIND range(1, 99999) AS a UNWIND range(1, 99999) AS b RETURN sum(a % b)"
    assert "time" in command("cypher", endless, "--timeout", 1).stderr


def test_the_server_itself_refuses_a_write_through_cypher(graph, monkeypatch):
    monkeypatch.setattr(cypher, "require_read_only", lambda query: None)

    assert command("cypher", "CREATE (:Memory {id: 'new'})").exit_code == 1
    assert graph.query("MATCH (n:Memory {id: 'new'}) RETURN n") == []


@pytest.mark.parametrize(
    "query",
    [
        "MATCH (n) DETACH DELETE n",
        "match (n) /* ' */ set n.x = 1 // '",
        "WITH 1 AS x CALL db.labels() YIELD label RETURN label",
        "WITH 1 AS x \\u0043ALL db.labels() YIELD label RETURN label",
        "LOAD CSV FROM 'rows.csv' AS row RETURN row",
        "DROP GRAPH",
        "// nothing",
    ],
)
def test_cypher_refuses_all_but_reading(query):
    assert "The query" in command("cypher", query).stderr


def test_cypher_takes_clause_words_as_names_and_text():
    query = "MATCH (n:Set {load: 'create'})-[:CALL]->(`merge`) RETURN n.delete // remove"

    assert "No graph server is set" in command("cypher", query).stderr
