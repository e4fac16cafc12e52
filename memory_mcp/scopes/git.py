"""Running git without taking its locks or running anything that a repository configures."""

import os
from collections.abc import Iterable
from pathlib import Path

from memory_mcp.errors import RefusalError

# A client started from a git hook inherits these, and they would point git at another repository.
_LOCATION_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY",
    "GIT_NAMESPACE",
)
_GUARDS = ("core.fsmonitor=false", "log.showSignature=false")

if os.name == "nt":
    # Otherwise a `git.exe` in the working folder, which may be anybody's repository, comes before the PATH.
    os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"


class GitError(RefusalError):
    """Git is missing, or failed."""


def git(
    root: Path | str,
    *arguments: str,
    stdin: bytes = b"",
    accept: tuple[int, ...] = (0,),
    settings: Iterable[str] = (),
) -> bytes:
    """Return the output of a git command that only reads.

    `status`, `diff` on the working tree and `ls-files -m` are not such commands: they run clean filters.
    """
    import subprocess

    environment = {name: value for name, value in os.environ.items() if name not in _LOCATION_VARIABLES}
    environment.update(GIT_OPTIONAL_LOCKS="0", GIT_TERMINAL_PROMPT="0", GIT_NO_LAZY_FETCH="1")
    # Older releases fetch what a partial clone lacks regardless, unless no protocol is allowed.
    environment.update(GIT_ALLOW_PROTOCOL="")
    settings = (*_GUARDS, f"safe.directory={Path(root).as_posix()}", *settings)
    guards = [word for setting in settings for word in ("-c", setting)]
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


def git_lines(
    root: Path | str, *arguments: str, stdin: Iterable[str] = (), accept: tuple[int, ...] = (0,)
) -> list[str]:
    """Like `git`, for a command that takes and gives lines."""
    output = git(root, *arguments, stdin="".join(f"{line}\n" for line in stdin).encode(), accept=accept)
    return [line.decode(errors="replace") for line in output.splitlines()]


def refs(root: Path | str, *options: str) -> dict[str, str]:
    """Return the commit of each local and remote branch, by full ref name."""
    listing = ("--format=%(refname) %(objectname)", *options, "refs/heads", "refs/remotes")
    return dict(line.rsplit(" ", 1) for line in git_lines(root, "for-each-ref", *listing))


def existing_commits(root: Path | str, commits: Iterable[str]) -> set[str]:
    """Return those of the commits that this clone holds."""
    found = git_lines(root, "cat-file", "--batch-check=%(objectname) %(objecttype)", stdin=commits)
    return {line.removesuffix(" commit") for line in found if line.endswith(" commit")}
