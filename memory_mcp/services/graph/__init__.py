"""A copy of the graph in Memgraph or Neo4j, in Cypher that both accept."""
