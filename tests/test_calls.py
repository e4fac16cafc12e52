"""Callers queries: what they list, and what they admit to not knowing."""

from tests.graphs import neighbours, tree
from tests.support import command


def callers(agent, repo, entity, **arguments):
    return agent.get_entity_graph(repo=repo.path, entity=entity, direction="in", edges=["CALLS"], **arguments)


def evidence(reply):
    return {edge["from"]: edge["evidence"] for edge in reply["edges"]}


def test_a_librarys_method_is_not_ours_and_an_unknown_one_is_counted(agent, make_repo):
    """G2"""
    repo = make_repo(
        tree("""
        --- bag.py
        def pop(): pass
        --- app.py
        import bag
        def a(): bag.pop()
        def b(): [1].pop()
        def c(thing): thing.pop()
        """)
    )

    reply = callers(agent, repo, "pop")

    assert evidence(reply) == {"app.py::a": "resolved"}
    assert (reply["unresolved"], reply["unresolvedAt"]) == (1, ["app.py:4"])
    assert "stayed unresolved: 1, such as app.py:4" in command("graph", "pop", "--repo", repo.path).output


def test_callers_are_kept_apart_by_definition(agent, make_repo):
    """G4"""
    files = {f"{name}.py": "def save(): pass\n" for name in "ab"}
    repo = make_repo(files | {"app.py": "import a, b\ndef x(): a.save()\ndef y(): b.save()\n"})

    assert neighbours(agent, repo, "a.py::save", "CALLS", "in") == {"app.py::x"}
    assert neighbours(agent, repo, "b.py::save", "CALLS", "in") == {"app.py::y"}


def test_a_cut_list_of_callers_gives_the_total(agent, make_repo):
    """G5"""
    repo = make_repo({"a.py": "def due(): pass\n" + "".join(f"def f{n}(): due()\n" for n in range(60))})

    reply = callers(agent, repo, "due", limit=10)

    assert (len(reply["edges"]), reply["truncated"], reply["unresolved"]) == (10, 60, 0)


def test_a_distinctive_name_links_until_a_second_definition_makes_it_doubtful(agent, make_repo):
    method = "class {}:\n    def bulk_insert(self): pass\n"
    repo = make_repo({"a.py": method.format("Rows"), "b.py": "def f(db): db.using(1).bulk_insert()\n"})
    assert evidence(callers(agent, repo, "Rows.bulk_insert")) == {"b.py::f": "name"}

    repo.write({"c.py": method.format("Files")})

    reply = callers(agent, repo, "Rows.bulk_insert")
    assert (reply["edges"], reply["unresolved"]) == ([], 1)


def test_a_broken_manifest_is_named(agent, make_repo):
    repo = make_repo(
        tree("""
        --- a.ts
        import "#tax";
        --- tsconfig.json
        {"compilerOptions": {
          "paths" {}}}
        --- src/lib.rs
        use other::due;
        --- Cargo.toml
        [package
        """)
    )

    (warning,) = agent.get_entity_graph(repo=repo.path, entity="a.ts", direction="out")["warnings"]
    assert "tsconfig.json" in warning and "line 2" in warning
    assert "Cargo.toml" in str(agent.get_entity_graph(repo=repo.path, entity="src/lib.rs")["warnings"])
