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


def test_lines_are_read_as_hits_and_stack_traces_name_them(agent, make_repo):
    repo = make_repo({"src/a.py": "RATE = 1\n\n\ndef due():\n    return RATE\n"})

    def read(entity):
        reply = agent.read_code(repo=repo.path, entity=entity)
        return reply.get("symbol"), reply["start"], reply["end"]

    assert read("a.py:5") == read("src/a.py:5:12") == read("a.py#L4") == ("due", 4, 5)
    assert read("a.py:5-90") == (None, 5, 5)
    assert read("a.py:1") == (None, 1, 5)
    for entity in ("a.py:6", "a.py:4-2"):
        with pytest.raises(ToolError, match="has 5 lines"):
            read(entity)


def test_a_build_does_not_make_its_source_ambiguous(agent, make_repo):
    source = "function mergeAll() {}"
    repo = make_repo({"dist/all.js": source, "lib/merge.js": source, "index.d.ts": f"declare {source}"})

    assert agent.read_code(repo=repo.path, entity="mergeAll")["file"] == "lib/merge.js"
    with pytest.raises(ToolError, match=r"not found.*Alike: lib/merge.js::mergeAll\.$"):
        agent.read_code(repo=repo.path, entity="merge_all")


def test_the_command_takes_a_path_from_the_working_folder(make_repo, monkeypatch):
    repo = make_repo({"a/tax.py": "def due(): pass", "b/tax.py": "def owed(): pass"})
    monkeypatch.chdir(repo.root / "a")

    assert "def due()" in command("read", "./tax.py").output
    assert "def owed()" in command("read", "../b/tax.py::owed").output


def test_notes_come_with_the_code_and_with_a_change_to_it(agent, make_repo):
    repo = make_repo({"tax.py": "def due(): pass\n", "cart.py": "import tax\ndef total(): tax.due()\n"})

    def note(text, anchor, branch="main"):
        return agent.ingest_note(repo=repo.path, branch=branch, text=text, anchors=[anchor])["id"]

    on_due, on_total = note("Rounds half up.", "tax.py::due"), note("Is cached.", "cart.py::total")
    note("Is being rewritten.", "tax.py::due", branch="other")
    assert [n["id"] for n in agent.read_code(repo=repo.path, entity="due")["notes"]] == [on_due]

    repo.write({"tax.py": "def owed(x): return x + 1\n"})

    notes = agent.get_impact(repo=repo.path)["notes"]
    assert [(n["id"], n["state"], n["about"]) for n in notes] == [
        (on_due, "missing", "tax.py::due"),
        (on_total, "current", "cart.py::total"),
    ]
