"""The `memory-mcp note ...` commands that change a note which exists."""

import sys
from typing import Any

import click

from memory_mcp.actions.replies import Reply
from memory_mcp.cli.commands.notes import given, id_argument, label_options, note, say_written, text_of
from memory_mcp.cli.options import branch_option, json_option, open_home, repo_option
from memory_mcp.cli.output import say, show
from memory_mcp.errors import RefusalError

_main_option = click.option("--branch", help="Must name main to change a note of main.")
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@note.command()
@id_argument
@click.argument("text", nargs=-1)
@repo_option
@_main_option
@label_options
@click.option("--move-to", metavar="BRANCH", help="Move it to another branch, not main.")
@click.option("--restore", is_flag=True, help="Undo forgetting or superseding.")
@json_option
def update(text: tuple[str, ...], as_json: bool, **arguments: Any) -> None:
    """Edit a note. Tags, metadata and anchors replace its own, and links are added. TEXT may be -."""
    _update(as_json, text=text_of(text) if text else None, **given(arguments))


@note.command()
@id_argument
@repo_option
@branch_option
@json_option
def confirm(as_json: bool, **arguments: Any) -> None:
    """Say that a note still holds, also for today's code."""
    _update(as_json, verdict="confirmed", **arguments)


@note.command()
@id_argument
@repo_option
@_main_option
@json_option
def doubt(as_json: bool, **arguments: Any) -> None:
    """Say that a note may be wrong, which lowers its rank."""
    _update(as_json, verdict="doubted", **arguments)


@note.command()
@id_argument
@repo_option
@click.option("--off", is_flag=True, help="Unpin it.")
@json_option
def pin(note_id: str, repo: str, off: bool, as_json: bool) -> None:
    """Vouch for a note: its trust is fixed, and it ranks first among equals."""
    from memory_mcp.actions.revisions import pin_note

    show(pin_note(open_home(), note_id, repo, not off), as_json, _show_updated)


@note.command()
@id_argument
@repo_option
@json_option
def clear(note_id: str, repo: str, as_json: bool) -> None:
    """Let agents see a suspect note. Read it first, with `note show`."""
    from memory_mcp.actions.revisions import clear_note

    show(clear_note(open_home(), note_id, repo), as_json, _show_updated)


@note.command()
@id_argument
@repo_option
@branch_option
@json_option
def diff(as_json: bool, **arguments: Any) -> None:
    """Show what has happened to a note's code since it was written or confirmed."""
    from memory_mcp.actions.code_notes import anchor_changes

    show(anchor_changes(open_home(), **arguments), as_json, _show_changes)


@note.command()
@id_argument
@repo_option
@_main_option
@json_option
def forget(as_json: bool, **arguments: Any) -> None:
    """Move a note to the trash."""
    from memory_mcp.actions.notes import forget_note

    def render(reply: Reply) -> None:
        say(
            f"Forgot {reply['id']}. `memory-mcp restore` can bring it back until {reply['restorable_until']}."
        )

    show(forget_note(open_home(), **arguments), as_json, render)


@note.command()
@id_argument
@repo_option
@click.option("--yes", is_flag=True, help="Do not ask.")
@json_option
def purge(note_id: str, repo: str, yes: bool, as_json: bool) -> None:
    """Erase a note and its promoted copy for good, from history and backups too."""
    from memory_mcp.actions.revisions import purge_note

    if not yes:
        if not sys.stdin.isatty():
            raise RefusalError("A purge can't be undone, and there is no terminal to ask on. Pass --yes.")
        click.confirm("Nothing can bring it back. Erase it?", abort=True, err=True)
    show(purge_note(open_home(), note_id, repo), as_json, lambda r: say(f"Erased {', '.join(r['purged'])}."))


def _update(as_json: bool, **arguments: Any) -> None:
    from memory_mcp.actions.revisions import update_note

    show(update_note(open_home(), **arguments), as_json, _show_updated)


def _show_updated(reply: Reply) -> None:
    facts = [reply["trust"], "doubted" * reply.get("doubted", False), reply.get("state")]
    say(f"{reply['id']} on {reply['branch']} is now {', '.join(filter(None, facts))}.")
    say_written(reply)


def _show_changes(reply: Reply) -> None:
    if not reply["anchors"]:
        say("The note has no anchors.")
    for anchor in reply["anchors"]:
        moved = f", moved from {anchor['was']}" if "was" in anchor else ""
        say(f"{anchor['id']}: {anchor.get('state', 'no code to compare with')}{moved}", bold=True)
        for line in anchor.get("diff", "").splitlines():
            say(line, fg=_DIFF_COLOURS.get(line[:1]))


# They are all under `note`.
COMMANDS: list[click.Command] = []
