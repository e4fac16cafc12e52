"""The `memory-mcp` command: it gathers the subcommands and reports their failures."""

import importlib
import io
import logging
import pkgutil
import sys
from typing import Any

import click

from memory_mcp.actions.failures import explained
from memory_mcp.cli import commands
from memory_mcp.cli.output import printable
from memory_mcp.errors import RefusalError


class _App(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            with explained():
                return super().invoke(ctx)
        except RefusalError as error:
            raise click.ClickException(printable(str(error))) from error


@click.group(cls=_App, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="memory-mcp")
def app() -> None:
    """A searchable map of a codebase, and notes that last, for coding agents."""
    logging.basicConfig(stream=sys.stderr, format="memory-mcp: %(message)s")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")


for _module in pkgutil.iter_modules(commands.__path__):
    for _command in importlib.import_module(f"{commands.__name__}.{_module.name}").COMMANDS:
        app.add_command(_command)
