"""Recall@5 on notes that the ranking's weights were not chosen on.

    python benchmarks/note_weights.py FOLDER

FOLDER is as for note_recall.py. For each file in turn, the best of a grid of weights on the other files is
scored on that one. The grid's ranges, and the form of the ranking, were still chosen with all files in view.
"""

import argparse
import json
import tempfile
from itertools import product
from pathlib import Path
from statistics import mean

from memory_mcp.actions.home import Home
from memory_mcp.actions.notes import ingest_note
from memory_mcp.notes import ranking, store
from memory_mcp.notes.visibility import View
from memory_mcp.settings import Settings

GRID = {
    "SATURATION": (0.5, 1.2),
    "LENGTH_PENALTY": (0.2, 0.75),
    "COVERAGE_POWER": (1, 1.5),
    "MEANING_WEIGHT": (0.6, 1.2, 2.4),
    "CONTEXT_LIFT": (0, 0.4, 0.8),
}
Weights = tuple[float, ...]


def recalls(home: Home, path: Path) -> dict[Weights, list[float]]:
    data, name = json.loads(path.read_text(encoding="utf-8")), f"set-{path.stem}"
    ids = {label: ingest_note(home, text, name, "main")["id"] for label, text in data["notes"].items()}
    view, shelf = View.of(home.repositories.resolve(name, "main")), home.notebook.shelf
    found: dict[Weights, list[float]] = {weights: [] for weights in product(*GRID.values())}
    for question in data["questions"]:
        vector = home.embeddings.embed_query(question["query"], wait=60)
        with home.database.read() as db:
            evidence = [store.by_id(db, ids[label]).number for label in question["evidence"]]
            allowed = shelf.visible(db, view)
            for weights, scores in found.items():
                vars(ranking).update(zip(GRID, weights, strict=True))
                first = ranking.rank(db, shelf, allowed, question["query"], vector)[0][:5].tolist()
                scores.append(mean(number in first for number in evidence))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    paths = sorted(parser.parse_args().folder.glob("*.json"))
    with tempfile.TemporaryDirectory() as folder, Home(Settings(home=Path(folder))) as home:
        results = {path.stem: recalls(home, path) for path in paths}
    held_out = []
    for name, own in results.items():
        others = [result for result in results.values() if result is not own]
        best = max(own, key=lambda weights: sum(sum(result[weights]) for result in others))
        print(f"{name:<8} recall@5 {mean(own[best]):.3f} with {dict(zip(GRID, best, strict=True))}")
        held_out += own[best]
    print(f"{'all':<8} recall@5 {mean(held_out):.3f}")


if __name__ == "__main__":
    main()
