"""get_impact and the `impact` command."""

import pytest

from tests.graphs import tree
from tests.support import ToolError, command

FILES = tree("""
    --- shop/__init__.py
    --- shop/tax.py
    RATE = 20

    def due(amount):
        return amount * RATE

    def label():
        return "tax"
    --- shop/cart.py
    from shop.tax import due, label

    class Cart:
        def __init__(self):
            self.name = label()

        def total(self):
            return due(1)
    --- shop/web.py
    from shop.cart import Cart

    def pay(cart: Cart):
        return cart.total()
    --- tests/test_cart.py
    from shop.cart import Cart

    def test_total():
        assert Cart().total()

    def test_name():
        assert Cart().name
    --- tests/test_other.py
    def test_nothing(): pass
""")


@pytest.fixture
def shop(make_repo):
    return make_repo(FILES)


def edit(repo, path, old, new):
    repo.write({path: (repo.root / path).read_text().replace(old, new)})


def distances(items):
    return {item["id"]: item["distance"] for item in items}


def changes(reply):
    return {item["id"]: item["change"] for item in reply["changed"]}


def test_a_symbols_dependents_come_by_distance_with_their_tests(agent, shop):
    reply = agent.get_impact(repo=shop.path, entity="due")

    assert distances(reply["affected"]) == {"shop/cart.py::Cart.total": 1, "shop/web.py::pay": 2}
    assert distances(reply["tests"]) == {"tests/test_cart.py::test_total": 2}
    assert reply["affected"][1]["via"] == "shop/cart.py::Cart.total"


def test_a_file_stands_for_all_its_symbols(agent, shop):
    reply = agent.get_impact(repo=shop.path, entity="shop/tax.py", hops=1)

    assert [item["id"] for item in reply["changed"]] == ["shop/tax.py"]
    assert list(distances(reply["affected"]))[-1] == "shop/cart.py"
    assert len(reply["affected"]) == 3


def test_by_default_commits_edits_and_new_files_count_but_not_mains_later_work(agent, shop):
    shop.git("switch", "-c", "work")
    edit(shop, "shop/tax.py", '"tax"', '"VAT"')
    shop.commit()
    shop.git("switch", "main")
    shop.commit({"shop/later.py": "def later(): pass"})
    shop.git("switch", "work")
    edit(shop, "shop/web.py", "def pay", "\n\ndef refund(): pass\ndef pay")
    shop.write({"shop/new.py": "def fresh(): pass"})

    reply = agent.get_impact(repo=shop.path)

    assert changes(reply) == {
        "shop/tax.py::label": "modified",
        "shop/web.py::refund": "added",
        "shop/new.py": "added",
        "shop/new.py::fresh": "added",
    }
    assert distances(reply["tests"]) == {
        "tests/test_cart.py::test_name": 2,
        "tests/test_cart.py::test_total": 2,
    }


def test_a_clean_tree_has_no_impact(agent, shop):
    reply = agent.get_impact(repo=shop.path)

    assert [reply[name] for name in ("changed", "affected", "tests", "notes")] == [[], [], [], []]


def test_a_changed_method_does_not_change_its_class(agent, shop):
    edit(shop, "shop/cart.py", "due(1)", "due(2)")

    assert changes(agent.get_impact(repo=shop.path)) == {"shop/cart.py::Cart.total": "modified"}


def test_a_changed_constant_affects_those_that_read_it(agent, shop):
    edit(shop, "shop/tax.py", "20", "21")

    reply = agent.get_impact(repo=shop.path)

    assert distances(reply["affected"])["shop/tax.py::due"] == 1
    assert "shop/tax.py::label" not in distances(reply["affected"])
    assert list(distances(reply["tests"])) == ["tests/test_cart.py::test_total"]


def test_the_callers_of_a_renamed_function_are_affected(agent, shop):
    edit(shop, "shop/tax.py", "def due", "def owed")

    reply = agent.get_impact(repo=shop.path)

    assert changes(reply) == {"shop/tax.py::due": "removed", "shop/tax.py::owed": "added"}
    assert distances(reply["affected"])["shop/cart.py::Cart.total"] == 1


def test_the_users_of_a_deleted_file_are_affected(agent, shop):
    shop.write({"shop/tax.py": None})

    reply = agent.get_impact(repo=shop.path, hops=1)

    assert changes(reply)["shop/tax.py"] == "removed"
    assert set(distances(reply["affected"])) == {
        f"shop/cart.py{name}" for name in ("", "::Cart.total", "::Cart.__init__")
    }


@pytest.mark.parametrize(
    ("path", "source"),
    [
        (
            "a.ts",
            "interface Store { put(): void }\nclass Disk implements Store { put() {} }\n"
            "function save(s: Store) { s.put() }",
        ),
        (
            "a.go",
            "package a\ntype Store interface { put() }\ntype Disk struct{}\nfunc (d Disk) put() {}\n"
            "func save(s Store) { s.put() }",
        ),
    ],
)
def test_a_change_travels_both_ways_through_an_interface(agent, make_repo, path, source):
    repo = make_repo({path: source})

    def affected(entity):
        return set(distances(agent.get_impact(repo=repo.path, entity=entity)["affected"]))

    assert affected("Disk.put") == {f"{path}::save"}
    assert affected("Store.put") == {f"{path}::save", f"{path}::Disk.put"}
    assert agent.get_entity_graph(repo=repo.path, entity="Disk.put")["overrides"] == [f"{path}::Store.put"]


def test_a_change_passes_through_a_top_level_value_to_a_file_of_tests(agent, make_repo):
    repo = make_repo(
        tree("""
        --- tax.ts
        export function due() {}
        --- routes.ts
        import { due } from "./tax";
        export const handler = route("/", () => {
          due();
        });
        --- web.test.ts
        import { handler } from "./routes";
        it("answers", () => handler());
    """)
    )

    assert distances(agent.get_impact(repo=repo.path, entity="due")["tests"]) == {"web.test.ts": 2}


def test_cut_lists_give_their_totals(agent, shop):
    reply = agent.get_impact(repo=shop.path, entity="due", limit=1)

    assert (len(reply["affected"]), reply["totals"], reply["truncated"]) == (1, {"affected": 2}, 4)


def test_a_folder_without_git_needs_an_entity(agent, tmp_path):
    (tmp_path / "plain").mkdir()
    (tmp_path / "plain" / "a.py").write_text("def a(): pass")
    agent.index_codebase(rootPath=str(tmp_path / "plain"))

    with pytest.raises(ToolError, match="no git history"):
        agent.get_impact(repo=str(tmp_path / "plain"))


def test_the_command_lists_each_part(shop):
    edit(shop, "shop/cart.py", "due(1)", "due(2)")

    assert command("impact", "--repo", shop.path).output.splitlines() == [
        "Changed (1)",
        "  shop/cart.py::Cart.total  modified",
        "Affected (1)",
        "  1  shop/web.py::pay  calls shop/cart.py::Cart.total",
        "Tests (1)",
        "  1  tests/test_cart.py::test_total  calls shop/cart.py::Cart.total",
    ]


def test_mains_version_of_a_file_is_parsed_only_once(agent, make_repo, monkeypatch):
    repo = make_repo(FILES)
    repo.write({"shop/tax.py": FILES["shop/tax.py"].replace('"tax"', '"levy"')})
    first = agent.get_impact(repo=repo.path)
    monkeypatch.setattr(agent.home.codebases.pool, "parse", None)

    assert [change["id"] for change in first["changed"]] == ["shop/tax.py::label"]
    assert agent.get_impact(repo=repo.path) == first
