"""Printing replies for people. Users' text stays text: it can carry neither markup nor escape codes."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import click

from memory_mcp.actions.replies import Reply, to_json

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], str(text))


def styled(text: object, **style: Any) -> str:
    return click.style(printable(text), **style)


def say(text: object = "", **style: Any) -> None:
    click.echo(styled(text, **style))


def show(reply: Reply, as_json: bool, render: Callable[[Reply], None]) -> None:
    """Print a reply as JSON, or through `render` with its warnings on standard error."""
    if as_json:
        # JSON itself escapes only the first 32 controls.
        click.echo(_CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", to_json(reply).decode()).encode())
        return
    render(reply)
    for warning in reply.get("warnings", ()):
        click.echo(styled(warning, fg="yellow"), err=True)


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=None, pad_edge=False)
    for column in columns:
        grid.add_column(Text(printable(column)), overflow="fold")
    for row in rows:
        grid.add_row(*(Text(printable(cell)) for cell in row))
    Console().print(grid)
