"""The vector port: one contract for SQLite and Qdrant, then what is particular to Qdrant."""

import json
import shutil
from functools import partial
from itertools import product

import numpy as np
import pytest
from qdrant_client import QdrantClient, models

from memory_mcp.backends.minilm import MiniLM
from memory_mcp.services.notices import notices
from memory_mcp.services.qdrant.collection import Collection
from memory_mcp.settings import load_settings
from tests.services.support import is_behind, served, serving, until
from tests.support import command

CAT, RATES = "The cat sleeps on the sofa.", "Interest rates rose again."
COSINE = partial(models.VectorParams, distance=models.Distance.COSINE)


@pytest.fixture(params=["embedded", "qdrant"])
def agent(request):
    if request.param == "qdrant":
        request.getfixturevalue("qdrant")
    with serving() as agent:
        yield agent


def recalled(agent, repo, query="kitten napping", **arguments):
    reply = served(partial(agent.search_memory, repo=repo.path, query=query, **arguments))
    return [note["text"] for note in reply["notes"]]


def points(qdrant, name="memory_chunks"):
    return qdrant.client.count(name).count if qdrant.client.collection_exists(name) else None


def test_the_nearest_allowed_vectors_are_found_whatever_the_filter(agent, shop):
    """S3"""
    agent.index_codebase(rootPath=shop.path, wait=True)
    home, random = agent.home, np.random.default_rng(1)
    store = home.embeddings.store(home.codebases.opened()[0].repository.folder)
    vectors = random.normal(size=(600, 384)).astype(np.float32)
    keys = random.integers(-(2**63), 2**63 - 1, 600)
    store.put(keys.tolist(), vectors)
    assert not agent.index_codebase(rootPath=shop.path, wait=True).get("warnings")
    view, query = store.view(keys), vectors[0] / np.linalg.norm(vectors[0])
    closeness = view.similarity(query, np.arange(600))

    with home.services.call():
        for allowed in (closeness > -1, closeness < np.median(closeness), closeness == closeness.min()):
            best = [place for place in np.argsort(-closeness) if allowed[place]][:10]
            assert view.search(query, 10, allowed).tolist() == best
        assert not notices()


def test_a_note_is_found_by_meaning_at_once_and_only_in_its_scope(agent, shop, make_repo):
    other = make_repo(name="other")
    agent.ingest_note(text="The cat dozes in another repository.", repo=other.path, branch="fix")
    agent.ingest_note(text="The cat dozes on another branch.", repo=shop.path, branch="else")
    saved = agent.ingest_note(text=CAT, repo=shop.path)
    assert recalled(agent, shop) == [CAT]

    agent.update_note(note_id=saved["id"], repo=shop.path, text=RATES)
    assert recalled(agent, shop) == []
    assert recalled(agent, shop, "the cost of borrowing") == [RATES]


def test_code_is_found_by_meaning_in_its_own_checkout(agent, shop, tmp_path):
    worktree = shop.worktree(tmp_path / "second", "second")
    worktree.write({"mail/send.py": None})
    for repo in (shop, worktree):
        agent.index_codebase(rootPath=repo.path, wait=True)

    def files(repo):
        reply = served(partial(agent.search_code, query="email sending", repo=repo.path))
        return [hit["file"] for hit in reply["hits"]]

    assert files(shop)[0] == "mail/send.py" and "mail/send.py" not in files(worktree)


def test_searches_ask_qdrant_within_their_scope(qdrant, shop, monkeypatch):
    asked, nearest = [], Collection.nearest

    def spy(collection, *arguments, within, **options):
        asked.append((collection.name, within.get("scope")))
        return nearest(collection, *arguments, within=within, **options)

    monkeypatch.setattr(Collection, "nearest", spy)
    with serving() as agent:
        agent.ingest_note(text=CAT, repo=shop.path)
        agent.index_codebase(rootPath=shop.path, wait=True)
        assert recalled(agent, shop) == [CAT]
        assert not is_behind(agent.search_code(query="email sending", repo=shop.path))

    assert set(map(str, asked)) == {"('memory_chunks', ['fix'])", "('code_chunks', None)"}


def test_each_filtered_field_has_an_index(qdrant, monkeypatch):
    # Local mode takes the request and keeps no index, so it is the requests that are counted.
    asked, create = set(), QdrantClient.create_payload_index

    def spy(client, name, field, schema):
        asked.add((name, field))
        return create(client, name, field, schema)

    monkeypatch.setattr(QdrantClient, "create_payload_index", spy)
    assert command("sync").exit_code == 0

    assert asked == set(product(("memory_chunks", "code_chunks"), ("model", "repository", "scope")))


