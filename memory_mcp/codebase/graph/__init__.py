"""The graph of a checkout: which file imports which, and which symbol calls or extends which."""

from memory_mcp.codebase.graph.code_graph import CodeGraph, graph_of

__all__ = ["CodeGraph", "graph_of"]
