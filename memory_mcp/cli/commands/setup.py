"""Commands that connect memory-mcp to clients, and check that all is well."""

import os

import click

from memory_mcp.actions.replies import present, to_json
from memory_mcp.cli.hooks import HOOKS
from memory_mcp.cli.options import json_option
from memory_mcp.cli.output import say, styled
from memory_mcp.settings import load_settings

_COLOURS = {"ok": "green", "notice": "yellow", "problem": "red"}


@click.command()
@click.argument("target", type=click.Choice(["claude", "codex", "desktop", "schedule"]))
@click.option("--dry-run", is_flag=True, help="Only show what would change.")
@click.option("--remove", is_flag=True, help="Take out what setup put in. Notes stay.")
@click.option("--http", "url", metavar="URL", help="Use the server at this address.")
@click.option("--docker", is_flag=True, help="Use the server in the container called memory-mcp.")
@click.option("--yes", "-y", is_flag=True, help="Agree to all, the usage rules included.")
@click.option("--no-rules", is_flag=True, help="Leave CLAUDE.md or AGENTS.md alone.")
@click.option("--with", "scheduler", type=click.Choice(["systemd", "launchd", "cron"]), help="For schedule.")
def setup(
    target: str,
    dry_run: bool,
    remove: bool,
    url: str | None,
    docker: bool,
    yes: bool,
    no_rules: bool,
    scheduler: str | None,
) -> None:
    """Register the server and hooks with a client, or schedule daily pruning."""
    from memory_mcp.cli.setup import dialogue, launch, schedule
    from memory_mcp.cli.setup.clients import CLIENTS

    if url is not None and docker:
        raise click.UsageError("Pass --http or --docker, not both.")
    if scheduler and target != "schedule":
        raise click.UsageError("--with is only for `setup schedule`.")
    client = CLIENTS[target]() if target in CLIENTS else None
    home = load_settings().home
    if client and not os.environ.get(launch.HOME_VARIABLE):
        # Running setup again from another shell must not part a client from its notes.
        home = client.registered_home() or home
    how = launch.http(url) if url is not None else launch.docker() if docker else launch.local(home)
    plan = client.plan(None if remove else how) if client else schedule.plan(how, home, scheduler, not remove)
    if no_rules:
        plan.rules = None
    if not remove:
        plan.advice[:0] = how.advice
    dialogue.carry_out(plan, dry_run, yes, offer_rules=not remove)


@click.command()
@click.argument("name", type=click.Choice(list(HOOKS)))
@click.option("--home", help="Default: MEMORY_MCP_HOME.")
def hook(name: str, home: str | None) -> None:
    """Answer a client's hook event, given as JSON on standard input. Always exits 0.

    With MEMORY_MCP_DEBUG=1 it says on standard error what went wrong.
    """
    from memory_mcp.cli.hooks import run

    run([name, *(["--home", home] if home else [])])


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check the home, the notes, the model, services and clients, and say how to fix what is wrong."""
    from memory_mcp.cli.doctor import examine

    findings = []
    for finding in examine():
        findings.append(finding)
        if not as_json:
            click.echo(styled(f"{finding.status:<9}", fg=_COLOURS[finding.status]), nl=False)
            say(f"{finding.subject}: {finding.detail}")
            if finding.fix:
                say(f"{'':<9}Fix: {finding.fix}")
    if as_json:
        click.echo(to_json({"findings": [present(**finding._asdict()) for finding in findings]}))
    if any(finding.status == "problem" for finding in findings):
        raise click.exceptions.Exit(1)


COMMANDS = [setup, hook, doctor]
