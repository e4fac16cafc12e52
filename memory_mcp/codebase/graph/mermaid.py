"""A graph as a Mermaid flowchart."""

import re
from collections.abc import Sequence

from memory_mcp.codebase.graph.model import Edge, Node

# Anything else is written as an entity code, so no name or note can end its label or hold markup.
_UNSAFE = re.compile(r"[^\w ./:,()-]|:(?!:)(?<!::)")
_MAX_NOTE_LABEL = 60


def flowchart(nodes: Sequence[Node], edges: Sequence[Edge]) -> str:
    keys = {node.id: f"n{number}" for number, node in enumerate(nodes)}
    lines = ["flowchart LR", *(f"  {keys[node.id]}{_shape(node)}" for node in nodes)]
    for edge in edges:
        arrow = "-.->" if edge.evidence == "name" else "-->"
        lines.append(f"  {keys[edge.source]} {arrow}|{_label(edge.type)}| {keys[edge.target]}")
    return "\n".join(lines)


def _shape(node: Node) -> str:
    if node.kind == "note":
        return f">{_label(f'{node.id} ' + node.details['text'][:_MAX_NOTE_LABEL])}]"
    return f"[{_label(node.id)}]" if node.kind == "file" else f"({_label(node.id)})"


def _label(text: str) -> str:
    return '"' + _UNSAFE.sub(lambda match: f"#{ord(match[0])};", " ".join(text.split())) + '"'
