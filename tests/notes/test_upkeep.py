import json

import pytest

from tests.support import ToolError, command


def test_a_promoted_note_is_shown_once_and_survives_pruning(desk):
    original = desk.save("Tokens expire after an hour.", source="claude", tags=["auth"])

    promoted = desk.promote_to_main(note_id=original)

    assert (promoted["promoted_from"], promoted["branch"]) == (original, "main")
    assert desk.promote(original) == promoted["id"]
    assert desk.ids("tokens") == desk.ids() == [original]
    desk.prune_scope(branch="feature/x", confirm=True, force=True)
    for branch in ("main", "feature/x", "feature/y"):
        (copy,) = desk.notes("tokens", branch=branch)
        assert (copy["id"], copy["source"], copy["tags"]) == (promoted["id"], "claude", ["auth"])
        assert copy["trust"] == "corroborated"


def test_a_promoted_link_shows_once_both_ends_are_in_main(desk):
    private = desk.save("The moon is far away.")
    copy = desk.promote(desk.save("Tokens expire after an hour.", links=[{"to": private}]))

    assert private not in json.dumps(desk.note(copy, branch="main"))
    other = desk.promote(private)
    assert [note["id"] for note in desk.note(copy, branch="main")["related"]] == [other]


def test_notes_outlive_their_worktree_and_branch(desk, tmp_path):
    """N5"""
    tree = desk.repo.worktree(tmp_path / "tree", "spike")
    note_id = desk.save("The spike showed that polling is enough.", repo=tree.path)
    desk.repo.git("worktree", "remove", tree.path)
    desk.repo.git("branch", "-D", "spike")

    (scope,) = desk.list_stale_scopes(all=True)["scopes"]

    assert (scope["branch"], scope["notes"], scope["merged"]) == ("spike", 1, False)
    assert desk.ids(branch="spike") == [note_id]
    assert [desk.promote(note_id)] == desk.ids(branch="main")


def test_a_name_reaches_a_note_though_there_are_several_checkouts(desk, tmp_path):
    desk.repo.worktree(tmp_path / "tree", "spike")
    note_id = desk.save("Tokens expire after an hour.")

    assert desk.promote_to_main(note_id=note_id, repo="shop")["promoted_from"] == note_id
    assert desk.forget_note(note_id=note_id, repo="shop")["branch"] == "feature/x"
    assert desk.list_stale_scopes(repo="shop")["scopes"] == []


def test_a_branch_is_stale_two_weeks_after_its_last_write(desk, wait_days):
    desk.save("Old", branch="old")
    desk.save("Old too", branch="main")
    wait_days(10)
    desk.save("Newer")
    wait_days(5)
    desk.notes("old", branch="old")

    assert [scope["branch"] for scope in desk.list_stale_scopes()["scopes"]] == ["old"]
    assert [scope["branch"] for scope in desk.list_stale_scopes(all=True)["scopes"]] == ["old", "feature/x"]
    assert desk.prune_scope(branch="old", confirm=True)["pruned"] == 1


def test_pruning_needs_confirming_and_an_active_branch_needs_force(desk):
    note_id = desk.save("Tokens expire after an hour.")

    preview = desk.prune_scope(branch="feature/x")
    with pytest.raises(ToolError, match="`force`"):
        desk.prune_scope(branch="feature/x", confirm=True)

    assert (preview["pruned"], [note["id"] for note in preview["notes"]]) == (0, [note_id])
    assert desk.ids() == [note_id]


@pytest.mark.parametrize("branch", ["main", "master"])
def test_main_is_never_pruned(desk, branch):
    desk.save("Tokens expire after an hour.", branch=branch)

    with pytest.raises(ToolError, match="never pruned"):
        desk.prune_scope(branch=branch, confirm=True, force=True)


