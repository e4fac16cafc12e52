"""Languages whose files declare a dotted package or namespace, wherever they lie."""

from functools import cached_property

from memory_mcp.codebase.imports.layout import folder_of, join, nearest
from memory_mcp.codebase.imports.rule import Module, Package, Place, Rule


class Namespaced(Rule):
    def locate(self, path: str, module: str) -> Place | None:
        names = module.split(".") if module else []
        # The name may be relative to a package around the file.
        for outer in (Package(""), *self.surroundings(path)):
            if not names or self.submodule(outer, names[0]):
                return outer, tuple(names)
        return path, tuple(names)

    def outlook(self, path: str, module: str) -> str:
        return path

    def submodule(self, module: Module, name: str) -> Module | None:
        if isinstance(module, Package) and (inner := f"{module.name}.{name}".lstrip(".")) in self._names:
            return Package(inner)
        return None

    def packages_of(self, path: str) -> list[Package]:
        return [Package(name) for name in self.layout.header(path).packages or [""]]

    def surroundings(self, path: str) -> list[Package]:
        return list(dict.fromkeys([*self.packages_of(path), Package("")]))

    @cached_property
    def _names(self) -> set[str]:
        return {name for package in self.members for name in _outwards(package.name)}


class Jvm(Namespaced):
    languages = ("java", "kotlin", "scala")
    constructors = ("constructor", "this")
    implicit_self = True
    separate_variables = True
    extensions = True

    def packages_of(self, path: str) -> list[Package]:
        # Scala's clauses add up: `package a` and then `package b` is `a.b`.
        return [Package(".".join(self.layout.header(path).packages))]

    def surroundings(self, path: str) -> list[Package]:
        clauses = self.layout.header(path).packages
        return [Package(".".join(clauses[:count])) for count in range(len(clauses), -1, -1)]


class CSharp(Namespaced):
    languages = ("csharp",)
    super_names = ("base",)
    implicit_self = True
    open_types = True
    extensions = True

    def surroundings(self, path: str) -> list[Package]:
        around = [Package(name) for package in self.packages_of(path) for name in _outwards(package.name)]
        everywhere = nearest(path, list(self._global_usings))
        return list(dict.fromkeys([*around, *(p for file in everywhere for p in self._global_usings[file])]))

    def is_reopened(self, path: str, other: str) -> bool:
        return self.packages_of(path) == self.packages_of(other)

    @cached_property
    def _global_usings(self) -> dict[str, list[Package]]:
        headers = {path: self.layout.header(path) for path in self.layout.written_in(self.languages)}
        usings = {
            p: [Package(i.module) for i in header.imports if i.exported] for p, header in headers.items()
        }
        return {path: packages for path, packages in usings.items() if packages}


class Php(Namespaced):
    """A class declares the namespace that PSR-4 derives from its path, so `composer.json` is not needed."""

    languages = ("php",)
    self_names = ("$this", "self", "static")
    class_names = ("self", "static")
    super_names = ("parent",)
    constructors = ("__construct",)
    separate_variables = True

    def locate(self, path: str, module: str) -> Place | None:
        if "/" not in module and not module.endswith(".php"):
            return super().locate(path, module)
        tail = module.lstrip("/")
        found = self.layout.first(join(folder_of(path), tail), *nearest(path, self.layout.ending_in(tail)))
        return (found, ()) if found else None


class Elixir(Namespaced):
    """`defmodule A.B` defines `B` in the package `A`."""

    languages = ("elixir",)
    self_names = ("__MODULE__",)
    super_names = ()
    implicit_self = True

    def packages_of(self, path: str) -> list[Package]:
        return [Package(name.rpartition(".")[0]) for name in self.layout.header(path).packages]

    def surroundings(self, path: str) -> list[Package]:
        return [Package("")]

    def namesake(self, path: str, name: str) -> Package | None:
        return next(
            (Package(m) for m in self.layout.header(path).packages if f".{m}".endswith(f".{name}")), None
        )


def _outwards(name: str) -> list[str]:
    """Return `a.b`, `a` and the empty name for `a.b`."""
    parts = name.split(".")
    return [".".join(parts[:count]) for count in range(len(parts), -1, -1)]
