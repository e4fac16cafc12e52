"""`memory-mcp export` and `memory-mcp import`."""

import os
import sys
from pathlib import Path

import click

from memory_mcp.actions.replies import Reply
from memory_mcp.cli.options import absolute, json_option, open_home
from memory_mcp.cli.output import say, show


@click.command()
@click.option("--repo", default="*", callback=absolute, help="A path or a name. Default: every repository.")
@click.option(
    "--markdown",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write a file for each note in use, to edit and import again.",
)
def export(repo: str, markdown: Path | None) -> None:
    """Print every note as JSON Lines, with its links, anchors and history, the trash included."""
    from memory_mcp.actions.transfer import export_lines, export_markdown

    if markdown:
        say(f"Notes written to {markdown}: {export_markdown(open_home(), markdown, repo)['exported']:,}.")
    else:
        sys.stdout.buffer.writelines(export_lines(open_home(), repo))
        sys.stdout.buffer.flush()


@click.command("import")
@click.argument("path", type=click.Path(exists=True, allow_dash=True, path_type=Path))
@click.option(
    "--repo", default="", callback=absolute, help="Put every note here, whatever repository it names."
)
@click.option("--branch", help="For notes that name no branch.")
@json_option
def import_(path: Path, repo: str, branch: str | None, as_json: bool) -> None:
    """Import JSON Lines (- for standard input), a Markdown file or a folder of them: all, or nothing."""
    from memory_mcp.actions.transfer import import_notes
    from memory_mcp.notes.transfer import files

    located = files.read_stream(sys.stdin.buffer, "standard input") if str(path) == "-" else files.read(path)
    show(import_notes(open_home(), located, repo or None, branch, os.getcwd()), as_json, _show_imported)


def _show_imported(reply: Reply) -> None:
    say(f"Added {reply['added']:,}, updated {reply['updated']:,}, already here {reply['unchanged']:,}.")
    for scope in reply.get("scopes", ()):
        say(f"  {scope['notes']:,} in {scope['repo']} on {scope['branch']}")
    if "redacted" in reply:
        say(f"Redacted: {', '.join(reply['redacted'])}", fg="yellow")


COMMANDS = [export, import_]
