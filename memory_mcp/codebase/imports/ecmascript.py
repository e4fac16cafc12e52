"""JavaScript and TypeScript: relative paths, tsconfig aliases, and the packages of a workspace."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from memory_mcp.codebase.imports.layout import Layout, folder_of, join, nearest, strings, table, upwards
from memory_mcp.codebase.imports.rule import Place, Rule
from memory_mcp.codebase.syntax.facts import Import

_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".d.ts", ".vue", ".json")
_COMPILED = re.compile(r"(\.d)?\.[cm]?[jt]sx?$")
_OUTPUT = re.compile(r"^(\./)?(dist|build|lib|out)(/(esm|cjs|es|types|src))?/")
_PACKAGE = re.compile(r"((?:@[^/]+/)?[^/]*)(.*)", re.DOTALL)


class _Options(NamedTuple):
    base_url: str | None = None
    paths: dict[str, Any] | None = None
    # The folder of the configuration that gave `paths`.
    paths_folder: str = ""


class EcmaScript(Rule):
    languages = ("javascript", "typescript", "tsx")
    landmarks = ("index", "jsconfig", "package", "src", "tsconfig")
    constructors = ("constructor",)
    shared_globals = True

    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        self._options: dict[str, list[_Options]] = {}
        self._manifests: dict[str, dict[str, Any]] = {}

    def locate(self, path: str, module: str) -> Place | None:
        stems = self._candidates(folder_of(path), module.partition("?")[0])
        return next(((found, ()) for stem in stems if (found := self._file(stem))), None)

    def is_local(self, entry: Import) -> bool:
        return not entry.exported

    def is_passed_on(self, entry: Import) -> bool:
        # Whoever takes an imported name from a file has seen `export { name }` there.
        return True

    def _candidates(self, folder: str, module: str) -> Iterator[str]:
        if module.startswith("."):
            target = join(folder, module)
            yield f"{target}/" if module.endswith(("/", ".")) else target
            yield from self._entry_points(target, "")
            return
        for options in self._options_in(folder):
            base = options.paths_folder if options.base_url is None else options.base_url
            yield from (join(base, target) for target in _mapped(options.paths or {}, module))
            if options.base_url is not None:
                yield join(options.base_url, module)
        if module.startswith("#"):
            for outer in upwards(folder):
                yield from _sources(outer, _mapped(table(self._manifest(outer).get("imports")), module))
        elif match := _PACKAGE.fullmatch(module):
            for manifest in nearest(f"{folder}/", self._workspace.get(match[1], [])):
                yield from self._entry_points(folder_of(manifest), match[2])

    def _file(self, stem: str) -> str | None:
        if stem and not stem.endswith("/"):
            # TypeScript sources import each other by the names that they will have once compiled.
            bare = _COMPILED.sub("", stem)
            if found := self.layout.first(stem, *(bare + ending for ending in _ENDINGS)):
                return found
        index = f"{stem.rstrip('/')}/index".lstrip("/")
        return self.layout.first(*(index + ending for ending in _ENDINGS))

    def _entry_points(self, folder: str, subpath: str) -> Iterator[str]:
        if not (manifest := self._manifest(folder)):
            return
        exports = manifest.get("exports")
        by_subpath = table(exports) if any(key.startswith(".") for key in table(exports)) else {".": exports}
        targets = _mapped(by_subpath, f".{subpath}")
        if not subpath:
            targets += strings([manifest.get(key) for key in ("source", "module", "main", "types")])
        # Declarations come last: the code itself is the better answer.
        targets.sort(key=lambda target: ".d." in target)
        yield from _sources(folder, [*targets, f".{subpath}", f"src{subpath}"])

    def _manifest(self, folder: str) -> dict[str, Any]:
        if folder not in self._manifests:
            self._manifests[folder] = self.layout.json(join(folder, "package.json"))
        return self._manifests[folder]

    @cached_property
    def _workspace(self) -> dict[str, list[str]]:
        packages: dict[str, list[str]] = {}
        for path in self.layout.named("package.json"):
            for name in strings(self._manifest(folder_of(path)).get("name")):
                packages.setdefault(name, []).append(path)
        return packages

    def _options_in(self, folder: str) -> list[_Options]:
        """Return the options of the nearest configuration, then those of the ones that it refers to."""
        if folder not in self._options:
            if path := self.layout.first(join(folder, "tsconfig.json"), join(folder, "jsconfig.json")):
                referred = [
                    self._config(folder, to) for to in strings(self.layout.json(path).get("references"))
                ]
                # One in another folder is another project, whose aliases do not hold here.
                own = [other for other in referred if other and not self._has_own_sources(other, folder)]
                options = [self._read(config, set()) for config in (path, *own)]
            else:
                options = self._options_in(folder_of(folder)) if folder else []
            self._options[folder] = options
        return self._options[folder]

    def _has_own_sources(self, config: str, folder: str) -> bool:
        return folder_of(config) != folder and bool(self._manifest(folder_of(config)))

    def _read(self, path: str, seen: set[str]) -> _Options:
        seen.add(path)
        folder, config, options = folder_of(path), self.layout.json(path), _Options()
        for name in strings(config.get("extends")):
            if (base := self._config(folder, name)) and base not in seen:
                inherited = self._read(base, seen)
                if inherited.base_url is not None:
                    options = options._replace(base_url=inherited.base_url)
                if inherited.paths is not None:
                    options = options._replace(paths=inherited.paths, paths_folder=inherited.paths_folder)
        own = table(config.get("compilerOptions"))
        if isinstance(own.get("baseUrl"), str):
            options = options._replace(base_url=join(folder, own["baseUrl"]))
        if "paths" in own:
            options = options._replace(paths=table(own["paths"]), paths_folder=folder)
        return options

    def _config(self, folder: str, name: str) -> str | None:
        stems = [join(folder, name)]
        if match := _PACKAGE.fullmatch(name):
            stems += [join(folder_of(path), f".{match[2]}") for path in self._workspace.get(match[1], ())]
        return self.layout.first(
            *(p for stem in stems for p in (stem, f"{stem}.json", join(stem, "tsconfig.json")))
        )


def _mapped(patterns: dict[str, Any], module: str) -> list[str]:
    """Return the targets of the pattern that fits best. A `*` stands for any text."""
    if module in patterns:
        return strings(patterns[module])
    for pattern in sorted(patterns, key=lambda pattern: -pattern.find("*")):
        head, star, tail = pattern.partition("*")
        if star and module.startswith(head) and module[len(head) :].endswith(tail):
            middle = module[len(head) : len(module) - len(tail)]
            return [target.replace("*", middle) for target in strings(patterns[pattern])]
    return []


def _sources(folder: str, targets: list[str]) -> Iterator[str]:
    """A manifest names what is built. Yield the likely source of each target, then the target."""
    for target in targets:
        yield join(folder, _OUTPUT.sub("src/", target))
        yield join(folder, target)
