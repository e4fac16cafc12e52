"""Measure what search_code finds, under default settings, before and after the embeddings are done.

    uv run benchmarks/search_quality.py BENCHMARK CLONES WORK [--semble PROGRAM]

BENCHMARK holds repos.json and queries/. CLONES has each repository, by its name, at the listed commit.
WORK keeps the cases, the indexes and the vectors between runs.
"""

import argparse
import json
import math
import os
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

from search_cases import Case, projects, same_file
from stdio_client import StdioClient

from memory_mcp.actions.code import index_codebase, search_code
from memory_mcp.actions.home import Home
from memory_mcp.backends.embedder import EmbedderUnavailableError
from memory_mcp.codebase.meaning import Meaning
from memory_mcp.settings import load_settings
from memory_mcp.text import decode
from memory_mcp.words import query_terms, terms

Hits = list[dict[str, Any]]
Searcher = Callable[[str], Hits]


def ours(home: Home, folder: Path, query: str) -> Hits:
    return search_code(home, query, str(folder))["hits"]


def ours_without_vectors(home: Home, folder: Path, query: str) -> Hits:
    with patch.object(Meaning, "embed_query", side_effect=EmbedderUnavailableError):
        return ours(home, folder, query)


def semble(client: StdioClient, folder: Path, query: str) -> Hits:
    reply = json.loads(client.call("search", query=query, repo=str(folder), top_k=10))
    return [
        {"file": hit["file_path"], "start": hit["start_line"], "end": hit["end_line"]}
        for hit in reply.get("results", [])
    ]


def bm25_over_files(folder: Path) -> Searcher:
    files = {
        path.relative_to(folder).as_posix(): Counter(terms(decode(data)))
        for path in folder.rglob("*")
        if path.is_file() and b"\0" not in (data := path.read_bytes())
    }
    lengths = {path: counts.total() for path, counts in files.items()}
    mean = statistics.mean(lengths.values())

    def search(query: str) -> Hits:
        scores: Counter[str] = Counter()
        for term in query_terms(query):
            holders = {path: counts[term] for path, counts in files.items() if term in counts}
            rarity = math.log(1 + (len(files) - len(holders) + 0.5) / (len(holders) + 0.5))
            for path, count in holders.items():
                scores[path] += rarity * count / (count + 1.2 * (0.25 + 0.75 * lengths[path] / mean))
        return [{"file": path, "start": 1, "end": math.inf} for path, _ in scores.most_common(10)]

    return search


def figures(case: Case, hits: Hits) -> dict[str, float]:
    if case.kind == "message":
        return {"message: first hit holds the line": bool(hits and case.covered(hits[0]))}
    found = {f"{case.kind}: NDCG@10": case.ndcg(hits)}
    in_file = [hit for hit in hits if same_file(case.targets[0][0], hit["file"])]
    if case.symbols and in_file and "kind" in in_file[0]:
        found[f"{case.kind}: the file's first hit is the symbol"] = in_file[0].get("symbol") in case.symbols
    if case.symbols and all("kind" in hit for hit in hits):
        found[f"{case.kind}: the symbol is a hit"] = any(hit.get("symbol") in case.symbols for hit in in_file)
    return found


def arguments() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser()
    for name in ("benchmark", "clones", "work"):
        parser.add_argument(name, type=lambda path: Path(path).resolve())
    return parser


def open_home(work: Path) -> Home:
    os.environ["MEMORY_MCP_HOME"] = str(work / "home")
    return Home(load_settings(), time_limit=None)


def main() -> None:
    parser = arguments()
    parser.add_argument("--semble", help="the semble program")
    parser.add_argument("--bm25", action="store_true", help="also measure stemmed BM25 over whole files")
    options = parser.parse_args()
    means: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    counts: Counter[str] = Counter()
    peer = options.semble and StdioClient(
        [options.semble], {"SEMBLE_CACHE_LOCATION": f"{options.work}/semble"}
    )
    with open_home(options.work) as home:
        for folder, cases in projects(options.benchmark, options.clones, options.work):
            assert not index_codebase(home, str(folder), wait=True)["pending"]
            searchers = {
                "memory-mcp": partial(ours, home, folder),
                "before embeddings": partial(ours_without_vectors, home, folder),
                "semble": peer and partial(semble, peer, folder),
                "BM25": options.bm25 and bm25_over_files(folder),
            }
            counts.update(case.kind for case in cases)
            for name, search in searchers.items():
                values = defaultdict(list)
                for case in cases if search else ():
                    for measure, value in figures(case, search(case.query)).items():
                        values[measure].append(value)
                for measure, found in values.items():
                    means[measure][name].append(statistics.mean(found))
    print(dict(counts))
    for measure, by_searcher in means.items():
        print(measure, {name: round(statistics.mean(found), 4) for name, found in by_searcher.items()})


if __name__ == "__main__":
    main()
