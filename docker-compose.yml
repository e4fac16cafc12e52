# docs/services.md describes the two ways to use this file. Settings come from a .env beside it.
name: memory-mcp

x-home: &home
  build: .
  init: true
  restart: unless-stopped
  # It runs as root only so that it can read a workspace of any owner.
  cap_drop: [ALL]
  cap_add: [DAC_OVERRIDE]
  security_opt: ["no-new-privileges:true"]
  env_file:
    - path: .env
      required: false
  environment:
    CODE_WORKSPACE: ${CODE_WORKSPACE:?Set it to the absolute path of the folder that holds your code}
    MEMORY_MCP_HOME: /data/home
    MCP_TRANSPORT: http
    MCP_HTTP_HOST: 0.0.0.0
    MCP_HTTP_PORT: 8765
    MEMORY_MCP_OLLAMA_URL: http://ollama:11434
    MEMORY_MCP_EMBEDDING_MODEL: &model ${MEMORY_MCP_EMBEDDING_MODEL:-nomic-embed-text}
    MEMORY_MCP_QDRANT_URL: http://qdrant:6333
    MEMORY_MCP_GRAPH_URL: bolt://memgraph:7687
  volumes:
    - home:/data
    # At the same path, so that a path means the same to the client and to the server.
    - type: bind
      source: ${CODE_WORKSPACE}
      target: ${CODE_WORKSPACE}
      read_only: true

services:
  memory-mcp:
    <<: *home
    container_name: memory-mcp
    ports: ["127.0.0.1:${MCP_HTTP_PORT:-8765}:8765"]
    depends_on:
      qdrant: {condition: service_healthy}
      memgraph: {condition: service_healthy}
      model: {condition: service_completed_successfully}

  prune:
    <<: *home
    profiles: [prune]
    command: [sh, -c, "while true; do memory-mcp prune --stale --yes; sleep 86400; done"]
    healthcheck: {disable: true}
    depends_on: [memory-mcp]

  qdrant:
    image: qdrant/qdrant:v1.20.2
    restart: unless-stopped
    environment:
      QDRANT__TELEMETRY_DISABLED: "true"
      # Otherwise any page open in a browser may call it.
      QDRANT__SERVICE__ENABLE_CORS: "false"
    ports: ["127.0.0.1:6333:6333"]
    volumes: ["qdrant:/qdrant/storage"]
    healthcheck:
      test: [CMD, bash, -c, ":> /dev/tcp/127.0.0.1/6333"]
      interval: 10s
      start_period: 60s

  memgraph:
    image: memgraph/memgraph:3.12.0
    restart: unless-stopped
    command: [--telemetry-enabled=false, --allow-load-csv=false]
    ports: ["127.0.0.1:7687:7687"]
    volumes: ["memgraph:/var/lib/memgraph"]
    healthcheck:
      test: [CMD-SHELL, "echo 'RETURN 0;' | mgconsole"]
      interval: 10s
      start_period: 60s

  ollama:
    image: &ollama ollama/ollama:0.24.0
    restart: unless-stopped
    environment:
      OLLAMA_NO_CLOUD: "1"
      # Keep the model loaded, so that no search waits for it.
      OLLAMA_KEEP_ALIVE: "-1"
    ports: ["127.0.0.1:11434:11434"]
    volumes: ["ollama:/root/.ollama"]
    healthcheck:
      test: [CMD, ollama, list]
      interval: 10s
      start_period: 60s

  # Pulls the embedding model unless it is there, and ends.
  model:
    image: *ollama
    environment:
      OLLAMA_HOST: ollama:11434
      MODEL: *model
    entrypoint: [sh, -c, 'ollama show "$$MODEL" >/dev/null 2>&1 || ollama pull "$$MODEL"']
    depends_on:
      ollama: {condition: service_healthy}

volumes:
  home:
  qdrant:
  memgraph:
  ollama:
