"""The three ways to reach a store: a local process, a container, or a URL. Server and hooks share one."""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from memory_mcp.cli.hooks import HOOKS
from memory_mcp.errors import RefusalError

NAME = "memory-mcp"
HOME_VARIABLE, TOKEN_VARIABLE = "MEMORY_MCP_HOME", "MEMORY_MCP_TOKEN"
# They say where transcripts and the model are, and Codex and Claude Desktop would not pass them on.
_FORWARDED = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "HF_HOME")


@dataclass(frozen=True)
class Launch:
    # What stands for `memory-mcp`. Empty with a URL.
    program: list[str] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)
    url: str | None = None
    # A shell command for each hook that is to run.
    hooks: dict[str, str] = field(default_factory=dict)
    # Why any hook is left out.
    without_hooks: str | None = None
    advice: tuple[str, ...] = ()

    @property
    def server(self) -> list[str]:
        # The transport is named because `.env` may choose another.
        return [*self.program, "serve", "--transport", "stdio"]


def local(home: Path) -> Launch:
    script = shutil.which(NAME, path=sysconfig.get_path("scripts"))
    # Without -P, Python would import modules from the repository in which it is started.
    program = [script] if script else [sys.executable, "-P", "-m", "memory_mcp"]
    forwarded = {name: os.path.abspath(os.environ[name]) for name in _FORWARDED if os.environ.get(name)}
    temporary = f"{program[0]} is in uv's cache, which gets cleared. Run setup after `uv tool install`."
    return Launch(
        program,
        {HOME_VARIABLE: str(home), **forwarded},
        hooks={name: shell_line([*program, "hook", name, "--home", str(home)]) for name in HOOKS},
        advice=(temporary,) if "archive-v0" in program[0] else (),
    )


def docker() -> Launch:
    if not (executable := shutil.which("docker")):
        raise RefusalError("docker was not found. Install it or add it to PATH, or leave out --docker.")
    program = [os.path.abspath(executable), "exec", "-i", NAME, NAME]
    # Docker itself fails loudly while the container is down.
    quietly = "2>/dev/null || exit 0"
    return Launch(
        program,
        hooks={name: f"{shell_line([*program, 'hook', name])} {quietly}" for name in HOOKS if name != "stop"},
        without_hooks="The stop hook is left out: the container can't read this machine's transcripts.",
    )


def http(url: str) -> Launch:
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or "@" in parts.netloc or url.split() != [url] or not url.isprintable():
        raise RefusalError("--http takes a URL without credentials, such as http://127.0.0.1:8765/mcp.")
    advice = [
        f"Set {TOKEN_VARIABLE} where the client starts, to what `memory-mcp token` prints on the server."
    ]
    if parts.scheme == "http" and parts.hostname not in ("127.0.0.1", "localhost", "::1"):
        advice.append("Over http the token and the notes cross the network unencrypted. Prefer https.")
    reason = "Hooks are left out: they read a store on this machine, which may not be that server's."
    return Launch(url=url, without_hooks=reason, advice=tuple(advice))


def shell_line(words: list[str]) -> str:
    if os.name == "nt":
        # Double quotes and forward slashes mean the same to Git Bash and to cmd.
        return subprocess.list2cmdline(word.replace("\\", "/") for word in words)
    return shlex.join(words)


def split_shell_line(line: str) -> list[str]:
    """Return the words of a hook's command, as its shell would see them."""
    return [os.path.expanduser(os.path.expandvars(word)) for word in shlex.split(line)]
