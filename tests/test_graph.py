"""get_entity_graph and the `graph` command, over code and notes."""

import pytest

from tests.graphs import tree
from tests.support import ToolError, command

FILES = tree("""
    --- app.py
    import cart
    --- cart.py
    import tax
    class Cart:
        def save(self): pass
    --- tax.py
    def due(): pass
    def save(): pass
    --- README.md
    # due
""")


@pytest.fixture
def shop(make_repo):
    return make_repo(FILES)


def ids(reply):
    return [node["id"] for node in reply["nodes"]]


def test_a_file_defines_its_symbols(agent, shop):
    reply = agent.get_entity_graph(repo=shop.path, entity="cart.py", edges=["defines"])

    assert reply["nodes"][2] == {"id": "cart.py::Cart.save", "kind": "method", "start": 3, "end": 3}
    assert {"from": "cart.py", "to": "cart.py::Cart", "type": "DEFINES", "evidence": "resolved"} in reply[
        "edges"
    ]


def test_hops_and_direction_bound_the_walk(agent, shop):
    def reached(entity, **arguments):
        return ids(agent.get_entity_graph(repo=shop.path, entity=entity, edges=["IMPORTS"], **arguments))[1:]

    assert reached("app.py") == ["cart.py"]
    assert reached("app.py", hops=2) == ["cart.py", "tax.py"]
    assert reached("cart.py", direction="in", hops=5) == ["app.py"]


@pytest.mark.parametrize(
    "entity", ["tax.py::due", "due", "due()", "tax.due", "./tax.py::due", "{}/tax.py::due"]
)
def test_a_symbol_is_found_by_any_spelling(agent, shop, entity):
    assert ids(agent.get_entity_graph(repo=shop.path, entity=entity.format(shop.path)))[0] == "tax.py::due"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"entity": "save"}, "ambiguous.*tax.py::save, cart.py::Cart.save"),
        ({"entity": "sav"}, "not found"),
        ({"entity": "tax.py::pay"}, "has no symbol `pay`"),
        ({"entity": "../outside.py"}, "not found"),
        ({"entity": "n_0123456789ab"}, "no note"),
        ({"entity": " "}, "empty"),
        ({"entity": "due", "hops": 0}, "from 1 to 5"),
    ],
)
def test_what_names_no_one_entity_is_refused(agent, shop, arguments, message):
    """G4"""
    with pytest.raises(ToolError, match=message):
        agent.get_entity_graph(repo=shop.path, **arguments)


def test_the_limit_keeps_source_before_tests_and_gives_the_total(agent, make_repo):
    repo = make_repo(
        {f"tests/test_{n}.py": "import tax" for n in range(5)} | {"tax.py": "", "z.py": "import tax"}
    )

    reply = agent.get_entity_graph(repo=repo.path, entity="tax.py", limit=1)

    assert (ids(reply), reply["truncated"]) == (["tax.py", "z.py"], 6)


def test_a_walk_never_passes_through_another_branchs_note(agent, shop):
    def note(text, branch, *links):
        links = [{"to": other, "type": "depends_on"} for other in links]
        return agent.ingest_note(repo=shop.path, branch=branch, text=text, links=links)["id"]

    first, last = note("Invoices are numbered yearly.", "main"), note("The logo is teal.", "main")
    middle = note("Deploys happen on Fridays.", "x", first, last)

    def reached(branch):
        return ids(agent.get_entity_graph(repo=shop.path, branch=branch, entity=first, hops=2))

    assert reached("x") == [first, middle, last]
    assert reached("y") == [first]


def test_notes_without_code_are_walked_by_key(agent):
    saved = agent.ingest_note(repo="diary", branch="main", text="Ada likes tea.", key="ada")

    assert ids(agent.get_entity_graph(repo="diary", entity="ada")) == [saved["id"]]


def test_names_stay_text_in_mermaid(agent, make_repo):
    repo = make_repo({"a.md": '# x"] --> y; click n0 & <b'})

    reply = agent.get_entity_graph(repo=repo.path, entity="a.md", format="mermaid")

    assert reply["mermaid"].split("\n") == [
        "flowchart LR",
        '  n0["a.md"]',
        '  n1("a.md::x#34; --#62; y#59; click n0 #38; #60;b")',
        '  n0 -->|"DEFINES"| n1',
    ]


def test_the_command_groups_edges_by_type_and_direction(shop):
    result = command("graph", "cart.py", "--repo", shop.path, "--edge", "IMPORTS")

    assert result.output == "cart.py  file\nIMPORTS in\n  app.py  file\nIMPORTS out\n  tax.py  file\n"
