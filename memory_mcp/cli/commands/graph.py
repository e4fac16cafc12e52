from typing import Any

import click

from memory_mcp.actions.replies import Reply
from memory_mcp.cli.options import branch_option, json_option, open_home, repo_option
from memory_mcp.cli.output import say, show, styled


@click.command()
@click.argument("entity")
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


def _described(node: Reply, **style: Any) -> str:
    detail = node.get("text") or node["kind"] + (f" {node['start']}-{node['end']}" if "start" in node else "")
    return f"{styled(node['id'], fg='cyan', **style)}  {styled(detail, dim=True)}"


COMMANDS = [graph]
