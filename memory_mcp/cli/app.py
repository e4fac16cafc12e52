"""The `memory-mcp` command: it gathers the subcommands and reports their failures."""

import importlib
import io
import logging
import pkgutil
import sys
from collections.abc import Sequence
from functools import partial
from typing import Any

import click

from memory_mcp.actions.failures import explained, persevering
from memory_mcp.cli import commands
from memory_mcp.cli.output import printable
from memory_mcp.errors import RefusalError


class _App(click.Group):
    def main(self, args: Sequence[str] | None = None, *more: Any, **options: Any) -> Any:
        run = partial(super().main, args, *more, **options)
        try:
            with explained():
                # Standard input can't be read twice.
                return run() if "-" in (args or sys.argv) else persevering(run)
        except RefusalError as error:
            click.ClickException(printable(str(error))).show()
            sys.exit(1)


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
