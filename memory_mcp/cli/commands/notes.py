"""`memory-mcp note`, and its commands that write and read."""

import json
import sys
import textwrap
from collections.abc import Callable
from typing import Any

import click

from memory_mcp.actions.replies import Reply
from memory_mcp.cli.options import branch_option, json_option, open_home, repo_option
from memory_mcp.cli.output import say, show, styled
from memory_mcp.errors import RefusalError
from memory_mcp.text import decode

id_argument = click.argument("note_id")


def _json_object(_context: click.Context, _option: click.Parameter, text: str | None) -> Any:
    try:
        value = text and json.loads(text)
    except (ValueError, RecursionError) as error:
        raise click.BadParameter(f"it is not JSON: {error}.") from error
    if text is not None and not isinstance(value, dict):
        raise click.BadParameter("""it must be an object, such as '{"ticket": 42}'.""")
    return value


def label_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--supersedes", multiple=True, metavar="ID", help="A note that this one replaces."),
        click.option("--link", "links", multiple=True, metavar="[TYPE=]NOTE", help="Link to an id or key."),
        click.option("--anchor", "anchors", multiple=True, help="A file or symbol that it is about."),
        click.option("--metadata", callback=_json_object, metavar="JSON", help="An object to keep with it."),
        click.option("--tag", "tags", multiple=True, help="May be repeated."),
        click.option("--key", help="A stable name. Replaces the note that has it."),
        click.option("--kind", help="decision, gotcha, convention, procedure, person, ..."),
    ):
        command = option(command)
    return command


@click.group()
def note() -> None:
    """Write, find and correct notes."""


@note.command()
@click.argument("text", nargs=-1, required=True)
@repo_option
@click.option("--branch", help="Default: the branch checked out. Main must be named.")
@click.option("--source", default="user", show_default=True, help="Who says so.")
@label_options
@json_option
def add(text: tuple[str, ...], as_json: bool, **arguments: Any) -> None:
    """Save a note. With - as TEXT, read it from standard input."""
    from memory_mcp.actions.notes import ingest_note

    home = open_home()
    home.embeddings.embedder.warm_up()
    show(ingest_note(home, text_of(text), **given(arguments)), as_json, _show_saved)


@note.command()
@click.argument("query", nargs=-1)
@repo_option
@branch_option
@click.option("--no-main", is_flag=True, help="Leave out main's notes.")
@click.option("--limit", "-n", default=10, show_default=True)
@click.option("--tag", "tags", multiple=True, help="Only notes with this tag. May be repeated.")
@click.option("--kind", help="Only this kind.")
@click.option("--path", help="Only notes on this file, folder or symbol.")
@click.option("--key", help="Only the note with this key.")
@click.option("--cursor", help="Go on from an earlier page.")
@json_option
def search(query: tuple[str, ...], no_main: bool, as_json: bool, **arguments: Any) -> None:
    """Find notes by words and meaning. With no QUERY, list the newest. --repo '*' reads every main."""
    from memory_mcp.actions.recall import search_memory

    reply = search_memory(open_home(), query=" ".join(query), include_main=not no_main, **given(arguments))
    show(reply, as_json, _show_notes)


note.add_command(search, "list")


@note.command("show")
@id_argument
@repo_option
@json_option
def show_note(note_id: str, repo: str, as_json: bool) -> None:
    """Print a note whole, with its history: by its id on any branch, or by its key on this one."""
    from memory_mcp.actions.recall import read_note

    show(read_note(open_home(), note_id, repo), as_json, _show_notes)


def text_of(words: tuple[str, ...]) -> str:
    from memory_mcp.notes.model import MAX_TEXT

    if words != ("-",):
        return " ".join(words)
    # No character takes more than four bytes.
    data = sys.stdin.buffer.read(most := 4 * (MAX_TEXT + 2))
    if len(data) == most:
        raise RefusalError(
            f"Standard input is too long. Split it into notes of {MAX_TEXT:,} characters or fewer."
        )
    return decode(data)


def given(arguments: dict[str, Any]) -> dict[str, Any]:
    """Return repeated options as actions take them: a list, or None where there was none."""
    from memory_mcp.notes.model import RELATES_TO, Link

    lists = {name: list(value) or None for name, value in arguments.items() if isinstance(value, tuple)}
    if lists.get("links"):
        parts = [link.rpartition("=") for link in arguments["links"]]
        lists["links"] = [Link(to, kind or RELATES_TO) for kind, _, to in parts]
    return arguments | lists


def say_written(reply: Reply) -> None:
    if "anchors" in reply:
        say(f"About: {', '.join(reply['anchors'])}")
    if "redacted" in reply:
        say(f"Redacted: {', '.join(reply['redacted'])}", fg="yellow")
    for other in reply.get("similar", ()):
        say(f"Similar to {other['id']}: {other['text']}")


def _show_saved(reply: Reply) -> None:
    done = "Already saved as" if "existing" in reply else "Saved"
    place = "to wait for promotion" if "waiting" in reply else f"on {reply['branch']}"
    say(f"{done} {reply['id']} in {reply['repo']} {place}.")
    say_written(reply)


def _show_notes(reply: Reply) -> None:
    if not reply["notes"]:
        say("No notes.")
    for shown in reply["notes"]:
        _show_note(shown)
        say()
    if "cursor" in reply:
        say(f"More: --cursor {reply['cursor']}", dim=True)


def _show_note(shown: Reply) -> None:
    facts = [shown.get(name) for name in ("repo", "branch", "kind", "trust", "source")]
    facts += [shown["created"][:10], *(f"#{tag}" for tag in shown.get("tags", ()))]
    facts += [
        f"{name} {shown[name]}" for name in ("key", "superseded_by", "restorable_until") if name in shown
    ]
    click.echo(f"{styled(shown['id'], fg='cyan')}  {styled('  '.join(filter(None, facts)), dim=True)}")
    say(textwrap.indent(shown["text"] + "…" * ("truncated" in shown), "  "))
    if "anchors" in shown:
        state = shown.get("state", "not checked")
        say(
            f"  about {', '.join(shown['anchors'])} ({state})", fg="green" if state == "current" else "yellow"
        )
    for other in shown.get("related", ()):
        arrow = {"out": "->", "in": "<-"}.get(other.get("direction"), "--")
        say(f"  {arrow} {other['type']} {other['id']}: {other['text']}", dim=True)
    for event in shown.get("history", ()):
        details = ", ".join(
            f"{name}: {value}" for name, value in event.items() if name not in ("at", "event")
        )
        say(f"  {event['at']} {event['event']}  {details}".rstrip(), dim=True)


COMMANDS = [note]
