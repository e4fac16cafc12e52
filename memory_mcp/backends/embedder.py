"""The embedder port: from texts to unit vectors."""

from collections.abc import Sequence
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Role = Literal["query", "document"]


class EmbedderUnavailableError(Exception):
    """No vectors can be had just now. The message is a warning fit to show to the user."""


class Embedder(Protocol):
    @property
    def model(self) -> str:
        """The name that vectors are stored under, so that two models are never mixed. It may change."""

    @property
    def appetite(self) -> int:
        """How many texts the queue should hand over at a time."""

    def warm_up(self) -> None:
        """Start getting ready, without waiting."""

    def embed(self, texts: Sequence[str], role: Role, wait: float) -> Vectors:
        """Return one row a text, waiting at most `wait` seconds for the model to be ready."""

    def check(self) -> str:
        """Say which model is in use, and where, or raise `ServiceError`."""

    def close(self) -> None:
        """Abandon work in progress."""
