"""Fit the weights of search's signals, and cross-validate them by repository.

    uv run benchmarks/search_fit.py BENCHMARK CLONES WORK [--write]

The arguments are those of search_quality.py. The shortlist and the `neighbours` signal depend on the
weights in use, so after a change to a signal, fit twice.
"""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

import numpy as np
from search_cases import Case, projects, same_file
from search_quality import arguments, open_home

from memory_mcp.actions.code import index_codebase
from memory_mcp.codebase.search import evidence
from memory_mcp.codebase.search.filters import Filters
from memory_mcp.codebase.search.query import understand
from memory_mcp.codebase.snapshot import Snapshot

FOLDS = 5
# More than a search returns, so that the fit sees what is rightly left out.
CANDIDATES = 35
# Commit subjects are the less usual kind of query, and name one file where several may be right.
# A comment describes one function, and says less of which file matters.
SAY = {"labelled": 1, "history": 0.15, "described": 0.05}
SHRINKAGE = 0.15


@dataclass
class Choice:
    """One query's candidates: their signals, what is added whatever the weights, and which are right."""

    project: int
    case: Case
    signals: np.ndarray
    certain: np.ndarray
    right: np.ndarray

    def order(self, weights: np.ndarray) -> np.ndarray:
        return np.argsort(-(self.signals @ weights + self.certain), kind="stable")

    def ndcg(self, weights: np.ndarray) -> float:
        discounts = 1 / np.log2(np.arange(10) + 2)
        gains = self.right[self.order(weights)[:10]]
        return min(1, gains @ discounts[: len(gains)] / discounts[: len(self.case.targets)].sum())


def fit(choices: list[Choice]) -> np.ndarray:
    """Maximise the softmax likelihood of the right candidates, by Newton's method."""
    weights = np.zeros(choices[0].signals.shape[1])
    for _ in range(15):
        gradient, curvature = SHRINKAGE * weights, SHRINKAGE * np.eye(len(weights))
        for choice in choices:
            if not choice.right.any():
                continue
            scores = choice.signals @ weights + choice.certain
            chances = np.exp(scores - scores.max())
            chances /= chances.sum()
            # A label that the ranker finds most unlikely is as a rule a doubtful label.
            trust = (right := chances[choice.right].sum()) / (right + 0.05)
            say = trust * SAY[choice.case.kind]
            centred = choice.signals - chances @ choice.signals
            gradient -= say * centred[choice.right].mean(axis=0)
            curvature += say * (centred.T * chances) @ centred
        step = np.linalg.solve(curvature, gradient)
        weights -= 0.8 * step * min(1, 3 / abs(step).max())
    return weights.round(2)


def table(signals: evidence.Signals, level: str) -> np.ndarray:
    return np.array([signals[name] for name in evidence.WEIGHTS[level]]).T


def file_choice(project: int, case: Case, snapshot: Snapshot, found: evidence.Evidence) -> Choice:
    files = found.files.tolist()
    right = [any(same_file(path, snapshot.paths[file]) for path, _ in case.targets) for file in files]
    return Choice(project, case, table(found.signals, "file"), found.certainties(), np.array(right))


def chunk_choice(project: int, case: Case, snapshot: Snapshot, found: evidence.Evidence) -> Choice:
    path = case.targets[0][0]
    chunks = found.chunks_of(snapshot.paths.index(path), evidence.LEAST_CHUNKS)
    symbols, positions = snapshot.symbols(path), snapshot.corpus.chunks["symbol"][chunks]
    right = np.array([position >= 0 and symbols[position].name in case.symbols for position in positions])
    return Choice(
        project, case, table(found.signals_of_chunks(chunks), "chunk"), np.zeros(len(chunks)), right
    )


def report(level: str, choices: list[Choice], weights: np.ndarray) -> None:
    held_out = [fit([c for c in choices if c.project % FOLDS != fold]) for fold in range(FOLDS)]
    for title, by_fold in ("fitted on all", [weights] * FOLDS), ("cross-validated", held_out):
        values: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
        for choice in choices:
            used = by_fold[choice.project % FOLDS]
            value = choice.ndcg(used) if level == "file" else float(choice.right[choice.order(used)[0]])
            values[choice.case.kind][choice.project].append(value)
        means = {kind: f"{mean(map(mean, found.values())):.4f}" for kind, found in values.items()}
        print(f"{level} {'NDCG@10' if level == 'file' else 'first is right'}, {title}: {means}")


def gather(benchmark: Path, clones: Path, work: Path) -> dict[str, list[Choice]]:
    choices: dict[str, list[Choice]] = {"file": [], "chunk": []}
    numbers: dict[Path, int] = {}
    with open_home(work) as home:
        for folder, cases in projects(benchmark, clones, work):
            project = numbers.setdefault(folder, len(numbers))
            assert not index_codebase(home, str(folder), wait=True)["pending"]
            scope = home.repositories.resolve(str(folder), None, "code")
            snapshot = home.codebases.snapshot(scope, None)
            meaning = home.codebases.meaning(scope, snapshot)
            for case in (case for case in cases if case.kind != "message"):
                found = evidence.Evidence(
                    snapshot, meaning, understand(case.query, folder.name), Filters(), CANDIDATES
                )
                choices["file"].append(file_choice(project, case, snapshot, found))
                if case.symbols and case.targets[0][0] in snapshot.files:
                    choices["chunk"].append(chunk_choice(project, case, snapshot, found))
    return choices


def main() -> None:
    parser = arguments()
    parser.add_argument("--write", action="store_true", help="store the weights in the package")
    options = parser.parse_args()
    fitted = {}
    for level, choices in gather(options.benchmark, options.clones, options.work).items():
        weights = fit(choices)
        fitted[level] = dict(zip(evidence.WEIGHTS[level], weights.tolist(), strict=True))
        print(fitted[level])
        report(level, choices, weights)
    if options.write:
        Path(evidence.__file__).with_name("weights.json").write_text(json.dumps(fitted, indent=2) + "\n")


if __name__ == "__main__":
    main()
