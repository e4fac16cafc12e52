# Installs real Ollama, Neo4j and Docker Compose. The tests start the servers, since they also kill them.
# Needs micromamba, Maven and Java 17. To run those tests yourself, source this from the repository's root.
export MEMORY_MCP_TEST_SERVERS="$PWD/.tools/servers"

[ -x "$MEMORY_MCP_TEST_SERVERS/programs/bin/ollama" ] ||
  micromamba create -y -q -p "$MEMORY_MCP_TEST_SERVERS/programs" -c conda-forge 'ollama=0.24.0=cpu*' docker-compose
mvn -q -B -f tests/services/neo4j/pom.xml dependency:copy-dependencies \
  -DoutputDirectory="$MEMORY_MCP_TEST_SERVERS/neo4j"
