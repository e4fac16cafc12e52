"""A stand-in for a Qdrant server: qdrant-client's local mode, behind the REST routes that we use.

Run as `python -m tests.services.qdrant FOLDER PORT`. A body that Qdrant's own models refuse gets a 400.
"""

import sys
import threading
import warnings
from urllib.parse import urlsplit

from pydantic import TypeAdapter
from qdrant_client import QdrantClient, models

from tests.services.support import json_server


def routes(client, name):
    def given(body):
        return {field: getattr(body, field) for field in body.model_fields_set}

    def create(body):
        return client.create_collection(name, body.vectors, metadata=body.metadata)

    def query(body):
        arguments = given(body)
        arguments["query_filter"] = arguments.pop("filter", None)
        arguments["with_vectors"] = arguments.pop("with_vector", False)
        return client.query_points(name, **arguments)

    def upsert(body):
        return client.upsert(name, getattr(body, "batch", None) or body.points)

    return {
        "GET ": (None, lambda _: client.get_collection(name)),
        "GET exists": (None, lambda _: {"exists": client.collection_exists(name)}),
        "PUT ": (models.CreateCollection, create),
        "PATCH ": (models.UpdateCollection, lambda body: client.update_collection(name, **given(body))),
        "DELETE ": (None, lambda _: client.delete_collection(name)),
        "PUT index": (models.CreateFieldIndex, lambda body: client.create_payload_index(name, **given(body))),
        "PUT points": (models.PointInsertOperations, upsert),
        "POST points/delete": (models.PointsSelector, lambda body: client.delete(name, body)),
        "POST points/count": (models.CountRequest, lambda body: client.count(name, body.filter)),
        "POST points/query": (models.QueryRequest, query),
    }


def main(folder, port):
    warnings.simplefilter("ignore")
    client, lock = QdrantClient(path=folder, force_disable_check_same_thread=True), threading.Lock()

    def answer(request):
        _, _, name, *rest = urlsplit(request.path).path.split("/")
        model, handle = routes(client, name)[f"{request.method} {'/'.join(rest)}"]
        try:
            with lock:
                result = handle(model and TypeAdapter(model).validate_python(request.body))
        except ValueError as error:
            return 404 if "not found" in str(error) else 400, {"status": {"error": str(error)}}
        return 200, {"status": "ok", "result": TypeAdapter(object).dump_python(result, mode="json")}

    with json_server(answer, int(port)):
        threading.Event().wait()


if __name__ == "__main__":
    main(*sys.argv[1:])
