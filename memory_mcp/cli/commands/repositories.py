"""`repo`: which folders count as one repository."""

import click

from memory_mcp.actions.replies import Reply
from memory_mcp.cli.options import absolute, json_option, open_home, repo_option
from memory_mcp.cli.output import say, show


@click.group()
def repo() -> None:
    """Show and correct which folders share their notes."""


@repo.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the known repositories and their checkouts."""
    from memory_mcp.actions.repositories import list_repositories

    show(list_repositories(open_home()), as_json, _render_all)


@repo.command()
@click.argument("source", callback=absolute)
@click.argument("target", callback=absolute)
@json_option
def link(source: str, target: str, as_json: bool) -> None:
    """Make SOURCE part of TARGET, with all its notes. Each is a path, a name or an id."""
    from memory_mcp.actions.repositories import link_repositories

    show(link_repositories(open_home(), source, target), as_json, _render)


@repo.command()
@click.argument("path", default=".", callback=absolute)
@json_option
def split(path: str, as_json: bool) -> None:
    """Give the clone at PATH a repository of its own. The notes stay with the other clones."""
    from memory_mcp.actions.repositories import split_repository

    show(split_repository(open_home(), path), as_json, _render)


@repo.command("default-branch")
@click.argument("branch")
@repo_option
@json_option
def default_branch(branch: str, repo: str, as_json: bool) -> None:
    """Tie main, the notes that every branch reads, to BRANCH."""
    from memory_mcp.actions.repositories import set_default_branch

    show(set_default_branch(open_home(), repo, branch), as_json, _render)


def _render_all(reply: Reply) -> None:
    for repository in reply["repositories"]:
        _render(repository)
    if not reply["repositories"]:
        say("No repository is known yet. Run `memory-mcp index` in one.")


def _render(repository: Reply) -> None:
    say(
        f"{repository['repo']}  (id {repository['id']}, default branch {repository['default_branch']})",
        bold=True,
    )
    for label, field in (
        ("checkout", "checkouts"),
        ("gone", "gone"),
        ("remote", "remotes"),
        ("alias", "aliases"),
    ):
        for value in repository.get(field, ()):
            say(f"  {label:9}{value}")
    if not repository["checkouts"] and "gone" not in repository:
        say("  notes only")


COMMANDS = [repo]
