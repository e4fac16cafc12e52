# Installs real Ollama, Neo4j, Docker Compose and the MCP inspector. The tests start the servers, since they
# also kill them. Needs micromamba, Maven and Java 17. To run those tests yourself, source this from the root.
export MEMORY_MCP_TEST_SERVERS="${MEMORY_MCP_TEST_SERVERS:-$PWD/.tools/servers}"

mvn -q -B -f tests/services/neo4j/pom.xml dependency:copy-dependencies \
  -DoutputDirectory="$MEMORY_MCP_TEST_SERVERS/neo4j" &
maven=$!
# The inspector needs a newer Node.js than many systems have.
[ -x "$MEMORY_MCP_TEST_SERVERS/programs/bin/node" ] ||
  micromamba create -y -q -p "$MEMORY_MCP_TEST_SERVERS/programs" -c conda-forge \
    'ollama=0.24.0=cpu*' docker-compose nodejs=24
PATH="$MEMORY_MCP_TEST_SERVERS/programs/bin:$PATH" npm install --silent --no-audit --no-fund \
  --prefix "$MEMORY_MCP_TEST_SERVERS/inspector" @modelcontextprotocol/inspector@2.19.0
wait "$maven"
