"""The embedder port: one contract for MiniLM and Ollama, then what is particular to Ollama."""

import threading
from contextlib import closing, contextmanager

import numpy as np
import pytest

from memory_mcp.backends.embedder import EmbedderUnavailableError
from memory_mcp.backends.embeddings import Embeddings
from memory_mcp.settings import load_settings
from tests.services.servers import MODEL
from tests.services.support import json_server, serving, until

WAIT = 120


@pytest.fixture(params=["embedded", "ollama"])
def embedder(request):
    if request.param == "ollama":
        request.getfixturevalue("ollama")
    with closing(Embeddings(load_settings())) as embeddings:
        embeddings.embedder.warm_up()
        yield embeddings.embedder


def test_each_text_gets_its_own_unit_vector_in_order(embedder):
    texts = ["the cat sleeps on the sofa", "interest rates rose again", "a kitten naps on the couch"]

    vectors = embedder.embed(texts, "document", WAIT)

    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-3)
    assert vectors[0] @ vectors[2] > vectors[0] @ vectors[1] + 0.3
    assert embedder.embed(texts[1:2], "document", WAIT)[0] @ vectors[1] > 0.999
    assert np.argmax(vectors @ embedder.embed(["the cost of borrowing"], "query", WAIT)[0]) == 1


def test_no_text_is_too_odd_to_embed(embedder):
    texts = ["", " \n", "word " * 50_000, "缓存 🚚", "nul \0 inside"]

    assert np.isfinite(vectors := embedder.embed(texts, "document", WAIT)).all() and len(vectors) == len(
        texts
    )


def test_a_missing_model_names_the_command_that_pulls_it(ollama, monkeypatch, shop):
    monkeypatch.delenv("MEMORY_MCP_EMBEDDING_MODEL")
    with serving() as agent:
        saved = agent.ingest_note(text="Refunds need a receipt.", repo=shop.path)
        found = agent.search_memory(repo=shop.path, query="refunds")

    assert [note["id"] for note in found["notes"]] == [saved["id"]]
    assert "ollama pull nomic-embed-text" in found["warnings"][0]


@contextmanager
def mock_ollama(monkeypatch, embed, digest=lambda: "a" * 64, **environment):
    """Serve `embed(inputs) -> (status, vectors)` as the model nomic-embed-text."""

    def answer(request):
        if request.path == "/api/tags":
            return 200, {"models": [{"name": "nomic-embed-text:latest", "digest": digest()}]}
        status, vectors = embed(request.body["input"])
        return status, {"embeddings": vectors}

    with json_server(answer) as url:
        for name, value in {"MEMORY_MCP_OLLAMA_URL": url, **environment}.items():
            monkeypatch.setenv(name, value)
        with closing(Embeddings(load_settings())) as embeddings:
            yield embeddings


def test_batches_keep_to_the_settings_and_carry_the_prefixes(monkeypatch):
    batches, running, both = [], threading.Semaphore(2), threading.Barrier(2, timeout=WAIT)

    def embed(inputs):
        batches.append(inputs)
        assert running.acquire(blocking=False)
        if len(inputs) > 1:
            both.wait()
        running.release()
        return 200, [[1, len(text)] for text in inputs]

    with mock_ollama(monkeypatch, embed, EMBED_BATCH_SIZE="3", EMBEDDING_CONCURRENCY="2") as embeddings:
        vectors = embeddings.embedder.embed(["x" * n for n in range(1, 13)], "document", WAIT)
        embeddings.embedder.embed(["why"], "query", WAIT)

    assert [len(batch) for batch in batches] == [3, 3, 3, 3, 1]
    assert np.all(np.diff(vectors[:, 1]) > 0)
    assert batches[0][0].startswith("search_document: x") and batches[-1] == ["search_query: why"]


def test_a_busy_server_is_asked_again_and_one_bad_input_costs_only_itself(monkeypatch):
    refusals = [503, 503]

    def embed(inputs):
        if refusals or any("poison" in text for text in inputs):
            return refusals.pop() if refusals else 500, None
        return 200, [[1, 0] if "good" in text else [0, 1] for text in inputs]

    with mock_ollama(monkeypatch, embed) as embeddings:
        vectors = embeddings.embedder.embed(["good", "poison", "good too"], "document", WAIT)

    assert vectors.tolist() == [[1, 0], [0, 1], [1, 0]]


def test_a_server_that_hangs_is_waited_for_once(monkeypatch):
    asked, release = [], threading.Event()

    def embed(inputs):
        asked.append(inputs)
        release.wait(WAIT)
        return 200, [[1, 0]]

    with mock_ollama(monkeypatch, embed) as embeddings:
        for wait in (0.05, WAIT):
            with pytest.raises(EmbedderUnavailableError, match="slow to answer"):
                embeddings.embed_query("why", wait)
        assert len(until(lambda: asked)) == 1
        release.set()


def test_new_weights_under_the_same_name_are_never_mixed_with_the_old(monkeypatch, tmp_path):
    """S5"""
    pulled = ["a"]

    def embed(inputs):
        return 200, [[1, 0] if pulled == ["a"] else [0, 1]] * len(inputs)

    with mock_ollama(monkeypatch, embed, lambda: pulled[0] * 64) as embeddings:
        store = embeddings.store(tmp_path)
        assert embeddings.vectors_of(store, ["one"]).tolist() == [[127, 0]]
        pulled[0] = "b"
        embeddings.embed_query("why", WAIT)

        assert store.loaded().size == 0
        assert embeddings.vectors_of(store, ["one"]).tolist() == [[0, 127]]


def test_two_models_share_a_home_and_each_embeds_once(ollama, monkeypatch, shop):
    """S5"""
    with serving() as remote:
        monkeypatch.delenv("MEMORY_MCP_OLLAMA_URL")
        with serving() as local:
            for agent in (remote, local):
                assert agent.index_codebase(rootPath=shop.path, wait=True)["pending"] == 0
            saved = local.ingest_note(text="The cat sleeps on the sofa.", repo=shop.path)

            for agent in (remote, local):
                assert agent.index_codebase(rootPath=shop.path)["pending"] == 0
                assert (
                    agent.search_memory(repo=shop.path, query="kitten napping")["notes"][0]["id"]
                    == saved["id"]
                )
            assert remote.home.embeddings.model.startswith(MODEL) and "int8" in local.home.embeddings.model
