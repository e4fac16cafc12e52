"""Follow a name through imports, re-exports and packages to the file that defines it. Headers suffice."""

from typing import NamedTuple

from memory_mcp.codebase.imports.layout import Layout
from memory_mcp.codebase.imports.registry import rules_for
from memory_mcp.codebase.imports.rule import Module, Package, Place, Rule
from memory_mcp.codebase.snapshot import Snapshot
from memory_mcp.codebase.syntax.facts import EVERYTHING, Header, Import
from memory_mcp.codebase.syntax.languages import language_of

# How many imports a name is followed through.
_MAX_STEPS = 24


class Definition(NamedTuple):
    """A top-level name of a file, perhaps followed by members that only its facts can confirm."""

    path: str
    name: str


Target = Module | Definition
# The imports that are being followed, so that a circle of them ends.
_Trail = tuple[tuple[Module, str], ...]


class _Names(NamedTuple):
    """The names that a file's imports bind, and the imports that may bind any name."""

    bound: dict[str, list[Import]]
    open: list[Import]


class Modules:
    def __init__(self, snapshot: Snapshot, earlier: "Modules | None") -> None:
        self.snapshot = snapshot
        # The paths that are new, gone or edited since `earlier`.
        differing = earlier.snapshot.files.items() ^ snapshot.files.items() if earlier else ()
        self.changed = {path for path, _ in differing}
        self._headers: dict[str, Header] = dict(earlier._headers) if earlier else {}
        for path in self.changed:
            self._headers.pop(path, None)
        kept = (
            earlier if earlier and all(self._leaves_layout(path, earlier) for path in self.changed) else None
        )
        self.layout: Layout = kept.layout if kept else Layout(snapshot, earlier.layout if earlier else None)
        self.layout.snapshot = snapshot
        self._rules: dict[str, Rule] = kept._rules if kept else rules_for(self.layout)
        self._rule_of: dict[str, Rule] = kept._rule_of if kept else {}
        self._places: dict[tuple[Rule, str, str], Place | None] = kept._places if kept else {}
        self._tables: dict[tuple[Rule, Package], dict[str, tuple[str, ...]]] = (
            dict(kept._tables) if kept else {}
        )
        self._used: dict[str, frozenset[str]] = {}
        self._defined: dict[str, frozenset[str]] = {}
        self._names: dict[tuple[str, bool], _Names] = {}
        self._wildcards: dict[str, list[Target]] = {}
        self._members: dict[tuple[Rule, Module, str], list[Target]] = {}
        for path in self.changed if kept else ():
            for package in self.rule(path).packages_of(path):
                self._tables.pop((self.rule(path), package), None)

    def _leaves_layout(self, path: str, earlier: "Modules") -> bool:
        if path not in self.snapshot.files or path not in earlier.snapshot.files:
            return False
        old, new = earlier.header(path), self.header(path)
        # C#'s global usings hold for other files too.
        shared = [[entry for entry in header.imports if entry.exported] for header in (old, new)]
        return (
            old.packages == new.packages and shared[0] == shared[1] and path not in earlier.layout.manifests
        )

    @property
    def landmarks(self) -> set[str]:
        return {stem for rule in self._rules.values() for stem in rule.landmarks}

    def rule(self, path: str) -> Rule:
        if path not in self._rule_of:
            self._rule_of[path] = self._rules.get(language_of(path)) or self._rules[""]
        return self._rule_of[path]

    def header(self, path: str) -> Header:
        if path not in self._headers:
            self._headers[path] = self.snapshot.header(path)
        return self._headers[path]

    def places(self, path: str) -> dict[str, Place | None]:
        """Return where each module that a file imports lies."""
        rule = self.rule(path)
        return {
            name: self._place(rule, path, name) for name in {i.module: 0 for i in self.header(path).imports}
        }

    def _place(self, rule: Rule, path: str, module: str) -> Place | None:
        key = (rule, rule.outlook(path, module), module)
        if key not in self._places:
            self._places[key] = rule.locate(path, module)
        return self._places[key]

    def follow(self, path: str, entry: Import, trail: _Trail = ()) -> list[Target]:
        """Return what an import stands for: nothing if it leaves the checkout."""
        rule = self.rule(path)
        place = self._place(rule, path, entry.module)
        return self.arrive(rule, place, entry.name, trail) if place else []

    def arrive(self, rule: Rule, place: Place, last: str, trail: _Trail = ()) -> list[Target]:
        module, names = place
        targets: list[Target] = [module]
        for name in names if last in ("", EVERYTHING) else (*names, last):
            targets = [found for target in targets for found in self.member(rule, target, name, trail)]
        return targets

    def member(self, rule: Rule, target: Target, name: str, trail: _Trail = ()) -> list[Target]:
        if isinstance(target, Definition):
            return self.beneath(*target, name) or [Definition(target.path, f"{target.name}.{name}")]
        key = (rule, target, name)
        if key in self._members:
            return self._members[key]
        found = self._find(rule, target, name, trail)
        # An answer found along a trail may have been cut short by it.
        if not trail:
            self._members[key] = found
        return found

    def visible(self, path: str, name: str) -> list[Target] | None:
        """Return what a name that the file does not define means in it.

        The list is empty if the name is imported from outside the checkout, and None if it is unknown.
        """
        rule, names = self.rule(path), self.names(path, local=True)
        if name in names.bound:
            return next(filter(None, (self.follow(path, entry) for entry in names.bound[name])), [])
        for source in self.open_sources(path):
            if found := self.chosen(path, self.member(rule, source, name)):
                return found
        return None if (module := rule.ambient(path, name)) is None else [module]

    def chosen(self, path: str, targets: list[Target]) -> list[Target]:
        """Where several files define a name, keep those that this file means."""
        kept = self.rule(path).choose(path, [t.path for t in targets if isinstance(t, Definition)])
        return [target for target in targets if not isinstance(target, Definition) or target.path in kept]

    def beneath(self, path: str, defined: str, name: str) -> list[Target]:
        """Look for a name in the package that is called like a file's definition."""
        rule = self.rule(path)
        package = rule.namesake(path, defined)
        return self.member(rule, package, name) if package else []

    def opened(self, path: str) -> list[Definition]:
        """Return the types all of whose members a file imports."""
        return [target for target in self._opened(path) if isinstance(target, Definition)]

    def _opened(self, path: str) -> list[Target]:
        if path not in self._wildcards:
            entries = self.names(path, local=True).open
            self._wildcards[path] = [target for entry in entries for target in self.follow(path, entry)]
        return self._wildcards[path]

    def open_sources(self, path: str) -> list[Module]:
        """Return the modules all of whose names a file can use, in the order in which they are tried."""
        own = self.rule(path).surroundings(path)
        modules = [target for target in self._opened(path) if not isinstance(target, Definition)]
        # A package of the whole checkout comes after what the file asked for.
        return [*(p for p in own if p.name), *modules, *(p for p in own if not p.name)]

    def names(self, path: str, local: bool) -> _Names:
        """Return what imports give the file itself, or else what they give its importers."""
        if (path, local) not in self._names:
            rule, names = self.rule(path), _Names({}, [])
            for entry in filter(rule.is_local if local else rule.is_passed_on, self.header(path).imports):
                name, meant = rule.binding(path, entry)
                if name == EVERYTHING:
                    names.open.append(meant)
                elif name:
                    names.bound.setdefault(name, []).append(meant)
            self._names[path, local] = names
        return self._names[path, local]

    def table(self, rule: Rule, package: Package) -> dict[str, tuple[str, ...]]:
        """Return the files that define each name of a package."""
        if (rule, package) not in self._tables:
            table: dict[str, tuple[str, ...]] = {}
            for path in rule.files_in(package):
                # Generated files define names by the thousand, so this stays out of a Python loop.
                names: dict[str, tuple[str, ...]] = dict.fromkeys(self.header(path).defines.split(), (path,))
                names |= {name: (*table[name], path) for name in names.keys() & table.keys()}
                table |= names
            self._tables[rule, package] = table
        return self._tables[rule, package]

    def defined(self, path: str) -> frozenset[str]:
        if path not in self._defined:
            self._defined[path] = frozenset(self.header(path).defines.split())
        return self._defined[path]

    def used(self, path: str) -> frozenset[str]:
        if path not in self._used:
            self._used[path] = frozenset(self.header(path).uses.replace(".", " ").split())
        return self._used[path]

    def _find(self, rule: Rule, module: Module, name: str, trail: _Trail) -> list[Target]:
        if isinstance(module, Package):
            if paths := self.table(rule, module).get(name):
                return [Definition(path, name) for path in paths]
        elif name in self.defined(module):
            return [Definition(module, name)]
        elif (module, name) not in trail and len(trail) < _MAX_STEPS:
            names, trail = self.names(module, local=False), (*trail, (module, name))
            for entry in names.bound.get(name, ()):
                if found := self.follow(module, entry, trail):
                    return found
            if (inner := rule.submodule(module, name)) is not None:
                return [inner]
            return self._find_in_opened(rule, module, name, trail)
        inner = rule.submodule(module, name)
        return [] if inner is None else [inner]

    def _find_in_opened(self, rule: Rule, path: str, name: str, trail: _Trail) -> list[Target]:
        """Search the files that a file passes on whole, and those that they do, each once."""
        reached = [path]
        for file in reached:
            if file != path and (name in self.defined(file) or name in self.names(file, local=False).bound):
                return self.member(rule, file, name, trail)
            if (file, EVERYTHING) in trail:
                continue
            for entry in self.names(file, local=False).open:
                targets = self.follow(file, entry, (*trail, (file, EVERYTHING)))
                reached += [target for target in targets if isinstance(target, str) and target not in reached]
        return []
