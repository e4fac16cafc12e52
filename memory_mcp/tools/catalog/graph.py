from memory_mcp.actions.graph import get_entity_graph
from memory_mcp.tools.tool import Tool

TOOLS = [
    Tool(
        get_entity_graph,
        "Who calls, imports or extends this, and what does it use? Also a note's links. For callers pass "
        'direction "in" and edges ["CALLS"]. `unresolved` counts calls that may be more callers.',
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
]
