"""Faults reported against other memory servers, where no other file of these tests has the case."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.notes.conftest import Desk
from tests.support import Repo, ToolError, server_process


def test_a_renamed_rebased_and_amended_branch_keeps_its_notes(desk, shop):
    shop.commit({"tax.py": "def due_tax():\n    pass\n"})
    note = desk.save("due_tax() is a stub")
    shop.git("checkout", "main")
    shop.commit({"other.txt": "x\n"})
    shop.git("checkout", "feature/x")
    for step in (["rebase", "main"], ["commit", "--amend", "-m", "again"], ["branch", "-m", "feature/y"]):
        shop.git(*step)
        assert [(n["id"], n["state"]) for n in desk.notes()] == [(note, "current")]
    assert desk.ids(branch="feature/x") == []


def test_n6_a_write_goes_to_the_branch_being_rebased_and_asks_on_a_tag(desk, shop):
    shop.commit({"a.txt": "a\n"})
    shop.git("-c", "sequence.editor=echo break >>", "rebase", "-i", "main")
    assert shop.git("branch", "--show-current") == ""
    assert desk.ingest_note(text="Mid-rebase")["branch"] == "feature/x"
    shop.git("rebase", "--continue")
    shop.git("tag", "v1")
    shop.git("checkout", "v1")
    with pytest.raises(ToolError, match="Pass `branch`"):
        desk.save("On a tag")
    assert [scope["branch"] for scope in desk.list_stale_scopes(all=True)["scopes"]] == ["feature/x"]


def test_n8_two_repositories_of_one_name_have_their_own_notes(agent, make_repo):
    desks = [Desk(agent, make_repo({"a.txt": folder}, folder)) for folder in ("x/shop", "y/shop")]
    notes = [desk.save("Money is cents", branch="main") for desk in desks]
    assert [desk.ids() for desk in desks] == [[note] for note in notes]
    with pytest.raises(ToolError, match=r"(?=.*x.shop)(?=.*y.shop)"):
        agent.search_memory(repo="shop")


def test_n9_a_name_is_matched_without_case_and_a_new_one_is_announced(agent, desk):
    desk.save("Money is cents")
    assert agent.ingest_note(text="Refunds round", repo="Shop", branch="feature/x")["id"] in desk.ids()
    unknown = agent.search_memory(repo="storefront")
    assert (unknown["notes"], unknown["known"]) == ([], ["shop"])
    (warning,) = agent.ingest_note(text="Other", repo="storefront", branch="main")["warnings"]
    assert "new repository" in warning
    assert "shop" in warning


def test_n10_notes_follow_a_moved_folder_and_a_new_remote(agent, desk, shop, tmp_path):
    shop.git("remote", "add", "origin", "https://example.com/old/shop.git")
    note = desk.save("README.md is short")
    moved = Repo(shop.root.rename(tmp_path / "store"))
    moved.git("remote", "set-url", "origin", "https://example.com/new/store.git")
    assert [(n["id"], n["state"]) for n in Desk(agent, moved).notes()] == [(note, "current")]


def test_n11_an_empty_id_forgets_nothing(desk):
    note = desk.save("Money is cents")
    with pytest.raises(ToolError, match="empty"):
        desk.forget_note(note_id="")
    assert desk.ids() == [note]


def test_n14_two_processes_save_one_text_and_replace_one_note_at_once(desk, shop):
    with server_process() as one, server_process() as other, ThreadPoolExecutor(2) as threads:

        def both(texts, **arguments):
            def save(server, text):
                return server.ingest_note(text=text, repo=shop.path, **arguments)

            return list(threads.map(save, (one, other), texts))

        for turn in range(5):
            (old,) = {reply["id"] for reply in both([f"Limit {turn} is 3"] * 2)}
            replies = both([f"Limit {turn} is 5", f"Limit {turn} is 7"], supersedes=[old])
            assert sum("already been replaced" in str(reply.get("warnings")) for reply in replies) == 1
            assert set(desk.texts(limit=2)) == {f"Limit {turn} is 5", f"Limit {turn} is 7"}
    assert len(desk.notes(limit=100)) == 10


def test_a_note_at_every_limit_still_fits_each_reply(desk, shop):
    files = {f"{'folder' * 30}/{number}.txt": f"{number}\n" for number in range(50)}
    shop.write(files)
    wide = "大" * 199
    links = [{"to": desk.save(f"{number} {wide}"), "type": wide} for number in range(5)]
    labels = dict.fromkeys(("kind", "source", "session_id"), wide)
    more = {"tags": [f"{n}{wide}" for n in range(3)], "metadata": {"a": "x" * 3990}, "anchors": list(files)}
    note = desk.save(text := "大" * 200_000, key="handoff", links=links, **labels, **more)
    shop.write(dict.fromkeys(files, "changed\n" * 500))

    assert desk.ids(limit=1) == [note]
    assert text.startswith(desk.note(note)["text"])
    assert desk.update_note(note_id=note, verdict="doubted")["state"] == "changed"
    assert desk.get_briefing()["handoff"]["id"] == desk.review_notes()["changed"][0]["id"] == note
