"""Languages that name a file, or a module that maps to one, in their imports."""

import re

from memory_mcp.codebase.imports.layout import folder_of, join, name_of, nearest
from memory_mcp.codebase.imports.rule import Package, Place, Rule
from memory_mcp.codebase.roles import is_test

_EVERYWHERE = Package("")


class ByPath(Rule):
    def find(self, path: str, *tails: str) -> Place | None:
        """Return the nearest file whose path ends in one of the tails."""
        for tail in tails:
            if found := nearest(path, self.layout.ending_in(tail)):
                return min(found, key=lambda other: (is_test(other), other.count("/"))), ()
        return None

    def beside(self, path: str, *names: str) -> Place | None:
        found = self.layout.first(*(join(folder_of(path), name) for name in names))
        return (found, ()) if found else None


class Global(ByPath):
    """Every top-level name is visible in every file."""

    def packages_of(self, path: str) -> list[Package]:
        return [_EVERYWHERE]

    def choose(self, path: str, definers: list[str]) -> list[str]:
        # What tests define to stand in for a library is not what other code calls.
        return super().choose(path, definers if is_test(path) else [d for d in definers if not is_test(d)])


class C(Global):
    languages = ("c", "cpp")
    super_names = ()
    implicit_self = True
    open_types = True

    def locate(self, path: str, module: str) -> Place | None:
        name = module.strip("<>")
        if name == module:
            return self.beside(path, name) or self.find(path, re.sub(r"^(\.+/)+", "", name))
        # `<time.h>` is the system's even if the project has a `time.h`, unless that is in an include folder.
        return self.find(path, name if "/" in name else f"include/{name}")

    def submodule(self, module: str | Package, name: str) -> Package | None:
        return Package(name) if isinstance(module, Package) and Package(name) in self.members else None

    def packages_of(self, path: str) -> list[Package]:
        names = (name for package in self.layout.header(path).packages for name in package.split("."))
        return [*map(Package, dict.fromkeys(names)), _EVERYWHERE]

    def surroundings(self, path: str) -> list[Package]:
        return [_EVERYWHERE]

    def choose(self, path: str, definers: list[str]) -> list[str]:
        """`a.c` usually defines what `a.h` declares, so an include tells which is meant."""
        included = {_stem(entry.module) for entry in self.layout.header(path).imports} if definers[1:] else ()
        return super().choose(path, [other for other in definers if _stem(other) in included] or definers)


class Ruby(Global):
    languages = ("ruby",)
    self_names = ("self",)
    constructors = ("initialize",)
    implicit_self = True
    open_types = True
    bare_calls = True

    def locate(self, path: str, module: str) -> Place | None:
        name = f"{module.removesuffix('.rb')}.rb"
        if module.startswith("."):
            return self.beside(path, name)
        at_root = (name, ()) if name in self.layout.paths else None
        return self.find(path, *(f"{root}/{name}" for root in ("lib", "test", "spec", "app"))) or at_root

    def is_reopened(self, path: str, other: str) -> bool:
        return True


class Bash(Global):
    languages = ("bash",)
    self_names = ()
    super_names = ()

    def locate(self, path: str, module: str) -> Place | None:
        # What follows the last variable or substitution, as in `"$(dirname "$0")/lib/log.sh"`.
        tail = re.sub(r"""^.*(?:\$\w+|[})`])["']?/""", "", module).strip("\"'")
        return self.beside(path, tail) or self.find(path, tail.removeprefix("./"))


class Swift(Global):
    """Files import whole modules, so their links come from the names that they use."""

    languages = ("swift",)
    self_names = ("self", "Self")
    class_names = ("Self",)
    constructors = ("init",)
    extensions = True
    implicit_self = True
    open_types = True


class Lua(ByPath):
    languages = ("lua",)
    landmarks = ("init",)
    shared_globals = True
    self_names = ("self",)
    super_names = ()

    def locate(self, path: str, module: str) -> Place | None:
        stem = module.replace(".", "/")
        names = (f"{stem}.lua", f"{stem}/init.lua")
        found = self.layout.first(
            *(join(root, name) for root in ("", "src", folder_of(path)) for name in names)
        )
        return self.find(path, *(f"lua/{name}" for name in names)) or ((found, ()) if found else None)


class Zig(ByPath):
    languages = ("zig",)
    self_names = ()
    super_names = ()
    implicit_self = True

    def locate(self, path: str, module: str) -> Place | None:
        return self.beside(path, module) if module.endswith(".zig") else self.find(path, f"{module}.zig")

    def is_passed_on(self, entry: object) -> bool:
        return True


class Haskell(Rule):
    languages = ("haskell",)
    self_names = ()
    super_names = ()
    bare_calls = True

    def locate(self, path: str, module: str) -> Place | None:
        found = nearest(path, self.files_in(Package(module)))
        return (found[0], ()) if found else None

    def packages_of(self, path: str) -> list[Package]:
        return [Package(name) for name in self.layout.header(path).packages]

    def surroundings(self, path: str) -> list[Package]:
        return []


def _stem(path: str) -> str:
    return name_of(path).partition(".")[0]