def test_collections_are_made_on_start_and_follow_a_prune_and_a_restore(qdrant, shop):
    with serving() as agent:
        until(lambda: points(qdrant) == points(qdrant, "code_chunks") == 0)
        assert qdrant.client.get_collection("code_chunks").config.params.vectors == COSINE(size=384)
        agent.ingest_note(text=CAT, repo=shop.path)
        until(lambda: points(qdrant) == 1)
        agent.prune_scope(repo=shop.path, branch="fix", confirm=True, force=True)
        until(lambda: points(qdrant) == 0)

    assert command("restore", "fix", "--repo", shop.path).exit_code == 0
    assert points(qdrant) == 1


def test_a_call_that_is_out_of_time_does_not_call_a_current_service_behind(qdrant, shop):
    with serving() as agent:
        served(partial(agent.index_codebase, rootPath=shop.path, wait=True))
        agent.home.time_limit = 0

        assert not is_behind(agent.index_codebase(rootPath=shop.path, wait=True))


def test_an_empty_collection_is_adopted_and_a_strangers_is_left_alone(qdrant, shop):
    for name in ("memory_chunks", "code_chunks"):
        qdrant.client.create_collection(name, COSINE(size=384))
    qdrant.client.upsert("code_chunks", [models.PointStruct(id=1, vector=[1.0] * 384)])
    before = qdrant.client.get_collection("code_chunks").config

    with serving() as agent:
        agent.ingest_note(text=CAT, repo=shop.path)
        indexed = agent.index_codebase(rootPath=shop.path, wait=True)
        found = agent.search_code(query="email sending", repo=shop.path)
    refused = command("sync")

    assert found["hits"][0]["file"] == "mail/send.py"
    for said in (indexed["warnings"][0], found["warnings"][0], refused.stderr):
        assert "code_chunks belongs to someone else" in said
    assert (points(qdrant), points(qdrant, "code_chunks")) == (1, 1)
    assert qdrant.client.get_collection("code_chunks").config == before


def test_another_home_and_an_unfit_collection_are_reported(qdrant, shop, monkeypatch, tmp_path):
    qdrant.client.create_collection("code_chunks", COSINE(size=3))
    assert "vectors of size 384" in command("index", shop.path).stderr

    monkeypatch.setenv("MEMORY_MCP_HOME", str(tmp_path / "another-home"))
    assert "memory_chunks belongs to someone else" in command("index", shop.path).stderr


def test_a_new_model_takes_the_collections_over_and_the_old_one_yields(qdrant, shop):
    """S5"""
    with serving() as old:
        old.ingest_note(text=CAT, repo=shop.path)
        until(lambda: points(qdrant) == 1)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(MiniLM, "model", "another-model")
            assert command("sync").exit_code == 0
        old.ingest_note(text=RATES, repo=shop.path)
        reply = old.search_memory(repo=shop.path, query="kitten napping")

    assert reply["notes"][0]["text"] == CAT and "same embedding settings" in reply["warnings"][0]
    assert "another-model" in qdrant.client.get_collection("memory_chunks").config.metadata.values()


@pytest.mark.parametrize("loss", ["collection", "points"])
def test_an_emptied_qdrant_costs_no_answer_and_is_filled_again(qdrant, shop, loss):
    with serving() as agent:
        agent.ingest_note(text=CAT, repo=shop.path)
        agent.index_codebase(rootPath=shop.path, wait=True)
        if loss == "collection":
            qdrant.client.delete_collection("memory_chunks")
        else:
            qdrant.client.delete("memory_chunks", models.FilterSelector(filter=models.Filter()))

        reply = agent.search_memory(repo=shop.path, query="kitten napping")
        assert reply["notes"][0]["text"] == CAT
        until(lambda: points(qdrant) == 1)


def test_qdrant_follows_the_notes_back_to_a_backup(qdrant, shop, tmp_path):
    notes = load_settings().home / "notes.db"
    command("note", "add", CAT, "--repo", shop.path)
    shutil.copy(notes, tmp_path / "backup.db")
    command("note", "add", RATES, "--repo", shop.path)
    notes.rename(tmp_path / "damaged.db")
    shutil.copy(tmp_path / "backup.db", notes)

    saved = json.loads(command("note", "add", "Dogs bark at night.", "--repo", shop.path, "--json").stdout)

    vector = MiniLM().embed(["Dogs bark at night."], "query", 60)[0]
    assert qdrant.client.query_points("memory_chunks", vector, limit=1).points[0].payload["id"] == saved["id"]
