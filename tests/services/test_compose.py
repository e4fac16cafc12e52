"""docker-compose.yml, as Docker Compose reads it. No container is started."""

import json
import subprocess
from pathlib import Path

from memory_mcp.settings import load_settings
from tests.services.servers import installed

ROOT = Path(__file__).parents[2]


def config(**environment):
    compose = [
        installed() / "programs/bin/docker-compose",
        "--env-file",
        ".env.example",
        "--profile",
        "prune",
    ]
    return subprocess.run(
        [*compose, "config", "--format", "json"], cwd=ROOT, env=environment, capture_output=True, text=True
    )


def test_the_stack_is_pinned_private_and_set_up_as_the_server_reads_it(monkeypatch):
    services = json.loads(config(CODE_WORKSPACE="/srv/my code").stdout)["services"]
    server = services["memory-mcp"]
    for name, value in server["environment"].items():
        monkeypatch.setenv(name, value)
    settings = load_settings()

    assert {port["host_ip"] for part in services.values() for port in part.get("ports", ())} == {"127.0.0.1"}
    assert all(part["image"][-1].isdigit() for part in services.values() if "build" not in part)
    for service, name in (
        (settings.ollama, "ollama"),
        (settings.qdrant, "qdrant"),
        (settings.graph, "memgraph"),
    ):
        assert service.url.endswith(f"//{name}:{services[name]['ports'][0]['target']}")
        assert services[name]["healthcheck"]["test"] and services[name]["volumes"][0]["type"] == "volume"
    assert services["model"]["environment"]["MODEL"] == settings.embedding_model
    home, code = server["volumes"]
    assert home["type"] == "volume" and settings.home.is_relative_to(home["target"])
    assert code["read_only"] and code["source"] == code["target"] == str(settings.code_workspace)
    assert services["prune"]["volumes"] == server["volumes"]


def test_a_missing_workspace_is_named():
    assert "CODE_WORKSPACE" in config().stderr
