"""`memory-mcp briefing` and `memory-mcp review`."""

from collections.abc import Iterator
from typing import Any

import click

from memory_mcp.actions.replies import Reply
from memory_mcp.cli.options import branch_option, json_option, open_home, repo_option
from memory_mcp.cli.output import say, show

_SECTIONS = {
    "main": "From main",
    "latest": "Latest on this branch",
    "touched": "On files that this branch changes",
}
_DECISIONS = {
    "promote": "From ended branches: `promote ID` each that should last, then `review --done BRANCH`",
    "changed": "Their code has changed: see `note diff ID`, then `note confirm ID` or supersede it",
    "duplicate": "Duplicates: `note update ID --supersedes OTHER` keeps one",
    "conflicting": "Conflicts: supersede one, or keep both with `note update ID --link DISTINCT_FROM=OTHER`",
    "suspect": "Suspect: `note clear ID` or `note forget ID`",
    "fading": "Unused and unconfirmed: `note confirm ID` or `note forget ID`",
    "clusters": "Many notes on one thing: one new note can supersede them",
}
_MARKS = ("merged", "deleted", "earlier", "waiting")


@click.command()
@repo_option
@branch_option
@json_option
def briefing(as_json: bool, **arguments: Any) -> None:
    """Print what to know on starting work in this branch."""
    from memory_mcp.actions.briefing import get_briefing

    def render(reply: Reply) -> None:
        say("\n".join(briefing_lines(reply)) or f"{reply['repo']} has no notes for {reply['branch']} yet.")

    show(get_briefing(open_home(), **arguments), as_json, render)


@click.command()
@repo_option
@branch_option
@click.option("--done", metavar="BRANCH", help="Leave this ended branch's other notes unpromoted.")
@json_option
def review(repo: str, branch: str | None, done: str | None, as_json: bool) -> None:
    """List the notes that need a decision."""
    from memory_mcp.actions.review import mark_reviewed, review_notes

    if done is not None:
        show(
            mark_reviewed(open_home(), done, repo),
            as_json,
            lambda r: say(f"Marked {r['reviewed']:,} as reviewed."),
        )
    else:
        show(review_notes(open_home(), repo, branch, for_person=not as_json), as_json, _show_review)


def briefing_lines(reply: Reply) -> Iterator[str]:
    if handoff := reply.get("handoff"):
        yield f"Hand-off [{handoff['id']}, {handoff['created'][:10]}]:"
        yield from (f"  {line}".rstrip() for line in handoff["text"].split("\n"))
    for name, heading in _SECTIONS.items():
        if name in reply:
            yield f"{heading}:"
            yield from map(_line, reply[name])
    for ended in reply.get("unreviewed", ()):
        marks = ", ".join(mark for mark in _MARKS if ended.get(mark))
        yield f"Notes awaiting review on {ended['branch']} ({marks}): {ended['notes']:,}."


def _line(note: Reply) -> str:
    from memory_mcp.notes.model import shortened

    facts = [note["id"], note.get("branch"), note.get("kind"), *(mark for mark in _MARKS if note.get(mark))]
    facts += [note["state"]] if note.get("state", "current") != "current" else []
    return f"- [{', '.join(filter(None, facts))}] {shortened(note['text'], 300)}"


def _show_review(reply: Reply) -> None:
    counts = reply["counts"]
    say(f"Notes that {reply['branch']} sees: {counts['notes']:,}, with {counts['main']:,} from main.")
    for name, advice in _DECISIONS.items():
        if name in reply:
            say(f"\n{advice} ({counts[name]:,})", bold=True)
        for item in reply.get(name, ()):
            if "notes" in item:
                say(item.get("about") or f"similarity {item['similarity']}", dim=True)
            for note in item.get("notes", [item]):
                say(_line(note))
    if not reply.keys() & _DECISIONS.keys():
        say("Nothing needs a decision.")


COMMANDS = [briefing, review]
