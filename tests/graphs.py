"""Short ways to ask for edges."""

from textwrap import dedent

from memory_mcp.actions.graph import open_graph


def tree(text):
    """Return the files of one string, in which a line `--- path` starts each."""
    parts = (part.partition("\n") for part in f"\n{dedent(text).strip()}".split("\n--- ")[1:])
    return {path: f"{content}\n" for path, _, content in parts}


def neighbours(agent, repo, entity, edge_type, direction):
    reply = agent.get_entity_graph(repo=repo.path, entity=entity, edges=[edge_type], direction=direction)
    return {edge["to" if direction == "out" else "from"] for edge in reply["edges"]}


def imports(agent, repo, path):
    return neighbours(agent, repo, path, "IMPORTS", "out")


def graph(agent, repo):
    return open_graph(agent.home, repo.path, None)[1]


def whole(graph, direction):
    """Return every edge but DEFINES, found from its source (`out`) or from its target (`in`)."""
    ids = [node.id for path in graph.snapshot.files for node in graph.file_graph(path)[0]]
    return {edge for n in ids for edge in graph.edges(n, direction, None) if edge.type != "DEFINES"}
