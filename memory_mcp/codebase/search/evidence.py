"""The named signals that rank files, and the chunks in a file. `weights.json` says what each is worth."""

import json
import math
from collections.abc import Mapping
from importlib.resources import files as package_files

import numpy as np

from memory_mcp.codebase.catalog import Catalog, Mask, Scores, title_of
from memory_mcp.codebase.graph import graph_of
from memory_mcp.codebase.index.parse import PLAIN_KIND, kind_id, loose_name
from memory_mcp.codebase.index.postings import Field, Numbers
from memory_mcp.codebase.meaning import Meaning
from memory_mcp.codebase.roles import Role, is_retired
from memory_mcp.codebase.search.closeness import Closeness
from memory_mcp.codebase.search.exact import CERTAIN, Exact, definitions
from memory_mcp.codebase.search.filters import Filters
from memory_mcp.codebase.search.keywords import Keywords
from memory_mcp.codebase.search.literals import literal_lines
from memory_mcp.codebase.search.query import Query
from memory_mcp.codebase.search.titles import match_titles
from memory_mcp.codebase.snapshot import Snapshot

Signals = dict[str, Scores]

# Fitted by benchmarks/search_fit.py.
WEIGHTS: dict[str, dict[str, float]] = json.loads((package_files(__package__) / "weights.json").read_bytes())
# The dearer a signal, the fewer files it is worked out for: this many more than are asked for.
SHORTLIST, FINALISTS = 30, 5
# The best files gain from the imports among them.
LEADERS = 15
LEAST_CHUNKS = 12


def weigh(signals: Signals, weights: Mapping[str, float]) -> Scores:
    total: Scores = np.dot([weights[name] for name in signals], list(signals.values()))
    return total


