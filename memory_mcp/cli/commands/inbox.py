"""The command for what has not been turned into notes yet."""

from typing import Any

import click

from memory_mcp.actions.replies import Reply
from memory_mcp.cli.options import json_option, open_home, repo_option
from memory_mcp.cli.output import say, show


@click.command()
@repo_option
@click.option("--cursor", help="From the last page, for the next.")
@click.option("--done", is_flag=True, help="Mark everything up to --cursor as read.")
@click.option("--import-memory", is_flag=True, help="Put Claude Code's memory files in the review queue.")
@json_option
def inbox(import_memory: bool, as_json: bool, **arguments: Any) -> None:
    """Page through unread transcripts and dropped documents."""
    from memory_mcp.actions.inbox import import_memory_files, read_inbox

    if import_memory:
        show(import_memory_files(open_home(), arguments["repo"]), as_json, _show_imported)
    else:
        show(read_inbox(open_home(), **arguments), as_json, _show_page)


def _show_page(reply: Reply) -> None:
    for item in reply["items"]:
        say("  ".join(item[name] for name in ("source", "file", "branch", "at") if name in item), bold=True)
        for message in item.get("messages", ()):
            say(f"{message['role']}: {message['text']}")
        say(f"{item['text']}\n" if "text" in item else "")
    if "cursor" in reply:
        say(f"--cursor {reply['cursor']} goes on from here, and with --done marks this as read.", dim=True)
    else:
        say("Nothing is unread.")


def _show_imported(reply: Reply) -> None:
    for note in reply["imported"]:
        say(f"{note['id']}  {note['file']}")
    waiting = f"These wait in `memory-mcp review` until they are promoted to {reply['branch']}."
    say(waiting if reply["imported"] else "Claude Code has no new memory files for this repository.")


COMMANDS = [inbox]
