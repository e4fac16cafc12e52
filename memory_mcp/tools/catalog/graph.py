from memory_mcp.actions.graph import get_entity_graph
from memory_mcp.actions.impact import get_impact
from memory_mcp.actions.read import read_code
from memory_mcp.tools.tool import Tool

TOOLS = [
    Tool(
        read_code,
        "One symbol's current source, or a file's outline with signatures and lines.",
        {
            "entity": "A file, file::Class.method, a unique name, file:line or file:first-last.",
            "start": "The line to go on from, if cut.",
        },
    ),
    Tool(
        get_entity_graph,
        "Who calls, imports or extends this, and what does it use? Also a note's links. For callers pass "
        'direction "in" and edges ["CALLS"]. `unresolved` counts calls that may be more callers; '
        "so may the callers of what it `overrides`.",
        {
            "entity": "A file, file::Class.method, a unique name, or a note's id or key.",
            "include_main": "Include main's notes. Default true.",
            "hops": "Default 1, at most 5.",
            "direction": "Default both.",
            "edges": "Only these: CALLS, IMPORTS, EXTENDS, DEFINES, ABOUT or a link type.",
            "limit": "Nodes. Default 40, at most 200.",
            "format": "Default json.",
        },
    ),
    Tool(
        get_impact,
        "What does a change touch? The changed symbols, their dependents by distance, the tests to run and "
        "the notes on them. Call before editing a symbol and before finishing.",
        {
            "entity": "A file or symbol. Default: all that the branch and working tree changed against main.",
            "hops": "Default 3, at most 5.",
            "limit": "Per list. Default 30, at most 200.",
        },
    ),
]
