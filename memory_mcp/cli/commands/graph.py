import re
from pathlib import Path
from typing import Any

import click

from memory_mcp.actions.replies import Reply
from memory_mcp.cli.options import branch_option, json_option, open_home, repo_option
from memory_mcp.cli.output import say, show, styled


def _from_here(_context: click.Context, _parameter: click.Parameter, entity: str | None) -> str | None:
    """A path that begins with a dot is relative to the working folder, as in any other command."""
    return str(Path.cwd() / entity) if entity and re.match(r"\.\.?[/\\]", entity) else entity


@click.command()
@click.argument("entity", callback=_from_here)
@repo_option
@branch_option
@click.option("--hops", default=1, show_default=True)
@click.option("--direction", type=click.Choice(["both", "in", "out"]), default="both", show_default=True)
@click.option("--edge", "--edges", "edges", multiple=True, help="Only this type, such as CALLS. Repeatable.")
@click.option("--limit", "-n", default=40, show_default=True)
@click.option("--include-main/--no-main", default=True, help="Whether main's notes are walked too.")
@click.option("--format", type=click.Choice(["json", "mermaid"]), default="json", help="Mermaid draws it.")
@json_option
def graph(edges: tuple[str, ...], as_json: bool, **arguments: Any) -> None:
    """Show what calls, imports or links to a file, symbol or note, and what it uses."""
    from memory_mcp.actions.graph import get_entity_graph

    types = [name for names in edges for name in names.split(",")]
    show(get_entity_graph(open_home(), edges=types, **arguments), as_json, _show_graph)


def _show_graph(reply: Reply) -> None:
    if "mermaid" in reply:
        say(reply["mermaid"])
        return
    start, nodes = reply["nodes"][0], {node["id"]: node for node in reply["nodes"]}
    click.echo(_described(start, bold=True))
    rows = []
    for edge in reply["edges"]:
        if start["id"] == edge["to"]:
            heading, text = f"{edge['type']} in", _described(nodes[edge["from"]])
        elif start["id"] == edge["from"]:
            heading, text = f"{edge['type']} out", _described(nodes[edge["to"]])
        else:
            heading, text = "Further", styled(f"{edge['from']} {edge['type']} {edge['to']}")
        remarks = [f"at line {edge['line']}"] if "line" in edge else []
        remarks += ["by name only"] if edge.get("evidence") == "name" else []
        rows.append(
            (heading, f"  {text}  {styled(', '.join(remarks), dim=True)}" if remarks else f"  {text}")
        )
    for heading in sorted({heading for heading, _ in rows}, key=lambda name: (name == "Further", name)):
        say(heading, bold=True)
        click.echo("\n".join(text for under, text in rows if under == heading))
    if not rows:
        say("No edges.")
    if "truncated" in reply:
        say(f"Showing {len(nodes) - 1} of {reply['truncated']}.")
    _show_doubts(reply)


@click.command()
@click.argument("entity", callback=_from_here)
@repo_option
@branch_option
@click.option("--start", type=int, help="The line to go on from.")
@json_option
def read(as_json: bool, **arguments: Any) -> None:
    """Print a symbol's source, or a file's outline."""
    from memory_mcp.actions.read import read_code

    show(read_code(open_home(), **arguments), as_json, _show_code)


def _show_code(reply: Reply) -> None:
    if "text" in reply:
        say(f"{reply['file']}:{reply['start']}-{reply['end']}", fg="cyan")
        say("\n".join(reply[part] for part in ("comment", "text") if part in reply))
    else:
        say(reply["file"], fg="cyan")
        ends: list[int] = []
        for entry in reply["outline"]:
            ends = [end for end in ends if end >= entry["end"]]
            span = styled(f"{entry['start']}-{entry['end']}".rjust(11), dim=True)
            click.echo(f"{span}  {'  ' * len(ends)}{styled(entry['signature'])}")
            ends.append(entry["end"])
    _show_notes(reply)


@click.command()
@click.argument("entity", required=False, callback=_from_here)
@repo_option
@branch_option
@click.option("--hops", default=3, show_default=True)
@click.option("--limit", "-n", default=30, show_default=True, help="For each list.")
@json_option
def impact(as_json: bool, **arguments: Any) -> None:
    """Show what depends on a file or symbol, or on all that changed against main, and the tests to run."""
    from memory_mcp.actions.impact import get_impact

    show(get_impact(open_home(), **arguments), as_json, _show_impact)


def _show_impact(reply: Reply) -> None:
    if not reply["changed"]:
        say("Nothing has changed against main.")
        return
    for name in ("changed", "affected", "tests"):
        total = reply.get("totals", {}).get(name)
        count = f"{len(reply[name])} of {total}" if total else len(reply[name])
        say(f"{name.capitalize()} ({count})", bold=True)
        for item in reply[name]:
            remark = f"{item['type'].lower()} {item['via']}" if "via" in item else item.get("change", "")
            remark += ", by name only" if item.get("evidence") == "name" else ""
            distance = f"{item['distance']}  " if "distance" in item else ""
            click.echo(f"  {distance}{styled(item['id'], fg='cyan')}  {styled(remark, dim=True)}".rstrip())
    _show_notes(reply)
    _show_doubts(reply)


def _show_notes(reply: Reply) -> None:
    if reply.get("notes"):
        say("Notes", bold=True)
    for note in reply.get("notes", ()):
        state = styled(note.get("state", ""), dim=True)
        click.echo(f"  {styled(note['id'], fg='cyan')}  {state}  {styled(note['text'])}")


def _show_doubts(reply: Reply) -> None:
    if reply.get("unresolved"):
        places = f", such as {', '.join(reply['unresolvedAt'])}" if "unresolvedAt" in reply else ""
        say(f"Calls of that name that stayed unresolved: {reply['unresolved']}{places}.")
    if "overrides" in reply:
        say(f"It may also be called as {', '.join(reply['overrides'])}.")


def _described(node: Reply, **style: Any) -> str:
    detail = node.get("text") or node["kind"] + (f" {node['start']}-{node['end']}" if "start" in node else "")
    return f"{styled(node['id'], fg='cyan', **style)}  {styled(detail, dim=True)}"


COMMANDS = [read, graph, impact]