class Evidence:
    """All that speaks for the files that may answer one query."""

    def __init__(
        self, snapshot: Snapshot, meaning: Meaning, query: Query, filters: Filters, limit: int
    ) -> None:
        self._snapshot, self._query, self._catalog = snapshot, query, snapshot.derived(Catalog)
        self._files, self._chunks = filters.files(snapshot), filters.chunks(snapshot)
        self.closeness = Closeness(meaning, query)
        self._keywords = Keywords(snapshot, query, self._chunks)
        self.files: Numbers = np.arange(len(snapshot.files))
        self.signals = self._signals_of_all()
        self.exact = self._exact_answers()

        self._is_near = np.zeros_like(self._chunks)
        self._is_near[self.closeness.nearest_chunks(self._chunks & self._catalog.chunks_in(self._files))] = 1
        self._keep(self._shortlist(limit + SHORTLIST))
        self.signals |= self._signals_of_shortlist()

        scores = weigh(self.signals, WEIGHTS["file"]) + self.certainties()
        finalists = np.argsort(-scores, kind="stable")[: max(LEADERS, limit + FINALISTS)]
        self._keep(finalists)
        self.signals["neighbours"] = self._imports_among_leaders(scores[finalists])

        # The chunks of finalist n are those from `bounds[n]` up to `bounds[n + 1]`.
        chunks = [self.chunks_of(file, max(limit, LEAST_CHUNKS)) for file in self.files.tolist()]
        self.bounds: Numbers = np.cumsum([0, *map(len, chunks)])
        self.chunks: Numbers = np.concatenate([self.files[:0], *chunks])
        self.chunk_signals = self.signals_of_chunks(self.chunks)
        self.signals["chunk_meaning"] = np.maximum.reduceat(self.chunk_signals["meaning"], self.bounds[:-1])

    def certainties(self) -> Scores:
        """Return what each file gains from its best exact answer."""
        best = {one.file: one.certainty for one in sorted(self.exact, key=lambda one: one.certainty)}
        return np.array([CERTAIN * best.get(file, 0.0) for file in self.files.tolist()])

    def chunks_of(self, file: int, most: int) -> Numbers:
        """Return the chunks that match best or, if only the file as a whole matches, its first."""
        chunks = self._catalog.chunks_of(file)
        chunks = chunks[self._chunks[chunks]]
        match = self._keywords.chunk[chunks] + self._is_near[chunks]
        count = min(most, np.count_nonzero(match) or most)
        return chunks[np.sort(np.argsort(-match, kind="stable")[:count])]

    def signals_of_chunks(self, chunks: Numbers) -> Signals:
        records = self._snapshot.corpus.chunks[chunks]
        return {
            "words": self._keywords.chunk[chunks],
            "name": self._keywords.chunk_name[chunks],
            "meaning": self.closeness.of_chunks(chunks),
            "size": np.log1p(records["length"]) / 10,
            "lines": np.log1p(records["end"] - records["start"]) / 5,
            "outside_symbols": (records["kind"] == kind_id(PLAIN_KIND)).astype(np.float64),
        }

    def _keep(self, places: Numbers) -> None:
        self.files = self.files[places]
        self.signals = {name: values[places] for name, values in self.signals.items()}

    def _exact_answers(self) -> list[Exact]:
        preference = self._files * (1 - 0.1 * self.signals["unasked_role"])
        return definitions(self._snapshot, self._query, self._files, self._chunks) or list(
            literal_lines(self._snapshot, self._query, self._keywords, preference, self._chunks)
        )

    def _shortlist(self, count: int) -> Numbers:
        """Return the best files by their words and exact answers, and the nearest in meaning."""
        keywords, allowed = self._keywords, self._files
        rough = weigh(self.signals, WEIGHTS["file"]) + WEIGHTS["file"]["title"] * keywords.title
        matching = allowed & (keywords.best_chunk + keywords.title + keywords.folder > 0)
        for one in self.exact:
            rough[one.file] += CERTAIN * one.certainty
            matching[one.file] = True
        near = [file for file, _ in self._snapshot.files_of_chunks(np.flatnonzero(self._is_near))]
        chosen = {*_best(np.flatnonzero(matching), rough, count), *self.closeness.nearest_files(allowed)}
        return np.array(sorted(file for file in {*chosen, *near} if allowed[file]), dtype=np.intp)

    def _signals_of_all(self) -> Signals:
        keywords, paths = self._keywords, self._catalog.paths
        asked: Mask = np.any([paths.has_role[role] for role in self._query.roles or [Role.SOURCE]], axis=0)
        return {
            "best_chunk": keywords.best_chunk,
            "text": keywords.text,
            "names": keywords.names,
            "compounds": keywords.compounds,
            "folder": keywords.folder,
            "defines": self._defines_identifiers(),
            "size": np.log1p(self._catalog.content_lengths[self._catalog.content_of_file]) / 10,
            "depth": np.log1p(paths.depths),
            "unasked_role": 1.0 - asked,
        }

    def _signals_of_shortlist(self) -> Signals:
        snapshot = self._snapshot
        paths = [snapshot.paths[file] for file in self.files.tolist()]
        titles = [title_of(path) for path in paths]
        title, other_subject = match_titles(self._query, titles, len(snapshot.files))
        return {
            "title": title,
            "title_says_more": other_subject,
            "meaning": self.closeness.of_files(self.files),
            "referred_to": np.array([self._catalog.fame(title) for title in titles]),
            "retired": np.array([is_retired(path) for path in paths], dtype=np.float64),
        }

    def _defines_identifiers(self) -> Scores:
        """A name that many files define says little about any one of them."""
        scores = np.zeros(len(self._snapshot.files))
        for word in self._query.identifiers:
            chunks, _ = self._snapshot.corpus.postings.find(loose_name(word.text), Field.DEFINED_LOOSELY)
            if files := list({file for file, _ in self._snapshot.files_of_chunks(chunks)}):
                scores[files] += word.emphasis / math.sqrt(len(files))
        return scores.clip(max=1.5)

    def _imports_among_leaders(self, scores: Scores) -> Scores:
        """A file gains from each good file that it is linked to, but a hub is linked to all by chance."""
        graph, paths = graph_of(self._snapshot), self._snapshot.paths
        places = {paths[file]: place for place, file in enumerate(self.files[:LEADERS].tolist())}
        chances = np.exp(scores - scores.max(initial=0))
        strength, gains = np.sqrt(chances / chances.sum()).tolist(), np.zeros(len(scores))
        for path, place in places.items():
            imported = graph.imports(path)
            for other in filter(places.__contains__, imported):
                gains[place] += strength[places[other]] / math.sqrt(1 + len(imported))
                gains[places[other]] += strength[place] / math.sqrt(1 + graph.import_counts().get(other, 0))
        return gains


def _best(files: Numbers, scores: Scores, count: int) -> Numbers:
    return files if len(files) <= count else files[np.argpartition(-scores[files], count)[:count]]
