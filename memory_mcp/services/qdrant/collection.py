"""One Qdrant collection. Its metadata names the home and the model that it belongs to, and holds watermarks.

Only this module imports qdrant-client, which takes over a second.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from qdrant_client import QdrantClient, models
from qdrant_client.common.client_exceptions import QdrantException
from qdrant_client.http.exceptions import ApiException, UnexpectedResponse

from memory_mcp.backends.calling import ServiceError
from memory_mcp.backends.embedder import Vectors
from memory_mcp.settings import Service

TIMEOUT_SECONDS = 30
_HOME, _MODEL, _MARK = "memory_mcp_home", "memory_mcp_model", "mark_"
_FIELDS = ("model", "repository", "scope")

# Payload fields, each with the values that a point may have.
Within = Mapping[str, Sequence[str]]


def connect(service: Service) -> QdrantClient:
    return QdrantClient(
        url=service.url,
        # The address's own port, or its scheme's.
        port=None,
        headers={"api-key": service.secret} if service.secret else None,
        timeout=TIMEOUT_SECONDS,
        check_compatibility=False,
        trust_env=service.may_use_proxy,
    )


class Collection:
    def __init__(self, client: QdrantClient, name: str, home: str) -> None:
        self._client, self.name, self._home = client, name, home
        self._claimed_for: set[str] = set()

    def marks(self, model: str) -> dict[str, str] | None:
        """Return the watermarks, or None if the collection has yet to be claimed for this model."""
        with _translated():
            config = self._config()
            stamp = (config and config.metadata) or {}
            if config and stamp.get(_HOME) != self._home and (_HOME in stamp or self.count()):
                raise ServiceError(
                    f"Its collection {self.name} belongs to someone else, and is left as it is. "
                    "Use another Qdrant, or delete that collection."
                )
        if stamp.get(_MODEL) == model:
            return {key.removeprefix(_MARK): mark for key, mark in stamp.items() if key.startswith(_MARK)}
        if _MODEL in stamp and model in self._claimed_for:
            # Taking it back would have two processes fill it in turns for ever.
            raise ServiceError(
                f"Another process has taken {self.name} for the model {stamp[_MODEL]}. "
                "Give every client the same embedding settings."
            )
        return None

    def claim(self, model: str, size: int) -> dict[str, str]:
        """Return the watermarks, once the collection has been made, adopted or made again."""
        if (marks := self.marks(model)) is None:
            with _translated():
                self._make(model, models.VectorParams(size=size, distance=models.Distance.COSINE))
            if (marks := self.marks(model)) is None:
                raise ServiceError("It keeps no collection metadata. Upgrade it to 1.16 or later.")
        self._claimed_for.add(model)
        return marks

    def set_mark(self, name: str, mark: str) -> None:
        with _translated():
            self._client.update_collection(self.name, metadata={_MARK + name: mark})

    def put(self, ids: list[int], vectors: Vectors, payloads: list[dict[str, Any]]) -> None:
        with _translated():
            self._client.upsert(
                self.name, models.Batch(ids=[*ids], vectors=vectors.tolist(), payloads=[*payloads])
            )

    def remove(self, ids: list[int]) -> None:
        with _translated():
            self._client.delete(self.name, models.PointIdsList(points=[*ids]))

    def remove_all(self, within: Within) -> None:
        with _translated():
            self._client.delete(self.name, models.FilterSelector(filter=_filter(within)))

    def nearest(
        self, query: Vectors, limit: int, within: Within, among: list[int] | None = None
    ) -> list[int]:
        with _translated():
            found = self._client.query_points(
                self.name,
                query.tolist(),
                query_filter=_filter(within, among),
                limit=limit,
                with_payload=False,
            )
        return [int(point.id) for point in found.points]

    def count(self) -> int:
        with _translated():
            return self._client.count(self.name).count

    def _config(self) -> models.CollectionConfig | None:
        try:
            return self._client.get_collection(self.name).config
        except UnexpectedResponse as error:
            if error.status_code == 404:
                return None
            raise

    def _make(self, model: str, wanted: models.VectorParams) -> None:
        config = self._config()
        if config and _HOME in (config.metadata or {}):
            self._client.delete_collection(self.name)
            config = None
        if not config:
            self._client.create_collection(self.name, wanted)
        elif not _fits(config.params.vectors, wanted):
            raise ServiceError(
                f"Its collection {self.name} does not take unnamed cosine vectors of size {wanted.size}. "
                "Delete it, and it is made anew."
            )
        for field in _FIELDS:
            self._client.create_payload_index(self.name, field, models.PayloadSchemaType.KEYWORD)
        # Last, so that a collection left half made is adopted.
        self._client.update_collection(self.name, metadata={_HOME: self._home, _MODEL: model})


def _fits(found: object, wanted: models.VectorParams) -> bool:
    return (
        isinstance(found, models.VectorParams)
        and (found.size, found.distance) == (wanted.size, wanted.distance)
        and found.datatype != models.Datatype.UINT8
        and not found.multivector_config
    )


def _filter(within: Within, among: list[int] | None = None) -> models.Filter:
    conditions: list[models.Condition] = [
        models.FieldCondition(key=field, match=models.MatchAny(any=list(values)))
        for field, values in within.items()
    ]
    if among is not None:
        conditions.append(models.HasIdCondition(has_id=[*among]))
    return models.Filter(must=conditions)


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except UnexpectedResponse as error:
        if error.status_code in (401, 403):
            raise ServiceError("It refuses the key. Check MEMORY_MCP_QDRANT_API_KEY.") from error
        text = error.content[:200].decode(errors="replace")
        raise ServiceError(f"It answered {error.status_code}: {text}.") from error
    except (ApiException, QdrantException, ValueError) as error:
        raise ServiceError(
            f"It does not answer ({str(error)[:100]}). Start it, or check MEMORY_MCP_QDRANT_URL."
        ) from error
