from pathlib import Path
from typing import Any

import click

from memory_mcp.actions.replies import Reply
from memory_mcp.cli.options import branch_option, json_option, open_home, repo_option
from memory_mcp.cli.output import say, show, styled
from memory_mcp.cli.progress import progress_bar


@click.command()
@click.argument("path", default=".", type=click.Path(path_type=Path, resolve_path=True))
@click.option("--rebuild", is_flag=True, help="Parse everything again. Notes are untouched.")
@click.option("--wait", is_flag=True, help="Also compute the embeddings, which a server does by itself.")
@json_option
def index(path: Path, rebuild: bool, wait: bool, as_json: bool) -> None:
    """Index a folder, and say what was skipped."""
    from memory_mcp.actions.code import index_codebase

    with progress_bar() as progress:
        reply = index_codebase(open_home(), str(path), not rebuild, wait, progress=progress)
    show(reply, as_json, _show_index)


@click.command()
@click.argument("query", nargs=-1, required=True)
@repo_option
@branch_option
@click.option("--limit", "-n", default=10, show_default=True)
@click.option("--text", "include_text", is_flag=True, help="Print each hit's source.")
@click.option("--path", help="Only this file, folder or glob, relative to the root.")
@click.option("--language", help="Only this language.")
@click.option("--kind", help="Only this kind: function, method, class and so on.")
@json_option
def search(query: tuple[str, ...], as_json: bool, **arguments: Any) -> None:
    """Find code by what it does, by name, or by literal text."""
    from memory_mcp.actions.code import search_code

    home = open_home()
    home.embeddings.embedder.warm_up()
    with progress_bar() as progress:
        reply = search_code(home, " ".join(query), progress=progress, **arguments)
    show(reply, as_json, _show_hits)


def _show_index(reply: Reply) -> None:
    say(f"{reply['repo']} on {reply['branch']}, in {reply['root']}", bold=True)
    say(f"{reply['files']:,} files, {reply['symbols']:,} symbols")
    say(f"{reply['parsed']:,} parsed, {reply['reused']:,} reused, {reply['removed']:,} removed")
    if reply["skipped"]:
        say("Skipped: " + ", ".join(f"{count:,} {reason}" for reason, count in reply["skipped"].items()))
    if reply["pending"]:
        say(f"{reply['pending']:,} embeddings to go. A running server computes them, and so does --wait.")


def _show_hits(reply: Reply) -> None:
    if not reply["hits"]:
        say("No hits.")
    for hit in reply["hits"]:
        place = styled(f"{hit['file']}:{hit['start']}-{hit['end']}", fg="cyan")
        name = (
            f"  {styled(hit['symbol'], bold=True)} {styled(hit['kind'], dim=True)}" if "symbol" in hit else ""
        )
        click.echo(place + name + (f"  at line {hit['line']}" if "line" in hit else ""))
        for note in hit.get("notes", ()):
            say(f"    note {note['id']} ({note['state']}): {note['text']}", fg="yellow")
        if "text" in hit:
            for number, line in enumerate(hit["text"].split("\n"), start=hit["start"]):
                click.echo(f"{styled(f'{number:>6}', dim=True)}  {styled(line)}")
            say()
    if "relatedFiles" in reply:
        say(f"Related: {', '.join(reply['relatedFiles'])}", dim=True)


COMMANDS = [index, search]
