"""Which repository and branch a call means."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal

from memory_mcp.scopes.identity import normalise_remote
from tests.support import Repo, ToolError, command, connect


def texts(agent, repo, **arguments):
    return sorted(note["text"] for note in agent.search_memory(repo=str(repo), **arguments)["notes"])


def save(agent, repo, text="Prices are in cents.", branch="main"):
    return agent.ingest_note(text=text, repo=str(repo), branch=branch)


def known():
    return json.loads(command("repo", "list", "--json").stdout)["repositories"]


def clone(repo, path, remote=None):
    repo.git("clone", repo.path, str(path))
    if remote:
        Repo(path).git("remote", "set-url", "origin", remote)
    return Repo(path)


@pytest.fixture
def shop(make_repo):
    return make_repo({"pay.py": "def pay(): ...\n", "web/cart.py": "def pay_cart(): ...\n"})


@pytest.fixture
def user_home(tmp_path, monkeypatch):
    home = Repo(tmp_path / "user")
    home.write({".ssh/config": "Host secret\n", "plain/a.py": "def plain(): ...\n"})
    monkeypatch.setenv("HOME", home.path)
    monkeypatch.setenv("USERPROFILE", home.path)
    return home


# Folders that are never read


@pytest.mark.parametrize("dotfiles", [False, True])
def test_home_folder_is_refused_with_how_to_name_a_repository(user_home, monkeypatch, dotfiles):
    """F7"""
    if dotfiles:
        user_home.git("init")
    monkeypatch.chdir(user_home.root)

    for arguments in (["search", "secret"], ["index"]):
        result = command(*arguments)
        assert result.exit_code == 1
        assert "home folder" in result.stderr and "--repo" in result.stderr
    assert known() == []


@pytest.mark.parametrize("path", ["user/.ssh", "user/.ssh/config", "memory-home", "link", ".", "/"])
def test_private_folders_are_refused(user_home, agent, tmp_path, path):
    """F7"""
    (tmp_path / "memory-home").mkdir(exist_ok=True)
    (tmp_path / "link").symlink_to(user_home.root / ".ssh")

    with pytest.raises(ToolError, match="absolute path of a project"):
        agent.index_codebase(rootPath=str(tmp_path / path))
    assert known() == []


def test_dotfiles_repository_does_not_claim_the_folders_below_it(user_home, agent):
    user_home.git("init")
    editor = Repo.create(user_home.root / ".config" / "editor", {"init.py": "def start(): ...\n"})

    assert agent.index_codebase(rootPath=str(user_home.root / "plain"))["repo"] == "plain"
    assert agent.index_codebase(rootPath=editor.path)["repo"] == "editor"


@pytest.mark.parametrize("repo", ["", " ", ".", "a/b", "*", "/no/such/folder", "a\nb", "a\0", "x" * 5000])
def test_what_is_neither_a_path_nor_a_name_is_refused(agent, repo):
    with pytest.raises(ToolError, match="absolute path"):
        save(agent, repo)
    assert known() == []


@pytest.mark.parametrize("branch", ["HEAD", ":main", "../../config", "a b", "*", "x.lock", "a/"])
def test_what_git_would_not_take_as_a_branch_is_refused(agent, shop, branch):
    with pytest.raises(ToolError, match="not a branch name"):
        save(agent, shop.root, branch=branch)


def test_names_that_look_like_options_are_data(agent, make_repo):
    repo = make_repo(name="--help")
    repo.git("update-ref", "refs/heads/--all", "HEAD")
    repo.git("symbolic-ref", "HEAD", "refs/heads/--all")

    saved = agent.ingest_note(text="Odd names.", repo=repo.path)

    assert (saved["repo"], saved["branch"]) == ("--help", "--all")
    assert [s["branch"] for s in agent.list_stale_scopes(repo="--help", all=True)["scopes"]] == ["--all"]


# Which branch


@pytest.mark.parametrize("backend", ["--merge", "--apply"])
def test_note_saved_during_a_rebase_goes_to_the_branch_being_rebased(agent, shop, backend):
    """N6"""
    shop.git("branch", "fix")
    shop.commit({"pay.py": "main\n"})
    shop.git("checkout", "fix")
    shop.commit({"pay.py": "fix\n"})
    assert subprocess.run(["git", "rebase", backend, "main"], cwd=shop.root, capture_output=True).returncode

    assert agent.ingest_note(text="Mid-rebase.", repo=shop.path)["branch"] == "fix"


def test_detached_head_asks_a_write_for_its_branch_and_reads_main(agent, shop):
    """N6"""
    shop.git("checkout", "-b", "fix")
    shop.commit()
    save(agent, shop.root, "On main.")
    save(agent, shop.root, "On fix.", "fix")
    shop.git("tag", "v1")
    shop.git("checkout", "v1")

    with pytest.raises(ToolError, match="Pass `branch`"):
        agent.ingest_note(text="Lost?", repo=shop.path)
    found = agent.search_memory(repo=shop.path)

    assert [note["text"] for note in found["notes"]] == ["On main."]
    assert "fix" in " ".join(found["warnings"])


def test_main_is_written_only_when_it_is_named(agent, shop):
    with pytest.raises(ToolError, match="only on purpose"):
        agent.ingest_note(text="By accident.", repo=shop.path)
    assert known() == []
    assert save(agent, shop.root)["branch"] == "main"


def test_note_saved_by_name_always_needs_a_branch(agent, shop):
    shop.git("checkout", "-b", "fix")
    agent.index_codebase(rootPath=shop.path)

    with pytest.raises(ToolError, match="needs `branch`"):
        agent.ingest_note(text="Where?", repo="shop")


def test_main_reaches_the_default_branch_until_a_real_branch_has_that_name(agent, shop):
    shop.git("branch", "-m", "master")
    shop.git("checkout", "-b", "fix")
    assert save(agent, shop.root, "For all.")["branch"] == "master"
    shop.git("branch", "main")

    assert save(agent, shop.root, "For one.")["branch"] == "main"
    assert texts(agent, shop.root) == ["For all."]


@pytest.mark.parametrize(
    ("first", "others", "default"),
    [
        ("trunk", [], "trunk"),
        ("master", ["main"], "master"),
        ("prod", ["fix"], "prod"),
        ("feature/x", [], "main"),
    ],
)
def test_default_branch_is_found_without_a_remote(agent, shop, first, others, default):
    shop.git("branch", "-m", first)
    for branch in others:
        shop.git("checkout", "-b", branch)
    agent.search_memory(repo=shop.path)

    assert known()[0]["default_branch"] == default


def test_remote_decides_the_default_branch(agent, shop, tmp_path):
    shop.git("checkout", "-b", "release/stable")

    assert save(agent, clone(shop, tmp_path / "copy").root, branch="release/stable")
    assert known()[0]["default_branch"] == "release/stable"


def test_setting_the_default_branch_promotes_nothing_and_loses_nothing(agent, shop):
    shop.git("branch", "develop")
    save(agent, shop.root, "For all.")
    save(agent, shop.root, "Only develop.", "develop")

    assert command("repo", "default-branch", "typo", "--repo", shop.path).exit_code == 1
    result = command("repo", "default-branch", "develop", "--repo", shop.path)

    assert "develop-before-default" in result.stderr
    assert texts(agent, shop.root, branch="develop") == ["For all."]
    assert texts(agent, shop.root, branch="develop-before-default", include_main=False) == ["Only develop."]


def test_code_of_a_named_branch_comes_from_its_own_checkout(agent, shop, tmp_path):
    tree = shop.worktree(tmp_path / "tree", "fix")
    shop.git("branch", "nowhere")

    assert agent.search_code(query="pay", repo=shop.path, branch="fix")["root"] == tree.path
    assert agent.search_code(query="pay", repo="shop", branch="main")["root"] == shop.path
    with pytest.raises(ToolError, match="not checked out anywhere"):
        agent.search_code(query="pay", repo=shop.path, branch="nowhere")


def test_name_with_several_checkouts_means_the_servers_own_or_is_refused(agent, shop, tmp_path, monkeypatch):
    tree = shop.worktree(tmp_path / "tree", "fix")
    save(agent, shop.root)

    with pytest.raises(ToolError, match=r"\(main\), .*tree \(fix\)"):
        agent.search_memory(repo="shop")
    monkeypatch.chdir(tree.root / "web")
    assert agent.search_memory(repo="shop")["branch"] == "fix"


# Renamed branches


def test_renamed_branch_keeps_its_notes(agent, shop):
    shop.git("checkout", "-b", "one")
    save(agent, shop.root, "Mine.", "one")
    shop.git("branch", "-m", "two")
    shop.commit()
    shop.git("branch", "-m", "three")
    shop.git("branch", "-c", "copy")
    shop.git("branch", "one", "main")

    assert texts(agent, shop.root, branch="one") == texts(agent, shop.root, branch="copy") == []
    assert texts(agent, shop.root) == ["Mine."]
    shop.git("branch", "-M", "two")
    assert [scope["branch"] for scope in agent.list_stale_scopes(repo=shop.path, all=True)["scopes"]] == [
        "two"
    ]


@pytest.mark.parametrize("seconds_apart", [0, 1])
def test_branches_that_swap_names_swap_notes(agent, shop, monkeypatch, seconds_apart):
    for branch, second in ("a", 0), ("b", seconds_apart):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{1_800_000_000 + second} +0000")
        shop.git("branch", branch)
        save(agent, shop.root, f"Was {branch}.", branch)
    for old, new in (("a", "spare"), ("b", "a"), ("spare", "b")):
        shop.git("branch", "-m", old, new)

    assert [texts(agent, shop.root, branch=branch) for branch in "abab"] == [["Was b."], ["Was a."]] * 2
    shop.git("checkout", "a")
    shop.commit()
    assert texts(agent, shop.root) == ["Was b."]


def test_new_branch_under_a_vacated_name_keeps_its_own_notes(agent, shop):
    shop.git("branch", "a")
    shop.git("branch", "-m", "a", "b")
    shop.git("branch", "a")
    for branch in "ab":
        save(agent, shop.root, f"For {branch}.", branch)
    shop.git("checkout", "a")
    shop.commit()

    assert [texts(agent, shop.root, branch=branch) for branch in "ab"] == [["For a."], ["For b."]]


def test_main_follows_the_default_branch_to_its_new_name(agent, shop):
    shop.git("branch", "-m", "master")
    save(agent, shop.root)
    shop.git("branch", "-m", "main")

    assert agent.search_memory(repo=shop.path)["branch"] == known()[0]["default_branch"] == "main"


def test_renaming_neither_promotes_a_branch_nor_demotes_main(agent, shop):
    save(agent, shop.root, "For all.")
    shop.git("branch", "-m", "feature/oops")
    agent.ingest_note(text="Mine.", repo=shop.path)
    shop.git("branch", "-m", "main")

    assert texts(agent, shop.root) == ["For all."]
    assert "Mine." in texts(agent, shop.root, branch="feature/oops")


# Which repository


def test_two_repositories_with_one_name_stay_apart(agent, make_repo):
    """N8"""
    first, second = make_repo(name="x/shop"), make_repo(name="y/shop")
    save(agent, first.root)

    assert texts(agent, second.root) == []
    with pytest.raises(ToolError) as refusal:
        agent.search_memory(repo="shop")
    assert first.path in str(refusal.value) and second.path in str(refusal.value)


def test_names_ignore_case_and_an_unknown_one_starts_a_repository(agent, shop):
    """N9"""
    agent.index_codebase(rootPath=shop.path)

    assert save(agent, "Shop")["repo"] == "shop"
    unknown = agent.search_memory(repo="storefront")
    assert unknown["notes"] == [] and "shop" in json.dumps(unknown)
    with pytest.raises(ToolError, match="Known repositories: shop"):
        agent.search_code(query="pay", repo="storefront")
    (warning,) = (w for w in save(agent, "storefront", "New.")["warnings"] if "new repository" in w)
    assert "shop" in warning
    assert texts(agent, "storefront") == ["New."]


def test_first_checkout_of_a_name_adopts_its_notes(agent, make_repo):
    save(agent, "Shop", "Early.", "master")
    first, second = make_repo(name="x/shop"), make_repo(name="y/shop")
    first.git("branch", "-m", "master")

    found = agent.search_memory(repo=first.path)

    assert [note["text"] for note in found["notes"]] == ["Early."]
    assert "adopted" in " ".join(found["warnings"])
    assert texts(agent, second.root) == []


def test_name_is_looked_up_in_the_working_folder_and_the_workspace(make_repo, tmp_path, monkeypatch):
    own, listed = make_repo(name="own"), make_repo(name="workspace/Listed")
    monkeypatch.chdir(own.root)
    monkeypatch.setenv("WORKSPACE_ROOT", str(tmp_path / "workspace"))

    with start_blocking_portal() as portal, connect(portal) as agent:
        assert agent.search_code(query="own", repo="OWN")["root"] == own.path
        assert agent.search_code(query="listed", repo="listed")["root"] == listed.path


@pytest.mark.parametrize("move", [shutil.move, lambda a, b: (shutil.copytree(a, b), shutil.rmtree(a))])
def test_notes_survive_a_move_and_a_new_remote(agent, shop, tmp_path, move):
    """N10"""
    shop.git("remote", "add", "origin", "git@example.com:old/shop.git")
    save(agent, shop.root, "Kept.")
    move(shop.root, tmp_path / "store")
    moved = Repo(tmp_path / "store")
    moved.git("remote", "set-url", "origin", "https://example.com/new/store")

    assert texts(agent, moved.root) == texts(agent, "store") == ["Kept."]
    moved.git("remote", "set-url", "origin", "https://example.com/newer/store")
    assert texts(agent, moved.root) == ["Kept."]
    assert [(found["repo"], found["checkouts"]) for found in known()] == [("store", [moved.path])]


def test_worktrees_and_clones_share_notes(agent, shop, tmp_path):
    shop.git("remote", "add", "origin", "git@example.com:team/shop.git")
    save(agent, shop.root, "Shared.")
    others = [
        shop.worktree(shop.root / "inside", "fix"),
        clone(shop, tmp_path / "local"),
        clone(shop, tmp_path / "second", "https://me:hunter2@example.com/Team/shop/"),
    ]

    assert [texts(agent, other.root) for other in others] == [["Shared."]] * 3
    assert "hunter2" not in json.dumps(known())


@pytest.mark.parametrize(
    "url", ["ssh://git@Example.com:22/a/b.git", "example.com:/a/b", "https://u:p@ss@example.com/a/b.git/"]
)
def test_spellings_of_a_remote_agree(url):
    assert normalise_remote(url, "/") == "example.com/a/b"


def test_projects_made_from_one_template_stay_apart(agent, shop, tmp_path):
    first, second, third = (clone(shop, tmp_path / n, f"git@example.com:team/{n}") for n in "abc")
    first.commit({"own.py": ""})
    save(agent, first.root)

    assert texts(agent, second.root) == []
    shutil.rmtree(first.root)
    assert texts(agent, third.root) == []


def test_another_repository_in_the_same_place_gets_none_of_the_notes(agent, shop, make_repo, tmp_path):
    save(agent, shop.root, "Old.")
    shop.root.rename(tmp_path / "archive")
    newcomer = make_repo({"other.py": ""})

    assert texts(agent, newcomer.root) == texts(agent, "shop") == []
    assert texts(agent, tmp_path / "archive") == ["Old."]


def test_worktree_of_a_bare_clone_is_named_after_it(agent, shop, tmp_path):
    shop.git("clone", "--bare", shop.path, str(tmp_path / "store.git"))
    tree = Repo(tmp_path / "store.git").worktree(tmp_path / "tree", "fix")

    saved = agent.ingest_note(text="Bare.", repo=tree.path)

    assert (saved["repo"], saved["branch"]) == ("store", "fix")
    assert agent.search_code(query="pay", repo="store")["root"] == tree.path


def test_indexed_subfolder_answers_to_its_name(agent, shop):
    assert agent.index_codebase(rootPath=str(shop.root / "web"))["root"] == shop.path

    assert {hit["file"] for hit in agent.search_code(query="pay", repo="web")["hits"]} == {"web/cart.py"}
    assert save(agent, "web")["repo"] == "shop"


def test_folder_without_git_is_indexed_first_and_has_only_main(agent, tmp_path):
    plain = Repo(tmp_path / "plain")
    plain.write({"lib/a.py": "def total(): ...\n"})
    with pytest.raises(ToolError, match="index it first"):
        agent.search_code(query="total", repo=plain.path)
    agent.index_codebase(rootPath=plain.path)

    assert agent.search_code(query="total", repo=str(plain.root / "lib"))["root"] == plain.path
    with pytest.raises(ToolError, match="only main"):
        save(agent, plain.root, branch="fix")
    save(agent, plain.root, "Before git.")
    plain.git("init", "-b", "trunk")
    assert texts(agent, plain.root) == ["Before git."]
    assert [found["default_branch"] for found in known()] == ["trunk"]


def test_link_joins_two_repositories_with_all_their_notes(agent, shop, make_repo):
    fork = make_repo(name="fork")
    for repo in (shop, fork):
        agent.ingest_note(text=f"From {repo.root.name}.", repo=repo.path, branch="main")
    save(agent, fork.root, "On a branch.", "fix")

    assert command("repo", "link", "fork", shop.path).exit_code == 0

    assert texts(agent, shop.root, branch="fix") == ["From fork.", "From shop.", "On a branch."]
    assert [found["checkouts"] for found in known()] == [[shop.path, fork.path]]
    assert "already" in command("repo", "link", fork.path, shop.path).stderr


def test_split_parts_a_clone_for_good(agent, shop, tmp_path):
    save(agent, shop.root, "Stays.")
    assert "no other clone" in command("repo", "split", shop.path).stderr
    copy = clone(shop, tmp_path / "copy")

    assert command("repo", "split", copy.path).exit_code == 0
    copy.git("config", "user.name", "Changed")

    assert (texts(agent, copy.root), texts(agent, shop.root)) == ([], ["Stays."])
    assert copy.path in command("repo", "list").stdout


def test_known_scope_is_resolved_without_git_or_a_write(agent, shop, monkeypatch):
    shop.git("checkout", "-b", "fix")
    shop.git("pack-refs", "--all")
    resolve = agent.home.repositories.resolve
    first = resolve(shop.path)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(agent.home.database, "write", None)

    assert resolve(str(Path(shop.root, "web"))) == resolve("shop") == resolve("shop", "fix", "write") == first
