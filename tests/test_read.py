"""read_code and the `read` command."""

import pytest

from tests.graphs import tree
from tests.support import ToolError, command

FILES = tree("""
    --- cart.py
    # Holds what a customer chose.
    @register
    class Cart(Base):
        @property
        def total(self) -> int:
            return 1

        def add(
            self,
            item: Item,  # Never None.
            options={"gift": False},
        ):
            pass

        @total.setter
        def total(self, value): pass
    --- tax.go
    package shop
    func (t *Tax) Due(rate interface{}) (int, error) {
        return 0, nil
    }
    --- limits.toml
    most = 3
""")


@pytest.fixture
def shop(make_repo):
    return make_repo(FILES)


def test_a_symbol_is_read_as_it_is_now(agent, shop):
    agent.read_code(repo=shop.path, entity="Due")
    shop.write({"tax.go": "package shop\r\n\r\n// In cents.\r\nfunc Due() int {\r\n\treturn 7\r\n}\r\n"})

    reply = agent.read_code(repo=shop.path, entity="Due")

    assert (reply["file"], reply["start"], reply["end"]) == ("tax.go", 4, 6)
    assert (reply["comment"], reply["text"]) == ("// In cents.", "func Due() int {\n\treturn 7\n}")


def test_accessors_are_read_together_without_what_lies_between(agent, shop):
    reply = agent.read_code(repo=shop.path, entity="Cart.total")

    assert reply["parts"] == [{"start": 4, "end": 6}, {"start": 15, "end": 16}]
    assert "return 1\n\n    @total.setter" in reply["text"]


def test_a_file_gives_its_outline_with_signatures(agent, shop):
    def signatures(path):
        return [entry["signature"] for entry in agent.read_code(repo=shop.path, entity=path)["outline"]]

    assert signatures("cart.py")[:3] == [
        "class Cart(Base)",
        "def total(self) -> int",
        'def add(self, item: Item, options={"gift": False})',
    ]
    assert signatures("tax.go") == ["func (t *Tax) Due(rate interface{}) (int, error)"]


def test_a_file_without_symbols_gives_its_text(agent, shop):
    reply = agent.read_code(repo=shop.path, entity="limits.toml")

    assert (reply["outline"], reply["text"]) == ([], "most = 3")


def test_a_long_symbol_is_read_in_pieces_that_add_up(agent, make_repo):
    source = "def long():\n" + "\n".join(f'    step_{n} = "é\\\\"' for n in range(1200))
    repo = make_repo({"long.py": source})

    first = agent.read_code(repo=repo.path, entity="long")
    rest = agent.read_code(repo=repo.path, entity="long", start=first["end"] + 1)

    assert first["truncated"] == 1201
    assert f"start={first['end'] + 1}" in first["warnings"][-1]
    assert f"{first['text']}\n{rest['text']}" == source


def test_a_long_outline_says_where_to_go_on(agent, make_repo):
    repo = make_repo({"many.py": "".join(f"def step_{n}(): pass\n" for n in range(300))})

    first = agent.read_code(repo=repo.path, entity="many.py")
    rest = agent.read_code(repo=repo.path, entity="many.py", start=first["outline"][-1]["end"] + 1)

    assert first["truncated"] == len(first["outline"]) + len(rest["outline"]) == 300


@pytest.mark.parametrize("entity", [".env", "../outside.py", "{}/../outside.py", ".git/config"])
def test_only_indexed_files_are_read(agent, shop, entity):
    shop.write({".env": "TOKEN=1", "../outside.py": "x = 1"})

    with pytest.raises(ToolError, match=r"not (found|indexed)"):
        agent.read_code(repo=shop.path, entity=entity.format(shop.path))


def test_the_command_prints_source_and_outlines(shop):
    assert command("read", "Due", "--repo", shop.path).output.startswith("tax.go:2-4\nfunc (t *Tax)")
    assert "  4-6    def total(self) -> int\n" in command("read", "cart.py", "--repo", shop.path).output
