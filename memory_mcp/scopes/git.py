"""Running git without taking its locks or running anything that a repository configures."""

import os
import subprocess
from pathlib import Path

from memory_mcp.errors import RefusalError

# A client started from a git hook inherits these, and they would point git at another repository.
_LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


class GitError(RefusalError):
    """Git is missing, or failed."""


def git(root: Path, *arguments: str, stdin: bytes = b"", accept: tuple[int, ...] = (0,)) -> bytes:
    """Return the output of a git command that only reads.

    `status`, `diff` on the working tree and `ls-files -m` are not such commands: they run clean filters.
    """
    environment = {name: value for name, value in os.environ.items() if name not in _LOCATION_VARIABLES}
    environment.update(GIT_OPTIONAL_LOCKS="0", GIT_TERMINAL_PROMPT="0", GIT_NO_LAZY_FETCH="1")
    guards = ["-c", "core.fsmonitor=false", "-c", f"safe.directory={root.as_posix()}"]
    try:
        # Git always gets a pipe of its own: our standard input belongs to the protocol.
        result = subprocess.run(
            ["git", "-C", str(root), *guards, *arguments], input=stdin, capture_output=True, env=environment
        )
    except FileNotFoundError as error:
        raise GitError("git was not found. Install it, or add it to the PATH of the server.") from error
    if result.returncode not in accept:
        reason = result.stderr.decode(errors="replace").strip()
        raise GitError(f"git {arguments[0]} failed in {root}: {reason}")
    return result.stdout
