"""Python: relative imports, and absolute ones from the checkout's source roots."""

import sys
from functools import cached_property

from memory_mcp.codebase.imports.layout import folder_of, join, name_of, nearest, upwards
from memory_mcp.codebase.imports.rule import Module, Package, Place, Rule
from memory_mcp.codebase.roles import is_test
from memory_mcp.codebase.syntax.facts import Import

_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")


class Python(Rule):
    languages = ("python",)
    landmarks = ("__init__", "pyproject", "setup")
    self_names = ("self", "cls")
    class_names = ("cls",)
    constructors = ("__init__", "__new__")

    def locate(self, path: str, module: str) -> Place | None:
        name = module.lstrip(".")
        folder, tail = folder_of(path), name.replace(".", "/")
        if dots := len(module) - len(name):
            found = self._at(join(folder, "../" * (dots - 1), tail), package=not name)
        else:
            found = self._absolute(self._top_packages[folder], tail)
        return None if found is None else (found, ())

    def outlook(self, path: str, module: str) -> str:
        folder = path.rpartition("/")[0]
        return folder if module.startswith(".") else self._top_packages[folder]

    def submodule(self, module: Module, name: str) -> Module | None:
        if isinstance(module, Package):
            return self._at(join(module.name, name))
        return self._at(join(folder_of(module), name)) if name_of(module).startswith("__init__.") else None

    def binding(self, path: str, entry: Import) -> tuple[str, Import]:
        if entry.alias or entry.name:
            return entry.alias or entry.name, entry
        top = entry.module.partition(".")[0]
        return top, Import(top)

    def is_passed_on(self, entry: Import) -> bool:
        return True

    def _at(self, stem: str, package: bool = False) -> Module | None:
        init = f"{stem}/__init__" if stem else "__init__"
        for path in (f"{init}.py", f"{stem}.py", f"{init}.pyi", f"{stem}.pyi")[:: 1 + package]:
            if path in self.layout.paths:
                return path
        # A folder without `__init__.py` is a namespace package.
        return Package(stem) if stem in self.layout.folders else None

    def _absolute(self, folder: str, tail: str) -> Module | None:
        top = tail.partition("/")[0]
        if top in sys.stdlib_module_names:
            # Only a script's own folder comes before the standard library.
            found = None if self._is_package(folder) else self._at(join(folder, tail))
            return found if isinstance(found, str) else None
        own = [outer for outer in upwards(folder) if not outer or not self._is_package(outer)]
        stems = [f"{root}/{tail}" if root else tail for root in own]
        others = [join(root, tail) for root in self._roots.get(top, ())]
        modules = [
            module for stem in (*stems, *nearest(f"{folder}/", others), *others) if (module := self._at(stem))
        ]
        return next(
            (module for module in modules if isinstance(module, str)), modules[0] if modules else None
        )

    def _is_package(self, folder: str) -> bool:
        return (f"{folder}/__init__.py" if folder else "__init__.py") in self.layout.paths

    @cached_property
    def _top_packages(self) -> dict[str, str]:
        """For each folder, the outermost package around it, which sees the same absolute imports."""
        tops: dict[str, str] = {}
        for folder in sorted(self.layout.folders):
            is_inner = folder and self._is_package(folder) and self._is_package(folder_of(folder))
            tops[folder] = tops[folder_of(folder)] if is_inner else folder
        return tops

    @cached_property
    def _roots(self) -> dict[str, list[str]]:
        """For each top-level name, the folders that it could be imported from."""
        layout = self.layout
        declared = {folder_of(path) for name in _MANIFESTS for path in layout.named(name)}
        declared |= {f for f in layout.folders if name_of(f) in ("src", "lib") and not self._is_package(f)}
        roots: dict[str, list[str]] = {}
        for folder in filter(None, layout.folders):
            outer = folder_of(folder)
            if outer in declared or (self._is_package(folder) and not self._is_package(outer)):
                roots.setdefault(name_of(folder), []).append(outer)
        for folder in sorted(declared):
            for path in layout.folders[folder]:
                if path.endswith(".py"):
                    roots.setdefault(name_of(path)[:-3], []).append(folder)
        for folders in roots.values():
            folders.sort(key=lambda folder: (is_test(f"{folder}/module.py"), folder.count("/"), folder))
        return roots
