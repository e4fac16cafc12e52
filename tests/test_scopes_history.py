"""What git's history says of branches: merged, renamed, reused, and changed against main."""

import os

import pytest

from memory_mcp.database.notes import NotesDatabase
from memory_mcp.scopes.branches import branch_states, branches_at_head, reused_at
from memory_mcp.scopes.changes import changed_files, changed_paths, read_blobs
from memory_mcp.scopes.repositories import Repositories
from memory_mcp.settings import load_settings
from tests.support import Repo

LINES = [f"line {number}\n" for number in range(30)]


def edited(**lines):
    return "".join(f"{lines[f'n{n}']}\n" if f"n{n}" in lines else line for n, line in enumerate(LINES))


@pytest.fixture
def repositories():
    settings = load_settings()
    database = NotesDatabase(settings.home)
    yield Repositories(settings, database, lambda *_: None)
    database.close()


@pytest.fixture
def shop(make_repo):
    return make_repo({"a.txt": edited(), "b.txt": "b\n"})


@pytest.fixture
def states(repositories, shop):
    return lambda *names: branch_states(repositories, repositories.resolve(shop.path).repository, names)


def work_on(repo, branch):
    repo.git("checkout", "-b", branch)
    repo.commit({"a.txt": edited(n10="first")}, "one")
    repo.commit({"a.txt": edited(n10="second"), "new.txt": "new\n"}, "two")
    repo.git("checkout", "main")


def merge(repo, how, branch="fix"):
    if how != "fast-forward":
        # Close enough to change the context of the branch's patches.
        repo.commit({"a.txt": edited(n13="main")}, "meanwhile")
    if how == "squash":
        repo.git("merge", "--squash", branch)
        repo.commit(message="Squashed")
    elif how == "rebase":
        repo.git("cherry-pick", f"main..{branch}")
    else:
        repo.git("merge", "--no-edit", branch)


@pytest.mark.parametrize("how", ["merge", "fast-forward", "squash", "rebase"])
@pytest.mark.parametrize("fate", ["kept", "deleted", "deleted unseen"])
def test_only_the_branch_that_reached_main_counts_as_merged(repositories, shop, states, how, fate):
    """N7"""
    shop.git("branch", "idle")
    work_on(shop, "fix")
    shop.git("branch", "stacked", "fix")
    shop.git("checkout", "-b", "open")
    shop.commit({"a.txt": edited(n10="other"), "new.txt": "other\n"})
    shop.git("checkout", "main")
    if fate != "deleted unseen":
        assert not states("fix")["fix"].merged
    merge(shop, how)
    shop.commit({"a.txt": edited(n10="main moves on")})
    if fate != "kept":
        shop.git("branch", "-D", "fix")

    found = states("fix", "open", "idle", "stacked", "never")

    assert [name for name, state in found.items() if state.merged] == ["fix"]
    assert found["fix"].exists == (fate == "kept")


def test_branch_with_a_commit_after_its_squash_is_not_merged(shop, states):
    work_on(shop, "fix")
    merge(shop, "squash")
    shop.git("checkout", "fix")
    shop.commit({"more.txt": "more\n"})

    assert not states("fix")["fix"].merged


def test_squash_is_found_after_main_was_merged_into_the_branch(shop, states):
    work_on(shop, "fix")
    shop.commit({"b.txt": "main\n"})
    shop.git("checkout", "fix")
    shop.git("merge", "--no-edit", "main")
    shop.git("checkout", "main")
    merge(shop, "squash")

    assert states("fix")["fix"].merged


@pytest.mark.parametrize("catch_up", [("merge", "main"), ("rebase", "main"), ("reset", "--hard", "main")])
def test_branch_that_only_follows_main_is_not_merged(shop, states, catch_up):
    shop.git("branch", "idle")
    shop.commit({"b.txt": "main\n"})
    shop.git("checkout", "idle")
    shop.git(*catch_up)

    assert not states("idle")["idle"].merged


def test_branch_whose_commits_were_thrown_away_is_not_merged(shop, states):
    work_on(shop, "fix")
    shop.git("checkout", "fix")
    shop.git("reset", "--hard", "main")

    assert not states("fix")["fix"].merged


def test_merge_on_the_remote_counts_before_it_is_pulled(repositories, shop, tmp_path):
    work_on(shop, "fix")
    shop.git("clone", shop.path, str(tmp_path / "clone"))
    clone = Repo(tmp_path / "clone")
    clone.git("checkout", "fix")
    merge(shop, "squash")
    clone.git("fetch")

    assert branch_states(repositories, repositories.resolve(clone.path).repository, ["fix"])["fix"].merged


def test_worktree_that_was_merged_and_removed_unseen_counts_as_merged(repositories, shop, states, tmp_path):
    tree = shop.worktree(tmp_path / "tree", "fix")
    repositories.resolve(tree.path)
    assert states("fix")["fix"].checkouts == (tree.root,)
    tree.commit({"new.txt": "new\n"})
    merge(shop, "merge")
    shop.git("worktree", "remove", tree.path)
    shop.git("branch", "-d", "fix")

    state = states("fix")["fix"]

    assert (state.merged, state.exists, state.checkouts) == (True, False, ())


