"""Commands for what becomes of a branch's notes."""

from typing import Any

import click
from click.core import ParameterSource

from memory_mcp.actions.replies import Reply
from memory_mcp.cli.options import json_option, open_home, repo_option
from memory_mcp.cli.output import say, show, table
from memory_mcp.errors import RefusalError


@click.command()
@click.argument("note_id")
@repo_option
@json_option
def promote(note_id: str, repo: str, as_json: bool) -> None:
    """Copy a branch's note to main."""
    from memory_mcp.actions.upkeep import promote_to_main

    def render(reply: Reply) -> None:
        say(f"Promoted {reply['promoted_from']} to {reply['branch']} as {reply['id']}.")

    show(promote_to_main(open_home(), note_id, repo), as_json, render)


@click.command()
@repo_option
@click.option("--all", is_flag=True, help="Also list active branches.")
@json_option
def scopes(as_json: bool, **arguments: Any) -> None:
    """List branches whose notes are stale. --repo '*' covers every repository."""
    from memory_mcp.actions.upkeep import list_stale_scopes

    show(list_stale_scopes(open_home(), **arguments), as_json, _show_scopes)


@click.command()
@click.argument("branch", required=False)
@repo_option
@click.option("--stale", is_flag=True, help="Every stale branch of every repository, in place of BRANCH.")
@click.option("--yes", "--confirm", "confirm", is_flag=True, help="Do it. Otherwise only show what would go.")
@click.option("--force", is_flag=True, help="Even if the branch is still active.")
@json_option
def prune(stale: bool, as_json: bool, **arguments: Any) -> None:
    """Move a branch's notes to the trash."""
    from memory_mcp.actions.pruning import prune_stale
    from memory_mcp.actions.upkeep import prune_scope

    if stale == (arguments["branch"] is not None):
        raise click.UsageError("Pass either a branch or --stale.")
    if stale:
        names_repo = click.get_current_context().get_parameter_source("repo") != ParameterSource.DEFAULT
        if names_repo or arguments["force"]:
            raise click.UsageError("--stale covers every repository, and takes neither --repo nor --force.")
        show(prune_stale(open_home(), arguments["confirm"]), as_json, _show_stale)
        return
    try:
        reply = prune_scope(open_home(), **arguments)
    except RefusalError as error:
        raise RefusalError(_with_flags(str(error))) from error
    if "warnings" in reply and not as_json:
        reply["warnings"] = map(_with_flags, reply["warnings"])
    show(reply, as_json, _show_pruned)


@click.command()
@click.argument("what", required=False, metavar="[NOTE_ID | BRANCH]")
@repo_option
@click.option("--branch", help="The pruned branch, if it is not given as the argument.")
@json_option
def restore(what: str | None, repo: str, branch: str | None, as_json: bool) -> None:
    """Bring back a forgotten or superseded note, or a pruned branch. Alone, list the trash."""
    from memory_mcp.actions.upkeep import list_trash, restore_note, restore_scope
    from memory_mcp.notes.store import is_id

    def render(reply: Reply) -> None:
        say(f"Restored {_notes(reply['restored'])} on {reply['branch']}.")

    if what and is_id(what):
        show(restore_note(open_home(), what, repo, branch), as_json, render)
    elif branch := what or branch:
        show(restore_scope(open_home(), branch, repo), as_json, render)
    else:
        show(list_trash(open_home(), repo), as_json, _show_trash)


def _with_flags(advice: str) -> str:
    return advice.replace("`confirm`", "--yes").replace("`force`", "--force")


def _notes(count: int) -> str:
    return f"{count:,} note{'s' * (count != 1)}"


def _show_scopes(reply: Reply) -> None:
    def row(scope: Reply) -> list[object]:
        marks = [mark for mark in ("stale", "merged", "deleted", "checked_out", "reused") if scope.get(mark)]
        state = ", ".join(marks).replace("_", " ")
        return [scope["repo"], scope["branch"], scope["notes"], scope["last_activity"][:10], state]

    if reply["scopes"]:
        table(["Repository", "Branch", "Notes", "Last write", "State"], map(row, reply["scopes"]))
    else:
        say("No branch to list. --all lists every branch that has notes.")


def _show_pruned(reply: Reply) -> None:
    if reply["pruned"]:
        say(f"Moved {_notes(reply['pruned'])} of {reply['branch']} to the trash.")
        say(f"`memory-mcp restore` can bring them back until {reply['restorable_until']}.")
    elif reply["notes"]:
        say(f"With --yes, {_notes(reply.get('truncated', len(reply['notes'])))} would go to the trash:")
        rows = ([n["id"], "yes" if n.get("promoted") else "", n["text"]] for n in reply["notes"])
        table(["Note", "In main", "Text"], rows)


def _show_stale(reply: Reply) -> None:
    if reply["pruned"]:
        say(f"Moved to the trash. `memory-mcp restore BRANCH` undoes it until {reply['restorable_until']}:")
    else:
        say("With --yes, these would go to the trash:" if reply["scopes"] else "There is nothing to prune.")
    if reply["scopes"]:
        table(["Repository", "Branch", "Notes"], (list(scope.values()) for scope in reply["scopes"]))
    for scope in reply.get("passed_over", ()):
        say(f"Passed over {scope['branch']} of {scope['repo']}: {scope['reason']}.")


def _show_trash(reply: Reply) -> None:
    if reply["notes"]:
        rows = (
            [n["id"], n["branch"], n["reason"], n["restorable_until"][:10], n["text"]] for n in reply["notes"]
        )
        table(["Note", "Branch", "Why", "Kept until", "Text"], rows)
    else:
        say("The trash is empty.")


COMMANDS = [promote, scopes, prune, restore]
