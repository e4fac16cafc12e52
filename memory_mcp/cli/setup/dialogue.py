"""Showing a plan, asking, and carrying it out."""

import difflib
import shlex

import click

from memory_mcp.cli.output import say
from memory_mcp.cli.setup import schedule
from memory_mcp.cli.setup.edits import Edit, Plan
from memory_mcp.errors import RefusalError


def carry_out(plan: Plan, dry_run: bool, yes: bool, offer_rules: bool) -> None:
    edits = [*plan.edits, *filter(None, [plan.rules])]
    previews = [(edit, *_preview(edit, edits)) for edit in edits]
    pending = []
    for edit, before, after in previews:
        if before != after:
            pending.append(edit)
            _show(edit, before, after)
    # Commands also run when the files are right, since an earlier attempt may have failed at them.
    is_installed = any(after for _, _, after in previews)
    commands = [*plan.before, *plan.after] if pending or is_installed else []
    for command in commands:
        say(f"Run {shlex.join(command)}", bold=True)
    if not pending and not commands:
        say("Nothing to change.")
        return
    if dry_run:
        say("This was a dry run, so nothing was changed.")
    else:
        if not yes:
            pending = _agreed(pending, plan.rules if offer_rules else None, bool(commands))
        _apply(plan, pending)
    for line in plan.advice:
        say(line)


def _agreed(pending: list[Edit], rules: Edit | None, has_commands: bool) -> list[Edit]:
    if rules and rules in pending and not click.confirm(f"Put the usage rules in {rules.name}?", True):
        pending = [edit for edit in pending if edit is not rules]
    if pending or has_commands:
        click.confirm("Make these changes?", True, abort=True)
    return pending


def _apply(plan: Plan, edits: list[Edit]) -> None:
    for command in plan.before:
        try:
            schedule.run(command)
        except RefusalError as error:
            # It stops a job that may never have started.
            say(error, fg="yellow")
    for edit in edits:
        try:
            backup = edit.apply()
        except OSError as error:
            raise RefusalError(
                f"{edit.name} can't be written: {error.strerror}. Make it writable and run this again, "
                "or make the change shown above by hand."
            ) from error
        if backup:
            say(f"Kept a backup of {edit.name} as {backup}")
    for command in plan.after:
        schedule.run(command)
    say("Done.", fg="green")


def _preview(edit: Edit, edits: list[Edit]) -> tuple[str, str]:
    try:
        return edit.preview()
    except (ValueError, OSError, RecursionError) as error:
        additions = [(other.name, text) for other in edits if not other.ours and (text := other.change(""))]
        for name, text in additions:
            say(f"By hand, merge this into {name}:", bold=True)
            say(text)
        by_hand = "add what is printed above" if additions else "delete the entries that name memory-mcp"
        raise RefusalError(
            f"{edit.name} can't be read: {error}. Nothing was changed. Repair it and run this again, or "
            f"{by_hand} by hand."
        ) from error


def _show(edit: Edit, before: str, after: str) -> None:
    say(f"{'Create' if not before else 'Change' if after else 'Remove'} {edit.name}", bold=True)
    if edit.ours:
        return
    old, new = before.splitlines(), after.splitlines()
    # Neither context nor a line that only gains a comma is shown: it may hold another server's key.
    matcher = difflib.SequenceMatcher(None, [s.rstrip(",") for s in old], [s.rstrip(",") for s in new])
    for operation, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if operation != "equal":
            for line in old[old_start:old_end]:
                say(f"  -{line}", fg="red")
            for line in new[new_start:new_end]:
                say(f"  +{line}", fg="green")
