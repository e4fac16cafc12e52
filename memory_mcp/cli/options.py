"""Options, and the home, as every command takes them."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from memory_mcp.settings import load_settings

if TYPE_CHECKING:
    from memory_mcp.actions.home import Home


def absolute(_context: click.Context, _option: click.Parameter, repo: str) -> str:
    """People type relative paths. Anything that is not a folder is left to be read as a name."""
    path = Path(os.path.expanduser(repo))
    return str(path.resolve()) if repo in (".", "..") or (path.name != repo and path.is_dir()) else repo


repo_option = click.option(
    "--repo", default=".", callback=absolute, help="A path or a name. Default: the working folder."
)
branch_option = click.option("--branch", help="Default: the branch checked out.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print the tool's reply as JSON.")


def open_home() -> "Home":
    """Return the home, which closes when the command ends. A person can wait, so it has no time limit."""
    from memory_mcp.actions.home import Home

    return click.get_current_context().with_resource(Home(load_settings(), time_limit=None))
