from typing import Any

import click

from memory_mcp.actions.replies import Reply, to_json
from memory_mcp.cli.options import json_option, open_home, repo_option
from memory_mcp.cli.output import say, show, table
from memory_mcp.cli.progress import progress_bar


@click.command()
@json_option
def sync(as_json: bool) -> None:
    """Fill Qdrant and the graph server anew from local data, and embed what has no vector."""
    from memory_mcp.actions.services import sync_services

    with progress_bar() as progress:
        reply = sync_services(open_home(), progress)
    show(reply, as_json, _show_sync)


@click.command()
@click.argument("query")
@repo_option
@click.option("--limit", "-n", default=200, show_default=True, help="The most rows to print.")
@click.option("--timeout", default=30, show_default=True, help="In seconds.")
@json_option
def cypher(as_json: bool, **arguments: Any) -> None:
    """Run a read-only query on the graph server. It sees every repository and branch."""
    from memory_mcp.actions.services import run_cypher

    with progress_bar() as progress:
        reply = run_cypher(open_home(), progress=progress, **arguments)
    show(reply, as_json, _show_rows)


def _show_sync(reply: Reply) -> None:
    say(f"Embedded with {reply['model']}: the notes{''.join(f', {root}' for root in reply['checkouts'])}")
    for service, counts in reply["services"].items():
        say(f"{service} holds {', '.join(f'{count:,} {name}' for name, count in counts.items())}")


def _show_rows(reply: Reply) -> None:
    def cell(value: Any) -> str:
        return value if isinstance(value, str) else to_json(value).decode()

    table(reply["columns"], ([cell(value) for value in row] for row in reply["rows"]))


COMMANDS = [sync, cypher]
