"""Embeddings from an Ollama server."""

import hashlib
import logging
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any

import httpx
import numpy as np

from memory_mcp.backends.calling import Backoff, ServiceError, in_background
from memory_mcp.backends.embedder import EmbedderUnavailableError, Role, Vectors
from memory_mcp.database.sqlite import make_private_folder
from memory_mcp.settings import Service, Settings

log = logging.getLogger(__name__)

# Ollama drops a model that is loading when its caller leaves, so a request outlives its caller's wait.
REQUEST_TIMEOUT = httpx.Timeout(120, connect=3)
LISTING_SECONDS = 2
RETRY_PAUSES = (0.1, 0.4)
_WORTH_RETRYING = (429, 502, 503, 504)
_BLAMES_INPUT = (400, 413, 500)
# A query waits behind the texts sent before it, so these are kept to about this much work.
ROUND_SECONDS = 0.75
# Ollama cuts a text to the model's context. This only spares it from reading far more.
MAX_CHARACTERS = 8000
_HARMLESS = "text"

_SEARCH = "Represent this sentence for searching relevant passages: "
# From each model's card: what goes before a query, and before a document. The first match counts.
_PREFIXES = {
    "nomic-embed-text": ("search_query: ", "search_document: "),
    "embeddinggemma": ("task: search result | query: ", "title: none | text: "),
    "qwen3-embedding": ("Instruct: Given a search query, retrieve the passages that answer it\nQuery:", ""),
    "snowflake-arctic-embed2": ("query: ", ""),
    "snowflake-arctic-embed": (_SEARCH, ""),
    "mxbai-embed-large": (_SEARCH, ""),
    "bge-large": (_SEARCH, ""),
    "e5-": ("query: ", "passage: "),
}


class _RejectedError(ServiceError):
    """The server is up, and may have failed because of one input."""


