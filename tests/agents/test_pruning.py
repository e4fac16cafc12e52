"""`prune --stale`, which a timer runs with nobody watching."""

import json
import shutil

import pytest

from tests.support import command


def prune(*options):
    return json.loads(command("prune", "--stale", "--json", *options).output)


def branches(scopes):
    return [(scope["repo"], scope["branch"]) for scope in scopes]


def test_stale_branches_of_all_repositories_are_previewed_then_trashed_and_logged(desk, shop, wait_days):
    shop.git("branch", "old")
    old = desk.save("Old", branch="old")
    desk.save("Main's", branch="main")
    desk.save("Elsewhere", repo="diary", branch="draft")
    wait_days(15)
    desk.save("Fresh", branch="fresh")
    log = desk.agent.home.settings.home / "prune.log"

    preview = prune()
    assert (preview["pruned"], sorted(branches(preview["scopes"]))) == (
        0,
        [("diary", "draft"), ("shop", "old")],
    )
    assert old in desk.ids(branch="old")
    assert not log.exists()

    assert "Moved to the trash" in command("prune", "--stale", "--yes").output
    assert desk.texts(branch="old") == ["Main's"]
    assert desk.texts(branch="fresh") == ["Fresh", "Main's"]
    assert json.loads(log.read_text())["scopes"] == preview["scopes"]
    command("restore", "old", "--repo", shop.path)
    assert old in desk.ids(branch="old")


def test_branches_that_are_checked_out_or_merged_unreviewed_are_passed_over(desk, shop, tmp_path, wait_days):
    shop.commit({"pay.py": "pass\n"})
    note = desk.save("Money is in cents.", kind="decision")
    shop.git("checkout", "main")
    shop.git("merge", "feature/x")
    desk.save("In progress", repo=shop.worktree(tmp_path / "busy", "busy").path)
    wait_days(15)

    outcome = prune("--yes")

    assert outcome["pruned"] == 0
    assert {scope["branch"]: scope["reason"] for scope in outcome["passed_over"]} == {
        "feature/x": "merged, and nobody has reviewed 1 of its notes",
        "busy": f"checked out in {tmp_path / 'busy'}",
    }
    desk.promote(note)
    wait_days(15)
    assert branches(prune("--yes")["scopes"]) == [("shop", "feature/x")]


def test_a_repository_whose_disk_is_away_is_passed_over(desk, shop, wait_days):
    desk.save("Kept")
    shutil.move(shop.root, shop.root.with_name("unmounted"))
    wait_days(15)

    outcome = prune("--yes")

    assert outcome["pruned"] == 0
    assert outcome["warnings"][0].startswith("shop was passed over")


@pytest.mark.parametrize(
    "arguments", [[], ["fix", "--stale"], ["--stale", "--force"], ["--stale", "--repo", "a"]]
)
def test_an_unclear_request_is_refused(arguments):
    assert command("prune", "--yes", *arguments).exit_code == 2


def test_unreviewed_notes_of_an_earlier_branch_of_the_same_name_are_passed_over(desk, shop, wait_days):
    shop.commit({"pay.py": "pass\n"})
    wait_days(-20)
    note = desk.save("Money is in cents.", kind="decision")
    wait_days(20)
    shop.git("checkout", "main")
    shop.git("merge", "feature/x")
    shop.git("branch", "-d", "feature/x")
    shop.commit()
    shop.git("branch", "feature/x")

    (kept,) = prune("--yes")["passed_over"]

    assert "an earlier branch of this name" in kept["reason"]
    assert desk.ids(branch="feature/x") == [note]
