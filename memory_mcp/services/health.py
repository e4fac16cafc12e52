"""How each of the three ports is doing."""

from collections.abc import Iterable
from typing import Literal, NamedTuple


class Health(NamedTuple):
    port: Literal["embeddings", "vectors", "graph"]
    # "behind": it answers, but lacks recent changes. "down": it can't be used, and local data answers.
    state: Literal["embedded", "ok", "behind", "down"]
    # What is in use and where or, if it is down, the cause and the next step. It holds no credentials.
    detail: str


def health_line(ports: Iterable[Health]) -> str:
    return "; ".join(f"{port} {state} ({detail.rstrip('.')})" for port, state, detail in ports)
