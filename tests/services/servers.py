"""Real Ollama and Neo4j on loopback, from the folder that .ci/setup/services.sh fills."""

import hashlib
import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil
import pytest

from tests.services.support import free_port, until

INSTALLED = os.environ.get("MEMORY_MCP_TEST_SERVERS")
REQUIRED = bool(os.environ.get("MEMORY_MCP_TEST_ALL"))
# Servers to test in place of the stand-in and of Neo4j. The tests delete memory-mcp's data on them.
QDRANT_URL = os.environ.get("MEMORY_MCP_TEST_QDRANT_URL")
GRAPH_URL = os.environ.get("MEMORY_MCP_TEST_GRAPH_URL")

MODEL = "minilm"
HUB_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MODEL_FILES = (
    "config.json",
    "model.safetensors",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "modules.json",
    "1_Pooling/config.json",
)


def installed():
    if not INSTALLED:
        (pytest.fail if REQUIRED else pytest.skip)("needs the programs that .ci/setup/services.sh installs")
    return Path(INSTALLED)


class Server:
    """It keeps its port and its data when it is killed and started again."""

    def __init__(self, folder):
        self.folder, self.port, self.process = Path(folder), free_port(), None

    def start(self):
        if self.process:
            return
        command, environment = self.command()
        with (self.folder / "output.log").open("ab") as log:
            self.process = psutil.Popen(
                command, env=os.environ | environment, stdout=log, stderr=subprocess.STDOUT, process_group=0
            )
        until(self._listens, 300)

    def kill(self):
        if self.process:
            # Ollama runs each model in a child.
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None

    @contextmanager
    def frozen(self):
        """It takes connections, and never answers."""
        self.process.suspend()
        try:
            yield
        finally:
            self.process.resume()

    def _listens(self):
        assert self.process.poll() is None, (self.folder / "output.log").read_text()
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True


class OllamaServer(Server):
    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def command(self):
        environment = {"OLLAMA_HOST": self.url, "OLLAMA_NO_CLOUD": "1", "HOME": str(self.folder)}
        return [f"{installed()}/programs/bin/ollama", "serve"], environment

    def import_model(self, name=MODEL, **options):
        """The weights come from the model hub, so that Ollama's own registry is not needed."""
        from huggingface_hub import hf_hub_download

        files = {}
        for file in MODEL_FILES:
            content = Path(hf_hub_download(HUB_MODEL, file)).read_bytes()
            files[file] = f"sha256:{hashlib.sha256(content).hexdigest()}"
            if httpx.head(blob := f"{self.url}/api/blobs/{files[file]}").is_error:
                httpx.post(blob, content=content, timeout=120).raise_for_status()
        self.create(name, files=files, **options)

    def create(self, name, **request):
        request |= {"model": name, "stream": False}
        httpx.post(f"{self.url}/api/create", json=request, timeout=120).raise_for_status()


class QdrantStandIn(Server):
    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def command(self):
        command = [sys.executable, "-m", "tests.services.qdrant", str(self.folder / "data"), str(self.port)]
        return command, {"PYTHONPATH": str(Path(__file__).parents[2])}


class Borrowed:
    """A server that someone else runs."""

    def __init__(self, url):
        self.url = url

    def start(self):
        pass

    def kill(self):
        pytest.skip("a server named by its URL can't be killed")

    frozen = kill


class Neo4jServer(Server):
    @property
    def url(self):
        return f"bolt://127.0.0.1:{self.port}"

    def command(self):
        settings = {
            "server.default_listen_address": "127.0.0.1",
            "server.bolt.listen_address": f"127.0.0.1:{self.port}",
            "server.http.enabled": "false",
            "server.memory.pagecache.size": "256m",
            "dbms.security.auth_enabled": "false",
            "dbms.usage_report.enabled": "false",
            "db.tx_log.preallocate": "false",
        }
        (self.folder / "neo4j.conf").write_text("".join(f"{k}={v}\n" for k, v in settings.items()))
        java = [
            "java",
            "-Xmx1g",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            f"{installed()}/neo4j/*",
        ]
        folders = [f"--home-dir={self.folder}", f"--config-dir={self.folder}"]
        return [*java, "org.neo4j.server.CommunityEntryPoint", *folders], {}