class Ollama:
    def __init__(self, settings: Settings, service: Service) -> None:
        self._name, self._url = settings.embedding_model, service.url
        self._batch_size, self._concurrency = settings.embed_batch_size, settings.embedding_concurrency
        headers = {"Authorization": f"Bearer {service.secret}"} if service.secret else {}
        self._client = httpx.Client(
            base_url=service.url, headers=headers, timeout=REQUEST_TIMEOUT, trust_env=service.may_use_proxy
        )
        query, document = next(
            (pair for name, pair in _PREFIXES.items() if name in self._name.lower()), ("", "")
        )
        self._prefixes = {"query": query, "document": document}
        self._slots = threading.Semaphore(self._concurrency)
        self._backoff = Backoff()
        self._overdue: Future[Vectors] | None = None
        self._warming = False
        self.appetite = min(4, self._batch_size)
        # The last digest that this server gave, which names the vectors while it is down.
        asked = hashlib.sha256(f"{self._url} {self._name}".encode()).hexdigest()[:16]
        self._digest_file = settings.index_folder / f"ollama-{asked}"
        self._digest = self._digest_file.read_text("ascii", "ignore") if self._digest_file.is_file() else ""

    @property
    def model(self) -> str:
        """A tag can be pulled again with other weights, so the digest is part of the name."""
        return f"{self._name.removesuffix(':latest')[-80:]}-{self._digest}"

    def warm_up(self) -> None:
        if not self._warming:
            self._warming = True
            in_background(partial(self._embed, [_HARMLESS], "query"))

    def embed(self, texts: Sequence[str], role: Role, wait: float) -> Vectors:
        slow = f"Ollama at {self._url} is slow to answer."
        if self._backoff.seconds_left:
            raise EmbedderUnavailableError(f"Keywords only: {self._backoff.failure}")
        if self._overdue and not self._overdue.done():
            raise EmbedderUnavailableError(f"Keywords only: {slow}")
        request = in_background(partial(self._embed, texts, role))
        try:
            return request.result(wait)
        except TimeoutError:
            self._overdue = request
            raise EmbedderUnavailableError(f"Keywords only: {slow}") from None
        except ServiceError as error:
            raise EmbedderUnavailableError(f"Keywords only: {error}") from error

    def check(self) -> str:
        self._identify()
        return f"{self._name} at {self._url}"

    def close(self) -> None:
        self._client.close()

    def _embed(self, texts: Sequence[str], role: Role) -> Vectors:
        inputs = [self._prefixes[role] + (text[:MAX_CHARACTERS].strip() or _HARMLESS) for text in texts]
        size = self._batch_size
        try:
            self._identify()
            began = time.monotonic()
            if len(inputs) == 1:
                vectors = self._salvage(inputs)
            else:
                batches = [inputs[start : start + size] for start in range(0, len(inputs), size)]
                requests = [in_background(partial(self._in_turn, batch)) for batch in batches]
                vectors = np.concatenate([request.result() for request in requests])
        except ServiceError as error:
            self._backoff.fail(str(error))
            raise
        self._backoff.succeed()
        if role == "document" and 2 * len(inputs) > self.appetite:
            fitting = int(len(inputs) * ROUND_SECONDS / max(time.monotonic() - began, 1e-3))
            self.appetite = max(1, min(fitting, 2 * self.appetite, size * self._concurrency))
        return vectors

    def _in_turn(self, inputs: list[str]) -> Vectors:
        with self._slots:
            return self._salvage(inputs)

    def _salvage(self, inputs: list[str]) -> Vectors:
        """One bad input fails its whole batch, so find it, and embed as much of it as the server takes."""
        try:
            return self._vectors(inputs)
        except _RejectedError as error:
            # If this fails too, the inputs are not to blame.
            stand_in = self._vectors([self._prefixes["document"] + _HARMLESS])
            if len(inputs) > 1:
                middle = len(inputs) // 2
                return np.concatenate([self._salvage(inputs[:middle]), self._salvage(inputs[middle:])])
            log.warning("A text is embedded only in part. %s", error)
        (text,) = inputs
        while text := text[: len(text) // 2].strip():
            with suppress(_RejectedError):
                return self._vectors([text])
        return stand_in

    def _vectors(self, inputs: list[str]) -> Vectors:
        rows = self._request("POST", "/api/embed", json={"model": self._name, "input": inputs})
        vectors = np.array(rows.get("embeddings") or [[]], dtype=np.float32)
        norms = np.linalg.norm(vectors, axis=1, keepdims=True)
        if len(vectors) != len(inputs) or not (norms > 0).all():
            raise _RejectedError(f"Ollama gave no vector. Check that {self._name} is an embedding model.")
        unit: Vectors = vectors / norms
        return unit

    def _identify(self) -> None:
        listed = self._request("GET", "/api/tags", timeout=LISTING_SECONDS).get("models") or []
        names = {self._name.lower(), f"{self._name.lower()}:latest"}
        digest = next((model["digest"][:12] for model in listed if model["name"].lower() in names), None)
        if not digest:
            raise ServiceError(
                f"Ollama at {self._url} has no model {self._name}. Run `ollama pull {self._name}`."
            )
        if digest != self._digest:
            make_private_folder(self._digest_file.parent)
            self._digest_file.write_text(digest, "ascii")
            self._digest = digest

    def _request(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        try:
            for pause in (*RETRY_PAUSES, None):
                response = self._client.request(method, path, **options)
                if response.status_code not in _WORTH_RETRYING or pause is None:
                    break
                time.sleep(pause)
            if response.is_success:
                return dict(response.json())
        except (httpx.HTTPError, ValueError) as error:
            raise ServiceError(
                f"Ollama at {self._url} does not answer ({error}). Start it, or check MEMORY_MCP_OLLAMA_URL."
            ) from error
        kind = _RejectedError if response.status_code in _BLAMES_INPUT else ServiceError
        raise kind(f"Ollama at {self._url} answered {response.status_code}: {response.text[:200].strip()}.")
