"""Which file imports which. After an edit, only the files that it can affect are linked again."""

import heapq
from collections.abc import Iterable
from functools import cached_property
from itertools import chain
from math import log2

from memory_mcp.codebase.imports.modules import Definition, Modules, Target
from memory_mcp.codebase.imports.rule import Package
from memory_mcp.codebase.roles import is_test
from memory_mcp.codebase.snapshot import Snapshot
from memory_mcp.codebase.syntax.facts import EVERYTHING, Header

Links = dict[str, tuple[str, ...]]

# A file with more neighbours than this says little about any one of them.
_HUB = 60


class ImportGraph:
    def __init__(self, snapshot: Snapshot, earlier: "ImportGraph | None") -> None:
        self._snapshot = snapshot
        changed = earlier._changed_headers(snapshot) if earlier else None
        self.modules: Modules = Modules(
            snapshot, earlier.modules if earlier and changed is not None else None
        )
        self._links: Links = {}
        if earlier and changed is not None:
            self._inherit(earlier, changed)

    def imports(self, path: str) -> tuple[str, ...]:
        if path not in self._links:
            self._links[path] = self._link(path)
        return self._links[path]

    def importers(self, path: str) -> tuple[str, ...]:
        return self._importers.get(path, ())

    @cached_property
    def counts(self) -> dict[str, int]:
        return {path: len(importers) for path, importers in self._importers.items()}

    def related(self, paths: Iterable[str], limit: int) -> list[str]:
        """Return the neighbours of some files, best first. Earlier files count more, and hubs less."""
        given = list(dict.fromkeys(path for path in paths if path in self._snapshot.files))
        scores: dict[str, float] = {}
        counts = self.counts
        for rank, path in enumerate(given, 1):
            for neighbours in (self.imports(path), self.importers(path)):
                weight = 1 / (rank * log2(2 + len(neighbours)))
                for other in neighbours if len(neighbours) <= _HUB else ():
                    scores[other] = scores.get(other, 0) + weight
        for path in given:
            scores.pop(path, None)
        best = heapq.nlargest(4 * limit, scores, key=scores.__getitem__)
        best.sort(key=lambda path: -scores[path] / log2(4 + counts.get(path, 0)) / (1 + 2 * is_test(path)))
        return best[:limit]

    @cached_property
    def _importers(self) -> Links:
        importers: dict[str, list[str]] = {}
        for path in self._snapshot.files:
            for target in self.imports(path):
                importers.setdefault(target, []).append(path)
        return {path: tuple(sources) for path, sources in importers.items()}

    def _link(self, path: str) -> tuple[str, ...]:
        modules = self.modules
        rule = modules.rule(path)
        if not rule.languages:
            return ()
        header = modules.header(path)
        files = self._used(path, header) if header.uses else set()
        for entry in header.imports:
            if (place := modules.place(path, entry.module)) is None:
                continue
            module, rest = place
            if isinstance(module, Package) and not rest and not entry.name:
                if files.isdisjoint(rule.files_in(module)):
                    files.update(rule.stand_in(module))
                continue
            targets = modules.follow(path, entry)
            files.update(_files(modules.chosen(path, targets)))
            # The file that the import names counts too, unless it is only the way to a submodule.
            if isinstance(module, str) and not rest and not (targets and isinstance(targets[0], str)):
                files.add(module)
        files.discard(path)
        return tuple(sorted(files))

    def _used(self, path: str, header: Header) -> set[str]:
        """Return the files whose names a file uses through a package, its own included."""
        modules, rule = self.modules, self.modules.rule(path)
        bound = modules.names(path, local=True).bound
        qualified: dict[str, list[str]] = {}
        for use in header.uses.split():
            head, _, rest = use.partition(".")
            qualified.setdefault(head, []).append(rest)
        tables = [modules.table(rule, s) for s in modules.open_sources(path) if isinstance(s, Package)]
        files: set[str] = set()
        for head, rests in qualified.items():
            if head not in bound and (table := next((t for t in tables if head in t), None)):
                files.update(rule.choose(path, table[head]))
                continue
            if head in bound:
                targets = modules.follow(path, bound[head][0])
            else:
                targets = modules.visible(path, head) or [] if rests[-1] else []
            for package in targets:
                if isinstance(package, Package):
                    files.update(chain.from_iterable(self._defining(path, package, rest) for rest in rests))
        return files

    def _defining(self, path: str, package: Package, dotted: str) -> list[str]:
        rule = self.modules.rule(path)
        for name in dotted.split("."):
            if paths := self.modules.table(rule, package).get(name):
                return rule.choose(path, paths)
            if not isinstance(inner := rule.submodule(package, name), Package):
                break
            package = inner
        return []

    def _changed_headers(self, snapshot: Snapshot) -> dict[str, tuple[Header, Header]] | None:
        """Return the headers that differ in a later snapshot, or None if any link at all may differ."""
        before, after = self._snapshot.files, snapshot.files
        if before.keys() != after.keys():
            return None
        changed = {}
        for path in (path for path, key in after.items() if before[path] != key):
            old, new = self._snapshot.header(path), snapshot.header(path)
            if path in self.modules.layout.manifests or old.packages != new.packages:
                return None
            differing = set(old.imports) ^ set(new.imports)
            if any(i.name == EVERYTHING and self.modules.rule(path).is_passed_on(i) for i in differing):
                return None
            if old != new:
                changed[path] = (old, new)
        return changed

    def _inherit(self, earlier: "ImportGraph", changed: dict[str, tuple[Header, Header]]) -> None:
        stale = self._affected(changed)
        self._links = dict(earlier._links)
        before = {path: self._links.pop(path, ()) for path in stale}
        if "_importers" not in vars(earlier):
            return
        importers, counts = dict(earlier._importers), dict(earlier.counts)
        for path, old in before.items():
            for target in set(old).symmetric_difference(self.imports(path)):
                importers[target] = tuple(sorted({path}.symmetric_difference(importers.get(target, ()))))
                counts[target] = len(importers[target])
                if not counts[target]:
                    del importers[target], counts[target]
        self._importers, self.counts = importers, counts

    def _affected(self, changed: dict[str, tuple[Header, Header]]) -> set[str]:
        """Return the changed files, and those that mention a name which now leads elsewhere."""
        names: list[str] = []
        for path, (old, new) in changed.items():
            rule = self.modules.rule(path)
            names += set(old.defines.split()) ^ set(new.defines.split())
            if old.imports != new.imports:
                # Their order counts as well: the first that binds a name is the one followed.
                differing = set(enumerate(old.imports)) ^ set(enumerate(new.imports))
                names += (rule.binding(path, entry)[0] for _, entry in differing if rule.is_passed_on(entry))
        affected, seen = set(changed), set(names)
        names = list(seen)
        for name in names:
            for path in self._snapshot.mentioning(name):
                affected.add(path)
                # A name may travel on under an alias.
                for entry in self.modules.header(path).imports:
                    if name == entry.name and entry.alias and entry.alias not in seen:
                        seen.add(entry.alias)
                        names.append(entry.alias)
        return affected


def _files(targets: list[Target]) -> list[str]:
    return [t.path if isinstance(t, Definition) else t for t in targets if not isinstance(t, Package)]
