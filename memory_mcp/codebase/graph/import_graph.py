"""Which file imports which. After an edit, only the files that it can affect are linked again."""

import heapq
from collections.abc import Iterable
from functools import cached_property
from math import log2

from memory_mcp.codebase.graph.linking import linked_files
from memory_mcp.codebase.graph.relinking import stale_files
from memory_mcp.codebase.imports.modules import Modules
from memory_mcp.codebase.imports.rule import Module, Package
from memory_mcp.codebase.roles import is_test
from memory_mcp.codebase.snapshot import Snapshot

# A file with more neighbours than this says little about any one of them.
_HUB = 60


class ImportGraph:
    """Where every import is of a whole package, the package is kept as one end of the link.

    Narrowing it to the files whose names are used costs far more, and is done for the files asked about.
    """

    def __init__(self, snapshot: Snapshot, earlier: "ImportGraph | None") -> None:
        self._snapshot = snapshot
        self.modules: Modules = Modules(snapshot, earlier.modules if earlier else None)
        self._imports: dict[str, tuple[str, ...]] = {}
        self._near: dict[str, list[str]] = {}
        self._targets: dict[str, tuple[Module, ...]] = {}
        if earlier and "_sources" in vars(earlier):
            stale = stale_files(earlier.modules, self.modules)
            if stale is not None:
                self._inherit(earlier, stale)

    def imports(self, path: str) -> tuple[str, ...]:
        if path not in self._imports:
            # Outside whole packages, a file's targets are its imports.
            known = None if self.modules.rule(path).whole_packages else self._targets.get(path)
            self._imports[path] = (
                linked_files(self.modules, path) if known is None else tuple(map(str, known))
            )
        return self._imports[path]

    def importers(self, path: str) -> list[str]:
        users = (other for other in self._package_users(path) if path in self.imports(other))
        return sorted({*self._sources.get(path, ()), *users})

    @cached_property
    def counts(self) -> dict[str, int]:
        """How many files import each file, or the package that it is in."""
        counts = {}
        for target, sources in self._sources.items():
            files = (
                self.modules.rule(sources[0]).files_in(target) if isinstance(target, Package) else [target]
            )
            counts.update(dict.fromkeys(files, len(sources)))
        return counts

    def related(self, paths: Iterable[str], limit: int) -> list[str]:
        """Return the neighbours of some files, best first. Earlier files count more, and hubs less."""
        given = list(dict.fromkeys(path for path in paths if path in self._snapshot.files))
        scores: dict[str, float] = {}
        for rank, path in enumerate(given, 1):
            for neighbours in (self.imports(path), self._likely_importers(path)):
                weight = 1 / (rank * log2(2 + len(neighbours)))
                for other in neighbours if len(neighbours) <= _HUB else ():
                    scores[other] = scores.get(other, 0) + weight
        for path in given:
            scores.pop(path, None)
        best = heapq.nlargest(4 * limit, scores, key=scores.__getitem__)
        counts = self.counts
        best.sort(key=lambda path: -scores[path] / log2(4 + counts.get(path, 0)) / (1 + 2 * is_test(path)))
        return best[:limit]

    def _likely_importers(self, path: str) -> list[str]:
        if path not in self._near:
            users = self._package_users(path)
            defined = self.modules.defined(path) if 0 < len(users) <= _HUB else frozenset()
            likely = (
                other for other in users if defined and not defined.isdisjoint(self.modules.used(other))
            )
            self._near[path] = [*self._sources.get(path, ()), *likely]
        return self._near[path]

    def _package_users(self, path: str) -> list[str]:
        """Return the files that import a file's package, or are in it."""
        rule = self.modules.rule(path)
        if not rule.whole_packages:
            return []
        users = [user for package in rule.packages_of(path) for user in self._sources.get(package, ())]
        return users + rule.housemates(path)

    @cached_property
    def _sources(self) -> dict[Module, tuple[str, ...]]:
        """The files that link to each file or package, in order."""
        sources: dict[Module, list[str]] = {}
        self._targets = {path: self._link(path) for path in self._snapshot.files}
        for path, targets in self._targets.items():
            for target in targets:
                sources.setdefault(target, []).append(path)
        return {target: tuple(paths) for target, paths in sources.items()}

    def _link(self, path: str) -> tuple[Module, ...]:
        if not self.modules.rule(path).whole_packages:
            return self.imports(path)
        return tuple({place[0]: None for place in self.modules.places(path).values() if place})

    def _inherit(self, earlier: "ImportGraph", stale: set[str]) -> None:
        sources, self._targets = dict(earlier._sources), dict(earlier._targets)
        for path in stale:
            old = self._targets.pop(path, ())
            if path in self._snapshot.files:
                self._targets[path] = self._link(path)
            for target in set(old).symmetric_difference(self._targets.get(path, ())):
                sources[target] = tuple(sorted({path}.symmetric_difference(sources.get(target, ()))))
                if not sources[target]:
                    del sources[target]
        self._sources = sources
