"""Real git repositories, a real home, and a client that calls the real server."""

import os

import pytest
from anyio.from_thread import start_blocking_portal

from tests.support import Repo, connect


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Keep every test away from the developer's own home, settings and git configuration."""
    for name in list(os.environ):
        if name.startswith(("MEMORY_MCP_", "MCP_", "GIT_CONFIG", "STALE_", "WORKSPACE_", "CODE_WORKSPACE")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("MEMORY_MCP_HOME", str(tmp_path / "memory-home"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    (tmp_path / "gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
    (tmp_path / "cwd").mkdir()
    monkeypatch.chdir(tmp_path / "cwd")


@pytest.fixture
def user_home(tmp_path, monkeypatch):
    """A new user's `~`, where the clients look by default. Only the model's cache is the developer's."""
    monkeypatch.setenv("HF_HOME", os.environ.get("HF_HOME") or os.path.expanduser("~/.cache/huggingface"))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME", "APPDATA"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "user"))
    (tmp_path / "user").mkdir()
    return tmp_path / "user"


@pytest.fixture
def make_repo(tmp_path):
    """Return a function that makes a repository with one commit on main."""

    def make(files=None, name="shop"):
        return Repo.create(tmp_path / name, files or {"README.md": f"# {name}\n"})

    return make


@pytest.fixture
def agent():
    """A client of an in-process server: `agent.search_code(query=..., repo=...)` returns the reply."""
    with start_blocking_portal() as portal, connect(portal) as client:
        yield client
