"""Writes that notes and code share.

Every node has the label Memory and a `uid` that depends on the home, so nothing else is ever touched.
A node's `holder` is the uid of what it is replaced with: a file, a checkout, or the home's notes.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from memory_mcp.services.graph.bolt import Bolt, Step

DELETED_AT_ONCE = 2000

# The uids of the two ends, and the properties, among them `type`.
Arc = tuple[str, str, dict[str, Any]]


def put_nodes(label: str, rows: list[dict[str, Any]]) -> Step:
    return f"UNWIND $rows AS row MERGE (n:Memory {{uid: row.uid}}) SET n = row SET n:{label}", {"rows": rows}


def add_edges(arcs: Iterable[Arc]) -> list[Step]:
    by_type = defaultdict(list)
    for arc in arcs:
        # A type can't be a parameter, and users make up their own. The property keeps it as it was given.
        by_type[re.sub(r"[^A-Z0-9]", "_", arc[2]["type"].upper())].append(list(arc))
    statement = (
        "UNWIND $rows AS row MATCH (a:Memory {uid: row[0]}) MATCH (b:Memory {uid: row[1]}) "
        "CREATE (a)-[e:`%s`]->(b) SET e = row[2]"
    )
    return [(statement % name, {"rows": rows}) for name, rows in by_type.items()]


def add_anchors(pairs: list[list[str]]) -> Step:
    """Tie each note, by uid, to a file or symbol, by `ref`, in every checkout that has it."""
    return (
        "UNWIND $rows AS row MATCH (a:Memory {uid: row[0]}) MATCH (b:Memory {ref: row[1]}) "
        "MERGE (a)-[:ABOUT]->(b)",
        {"rows": pairs},
    )


def delete_nodes(key: str, values: list[str]) -> Step:
    return f"UNWIND $values AS x MATCH (n:Memory {{{key}: x}}) DETACH DELETE n", {"values": values}


def delete_all(bolt: Bolt, **properties: str) -> None:
    """Delete a few at a time, since a transaction must fit the server's memory."""
    pattern = ", ".join(f"{name}: ${name}" for name in properties)
    statement = (
        f"MATCH (n:Memory {{{pattern}}}) WITH n LIMIT {DELETED_AT_ONCE} DETACH DELETE n RETURN count(*)"
    )
    while bolt.write([(statement, properties)])[0][0]:
        pass
