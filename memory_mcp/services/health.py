"""How each of the three ports is doing."""

from collections.abc import Iterable
from concurrent.futures import wait
from typing import TYPE_CHECKING, Literal, NamedTuple

from memory_mcp.backends.calling import ServiceError, in_background
from memory_mcp.backends.embedder import Embedder
from memory_mcp.backends.minilm import MiniLM

if TYPE_CHECKING:
    from memory_mcp.services.replica import Replica

# This includes loading the clients.
CHECK_SECONDS = 10

Port = Literal["embeddings", "vectors", "graph"]


class Health(NamedTuple):
    port: Port
    # "behind": it answers, but lacks recent changes. "down": it can't be used, and local data answers.
    state: Literal["embedded", "ok", "behind", "down"]
    # What is in use and where or, if it is down, the cause and the next step. It holds no credentials.
    detail: str


def check_health(embedder: Embedder, vectors: "Replica | None", graph: "Replica | None") -> list[Health]:
    return [_embeddings(embedder), *_replicas({"vectors": vectors, "graph": graph})]


def health_line(ports: Iterable[Health]) -> str:
    return "; ".join(f"{port} {state} ({detail.rstrip('.')})" for port, state, detail in ports)


def _embeddings(embedder: Embedder) -> Health:
    try:
        return Health("embeddings", "embedded" if isinstance(embedder, MiniLM) else "ok", embedder.check())
    except ServiceError as error:
        return Health("embeddings", "down", str(error))


def _replicas(replicas: "dict[Port, Replica | None]") -> Iterable[Health]:
    checks = {port: in_background(replica.is_current) for port, replica in replicas.items() if replica}
    wait(checks.values(), CHECK_SECONDS)
    for port, replica in replicas.items():
        if not replica:
            yield Health(port, "embedded", "local data")
            continue
        try:
            yield Health(port, "ok" if checks[port].result(0) else "behind", replica.name)
        except TimeoutError:
            yield Health(port, "down", f"{replica.name}: It is slow to answer.")
        except ServiceError as error:
            yield Health(port, "down", f"{replica.name}: {error}")