@pytest.mark.parametrize(
    "again", [[("branch", "-D", "fix"), ("checkout", "-b", "fix")], [("checkout", "-B", "fix")]]
)
def test_name_taken_for_new_work_is_noticed(repositories, shop, states, again):
    work_on(shop, "fix")
    merge(shop, "squash")
    assert states("fix")["fix"].reused_at is None
    for step in again:
        shop.git(*step)

    assert reused_at(repositories, repositories.resolve(shop.path))
    assert not states("fix")["fix"].merged


def test_amending_rebasing_and_restoring_are_not_new_work(repositories, shop, states):
    work_on(shop, "fix")
    shop.commit({"b.txt": "main\n"})
    shop.git("checkout", "fix")
    for step in [("commit", "--amend", "-m", "again"), ("rebase", "main"), ("gc",), ("checkout", "main")]:
        states("fix")
        shop.git(*step)
    tip = shop.git("rev-parse", "--short", "fix")
    shop.git("branch", "-D", "fix")
    shop.git("branch", "fix", tip)

    assert states("fix")["fix"].reused_at is None


def test_detached_head_names_the_branches_that_contain_it(repositories, shop):
    work_on(shop, "fix")
    shop.git("checkout", "fix~1")

    scope = repositories.resolve(shop.path)

    assert scope.detached
    assert branches_at_head(scope) == ["fix"]


def test_changes_cover_commits_and_the_working_tree_but_not_main(repositories, make_repo):
    names = ["committed", "staged", "unstaged", "deleted", "touched", "reverted", "main", "crlf", "-n 資料"]
    repo = make_repo({**{name: f"{name}\n" for name in names}, ".gitignore": "ignored\n"})
    repo.git("branch", "fix")
    repo.commit({"main": "moved on\n"})
    repo.git("checkout", "fix")
    repo.commit({"committed": "x", "reverted": "x", "added": "x", "short-lived": "x"})
    repo.write({"staged": "x"})
    repo.git("add", "staged")
    repo.write({"unstaged": "x", "deleted": None, "untracked": "x", "ignored": "x", "-n 資料": "x"})
    repo.write({"reverted": "reverted\n", "crlf": "crlf\r\n", "short-lived": None})
    os.utime(repo.root / "touched", (1, 1))
    scope = repositories.resolve(repo.path)

    changed = changed_files(scope)

    assert sorted(changed) == ["-n 資料", "added", "committed", "deleted", "staged", "unstaged", "untracked"]
    assert changed["added"] is changed["untracked"] is None
    assert read_blobs(repo.root, [changed["deleted"], "1" * 40]) == {changed["deleted"]: b"deleted\n"}


def test_everything_is_new_before_the_first_commit(repositories, tmp_path):
    repo = Repo(tmp_path / "fresh")
    repo.write({"a.py": "", "b.py": ""})
    repo.git("init")
    repo.git("add", "a.py")

    assert changed_paths(repositories.resolve(repo.path)) == ["a.py", "b.py"]


def test_history_runs_nothing_that_the_repository_configures(repositories, shop, states, tmp_path):
    """F8"""
    shop.commit({".gitattributes": "* filter=mark diff=mark\n"})
    work_on(shop, "fix")
    merge(shop, "squash")
    # An index older than its files makes git compare their content.
    os.utime(shop.root / ".git" / "index", (1, 1))
    mark = tmp_path / "ran"
    for key in (
        "filter.mark.clean",
        "diff.mark.textconv",
        "diff.mark.command",
        "diff.external",
        "core.fsmonitor",
    ):
        shop.git("config", key, f"touch '{mark.as_posix()}'; cat")
    shop.git("config", "filter.mark.required", "true")

    assert states("fix")["fix"].merged
    assert changed_paths(repositories.resolve(shop.path)) == []
    assert not mark.exists()
    assert (shop.root / ".git" / "index").stat().st_mtime == 1


@pytest.mark.parametrize("how", ["merge", "squash"])
def test_branch_that_was_renamed_merged_and_deleted_between_two_calls_counts_as_merged(shop, states, how):
    shop.git("checkout", "-b", "fix")
    states("fix")
    shop.git("branch", "-m", "better")
    shop.git("checkout", "main")
    shop.git("checkout", "better")
    shop.commit({"new.txt": "new\n"})
    shop.git("branch", "-m", "best")
    shop.git("checkout", "main")
    merge(shop, how, "best")
    shop.git("branch", "-D", "best")

    assert states("fix")["fix"].merged


def test_name_taken_by_a_rename_is_noticed_and_a_fresh_name_is_not(shop, states):
    work_on(shop, "fix")
    for name in ("again", "other"):
        shop.git("branch", name)
    states("fix", "again", "other")
    shop.git("branch", "-M", "again", "fix")
    shop.git("branch", "-m", "other", "fresh")

    found = states("fix", "fresh")

    assert found["fix"].reused_at
    assert found["fresh"].reused_at is None
