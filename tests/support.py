"""What tests build on: repositories, clients and commands."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import mcp
from anyio.from_thread import start_blocking_portal
from click.testing import CliRunner

SERVER_COMMAND = [sys.executable, "-m", "memory_mcp", "serve"]


class Repo:
    def __init__(self, root):
        self.root = Path(root)
        self.path = str(root)

    @classmethod
    def create(cls, root, files):
        root.mkdir(parents=True)
        repo = cls(root)
        repo.git("init", "-b", "main")
        repo.commit(files)
        return repo

    def git(self, *arguments):
        result = subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, encoding="utf-8")
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    def write(self, files):
        """Write text or bytes to each path. None deletes it."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, files=None, message="change"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", message)

    def worktree(self, path, branch):
        self.git("worktree", "add", "-b", branch, str(path))
        return Repo(path)


class ToolError(Exception):
    """A tool refused the call."""


class Agent:
    """Calls tools by name. A refusal raises `ToolError`."""

    def __init__(self, portal, client, home=None):
        self.portal, self.client, self.home = portal, client, home

    def __getattr__(self, tool):
        return partial(self.call, tool)

    def call(self, tool, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        (block,) = result.content
        if result.is_error:
            raise ToolError(block.text)
        assert result.structured_content is None
        assert len(block.text.encode()) <= 20_000
        return json.loads(block.text)

    def tools(self):
        return self.portal.call(self.client.list_tools).tools


@contextmanager
def connect(portal, **options):
    """Start a server in this process, with the settings that the environment has now."""
    from memory_mcp.actions.home import Home
    from memory_mcp.settings import load_settings
    from memory_mcp.tools.server import create_server

    with (
        Home(load_settings(), **options) as home,
        portal.wrap_async_context_manager(mcp.Client(create_server(home))) as client,
    ):
        yield Agent(portal, client, home)


@contextmanager
def server_process(**environment):
    """Start a server as a client does, over real stdio."""
    parameters = mcp.StdioServerParameters(
        command=SERVER_COMMAND[0], args=SERVER_COMMAND[1:], env={**os.environ, **environment}
    )
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(mcp.Client(parameters)) as client,
    ):
        yield Agent(portal, client)


def command(*arguments, stdin=None):
    """Run a command in this process and return click's result."""
    from memory_mcp.cli.app import app

    return CliRunner().invoke(app, [str(a) for a in arguments], input=stdin, catch_exceptions=False)