def test_pruning_touches_one_repository_and_can_be_undone(agent):
    """N11"""
    kept, forgotten = (
        agent.ingest_note(text=text, repo="shop", branch="fix")["id"] for text in ("One", "Two")
    )
    agent.ingest_note(text="One", repo="blog", branch="fix")
    agent.forget_note(note_id=forgotten, repo="shop")

    assert agent.prune_scope(branch="fix", repo="shop", confirm=True, force=True)["pruned"] == 1
    with pytest.raises(ToolError, match="`note_id` is empty"):
        agent.forget_note(note_id="", repo="blog")
    with pytest.raises(ToolError, match="blog has no note"):
        agent.forget_note(note_id=kept, repo="blog")

    assert agent.search_memory(repo="shop", branch="fix", query="one")["notes"] == []
    assert len(agent.search_memory(repo="blog", branch="fix")["notes"]) == 1
    assert kept in command("restore", "--repo", "shop").output
    assert command("restore", "fix", "--repo", "shop").output == "Restored 1 note on fix.\n"
    assert [note["id"] for note in agent.search_memory(repo="shop", branch="fix", query="one")["notes"]] == [
        kept
    ]


def test_the_trash_keeps_a_note_for_thirty_days(desk, wait_days):
    early, late = desk.save("Early"), desk.save("Late")
    desk.forget_note(note_id=early)
    wait_days(2)
    desk.forget_note(note_id=late)
    wait_days(29)

    assert "has no note" in command("restore", early, "--repo", desk.repo.path).output
    assert command("restore", late, "--repo", desk.repo.path).exit_code == 0
    desk.forget_note(note_id=desk.save("Another"))
    assert desk.ids("late early") == [late]
    with desk.agent.home.database.read() as db:
        assert not db.execute("SELECT 1 FROM notes WHERE id = ?", (early,)).fetchone()


def test_forgetting_a_main_note_needs_main_named(desk):
    note_id = desk.save("Tokens expire after an hour.", branch="main")
    desk.repo.git("checkout", "main")

    for repo in (desk.repo.path, "shop"):
        with pytest.raises(ToolError, match='pass `branch`: "main"'):
            desk.forget_note(note_id=note_id, repo=repo)

    assert "restorable_until" in desk.forget_note(note_id=note_id, branch="main")
    assert desk.notes() == []


def test_commands_take_a_note_from_branch_to_main(shop, monkeypatch):
    monkeypatch.chdir(shop.root)
    first = json.loads(command("note", "add", "Tokens", "expire", "--key", "tokens", "--json").output)["id"]
    command("note", "add", "-", "--link", "why=tokens", stdin="\ufeffKeys rotate \x1b[31mdaily\r\n".encode())

    found = command("note", "search", "rotate").output
    assert "  Keys rotate \\x1b[31mdaily\n" in found
    assert f"-> why {first}: Tokens expire" in found
    assert f"Promoted {first} to main" in command("promote", first).output
    assert "promoted" in command("note", "show", first).output
    assert "feature/x" in command("scopes", "--all").output
    assert "2 notes would go" in command("prune", "feature/x").output
    assert "Moved 2 notes" in command("prune", "feature/x", "--yes", "--force").output
    assert "rotate" not in command("note", "search").output


def test_calls_about_a_whole_repository_name_the_branch_of_the_path(desk, shop, tmp_path):
    shop.worktree(tmp_path / "other", "other")

    for call in (desk.list_stale_scopes, desk.read_inbox):
        assert call()["branch"] == "feature/x"
        assert call(repo="shop")["branch"] == "main"


def test_an_edit_that_names_no_key_does_not_replace_the_note_that_main_has_since_given_it(desk):
    ours = desk.save("The port is 81", key="port")
    mains = desk.save("The port is 80", key="port", branch="main")

    desk.update_note(note_id=ours, tags=["network"])

    assert mains in desk.ids()
    with pytest.raises(ToolError, match="already uses the key"):
        desk.promote(ours)


def test_restoring_a_note_that_main_has_replaced_too_is_refused_and_changes_nothing(desk):
    old = desk.save("The limit is 1", key="limit")
    desk.promote(old)
    new = desk.save("The limit is 2", key="limit")
    desk.promote(new)

    with pytest.raises(ToolError, match="would stay hidden"):
        desk.update_note(note_id=old, restore=True)

    assert desk.ids(key="limit") == [new]
