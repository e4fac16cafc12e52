"""What looks like an option, a quotation or a pattern stays data in every tool."""

import sys

import pytest

from tests.support import ToolError, command


@pytest.mark.skipif(sys.platform == "win32", reason="allows no such file names")
@pytest.mark.parametrize("odd", ["--output=x", "-", "it's", 'a"b', "';--%_", "$(touch${IFS}x)`id`"])
def test_odd_names_stay_data(agent, make_repo, tmp_path, odd):
    file, branch = f"{odd}/{odd} *.py", f"{odd}1"
    repo = make_repo({file: "def pay():\n    pass\n", "other.py": "def pay_too():\n    pass\n"}, name=odd)
    repo.git("update-ref", f"refs/heads/{branch}", "HEAD")
    repo.git("symbolic-ref", "HEAD", f"refs/heads/{branch}")
    repo.commit({file: "def pay():\n    return 1\n"})
    files = sorted(tmp_path.rglob("x"))

    for name in (repo.path, odd):
        place = {"repo": name, "branch": branch}
        hits = agent.search_code(query=f"{odd} pay", path=odd, **place)["hits"]
        assert {hit["file"] for hit in hits} == {file}
        assert "return 1" in agent.read_code(entity=f"{file}::pay", **place)["text"]
        assert f"{file}::pay" in [
            node["id"] for node in agent.get_entity_graph(entity=file, **place)["nodes"]
        ]
        assert [changed["id"] for changed in agent.get_impact(**place)["changed"]] == [f"{file}::pay"]
        assert agent.read_inbox(**place)["items"] == []
    saved = agent.ingest_note(text=f"{odd} pays", key=odd, kind=odd, tags=[odd], **place)
    (note,) = agent.search_memory(query=f"{odd} pays", key=odd, kind=odd, tags=[odd], **place)["notes"]
    assert (note["id"], note["text"], note["branch"]) == (saved["id"], f"{odd} pays", branch)
    repo.git("update-ref", "refs/heads/main", "HEAD")
    (scope,) = agent.list_stale_scopes(repo=odd, all=True)["scopes"]
    assert (scope["branch"], scope["merged"]) == (branch, True)
    assert agent.prune_scope(confirm=True, force=True, **place)["pruned"] == 1
    assert sorted(tmp_path.rglob("x")) == files


@pytest.mark.parametrize("tags", ["db", '["db"]'])
def test_a_list_sent_as_a_string_is_refused_clearly(desk, tags):
    """U5"""
    with pytest.raises(ToolError, match=r"`tags` is wrong.*Pass it as array"):
        desk.save("Lost", tags=tags)

    assert desk.notes() == []


def test_a_path_in_the_home_of_an_unknown_user_is_refused(agent):
    with pytest.raises(ToolError, match="absolute path"):
        agent.index_codebase(rootPath="~nobody-at-all/shop")
    assert "relative path" in command("briefing", "--repo", "~nobody-at-all/shop").stderr
