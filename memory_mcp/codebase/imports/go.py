"""Go: a package is a folder, found through the checkout's `go.mod` files."""

import re
from functools import cached_property

from memory_mcp.codebase.imports.layout import Layout, folder_of, join, name_of, nearest, upwards
from memory_mcp.codebase.imports.rule import Package, Place, Rule
from memory_mcp.codebase.syntax.facts import EVERYTHING, Import

_MODULE = re.compile(r'^\s*module\s+"?([^\s"]+)', re.MULTILINE)
# `gopkg.in/yaml.v3`, `example.com/go-yaml` and `example.com/yaml/v3` are all called yaml.
_LIKELY_NAME = re.compile(r"(\w+)(?:[./]v\d+|[.-]go)?$")


class Go(Rule):
    languages = ("go",)
    landmarks = ("go",)
    whole_packages = True
    self_names = ()
    super_names = ()
    open_types = True
    structural = True

    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        self._folders: dict[str, dict[Package, list[str]]] = {}
        self._outlooks: dict[str, str] = {}
        self._names: dict[tuple[str, str], str] = {}

    def locate(self, path: str, module: str) -> Place | None:
        for folder in self._candidates(path, module):
            if packages := [p for p in self._in(folder) if not p.name.endswith((" tests", "/main"))]:
                # Files that the build ignores may declare other packages.
                return min(packages, key=lambda p: (name_of(p.name) not in name_of(module), p.name)), ()
        return None

    def outlook(self, path: str, module: str = "") -> str:
        folder = path.rpartition("/")[0]
        if folder not in self._outlooks:
            modules = (outer for outer in upwards(folder) if f"{outer}/go.mod" in self.layout.paths)
            self._outlooks[folder] = next(modules, "")
        return self._outlooks[folder]

    def binding(self, path: str, entry: Import) -> tuple[str, Import]:
        if entry.alias:
            return (
                (EVERYTHING, Import(entry.module, EVERYTHING)) if entry.alias == "." else (entry.alias, entry)
            )
        key = (self.outlook(path), entry.module)
        if key not in self._names:
            place, likely = self.locate(path, entry.module), _LIKELY_NAME.search(entry.module)
            self._names[key] = name_of(place[0][0]) if place else likely[1] if likely else ""
        return self._names[key], entry

    def packages_of(self, path: str) -> list[Package]:
        # Test files see their package, but neither it nor its importers see them.
        suffix = " tests" if path.endswith("_test.go") else ""
        return [Package(f"{folder_of(path)}/{name}{suffix}") for name in self.layout.header(path).packages]

    def surroundings(self, path: str) -> list[Package]:
        own = self.packages_of(path)
        return own + [Package(p.name.removesuffix(" tests")) for p in own if p.name.endswith(" tests")]

    def housemates(self, path: str) -> list[str]:
        return [other for files in self._in(folder_of(path)).values() for other in files]

    def files_in(self, package: Package) -> list[str]:
        return self._in(folder_of(package.name)).get(package, [])

    def may_extend(self, path: str, home: str) -> bool:
        return bool(home) and folder_of(path) == folder_of(home)

    def stand_in(self, package: Package) -> list[str]:
        files = self.files_in(package)
        return [path for path in files if name_of(path) == f"{name_of(package.name)}.go"] or files[:1]

    def _in(self, folder: str) -> dict[Package, list[str]]:
        if folder not in self._folders:
            packages: dict[Package, list[str]] = {}
            for path in self.layout.folders.get(folder, ()):
                for package in self.packages_of(path) if path.endswith(".go") else ():
                    packages.setdefault(package, []).append(path)
            self._folders[folder] = packages
        return self._folders[folder]

    def _candidates(self, path: str, module: str) -> list[str]:
        folders = [join(self.outlook(path), "vendor", module)]
        for prefix in filter(self._modules.__contains__, upwards(module)):
            manifests = nearest(join(self.outlook(path), "go.mod"), self._modules[prefix])
            folders += [
                join(folder_of(manifest), module[len(prefix) :].lstrip("/")) for manifest in manifests
            ]
        if not self._modules and "/" in module:
            # Without `go.mod`, the checkout's own import path is unknown.
            parts = module.split("/")
            folders += ["/".join(parts[start:]) for start in range(len(parts))]
        return folders

    @cached_property
    def _modules(self) -> dict[str, list[str]]:
        modules: dict[str, list[str]] = {}
        for path in self.layout.named("go.mod"):
            if match := _MODULE.search(self.layout.text(path)):
                # The standard library's packages are imported without its module's name.
                modules.setdefault("" if match[1] == "std" else match[1], []).append(path)
        return modules
