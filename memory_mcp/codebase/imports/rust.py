"""Rust: modules follow the files of a crate, and crates are named by their `Cargo.toml`."""

from functools import cached_property

from memory_mcp.codebase.imports.layout import folder_of, join, name_of, strings, table, upwards
from memory_mcp.codebase.imports.rule import Module, Place, Rule
from memory_mcp.codebase.syntax.facts import Import

# Each file directly in one of these folders is a crate of its own.
_CRATE_FOLDERS = ("tests", "examples", "benches", "bin")


class Rust(Rule):
    languages = ("rust",)
    landmarks = ("Cargo", "build", "lib", "main", "mod")
    self_names = ("self", "Self")
    class_names = ("Self",)
    super_names = ()
    open_types = True
    extensions = True

    def locate(self, path: str, module: str) -> Place | None:
        if module.endswith(".rs"):
            found = self.layout.first(join(folder_of(path), module))
            return (found, ()) if found else None
        head, *rest = module.split(".")
        if head == "crate":
            return self._root(path), tuple(rest)
        if head in ("self", ""):
            return path, tuple(rest)
        if head in self._crates and not self._child(path, head):
            return self._crates[head], tuple(rest)
        return path, (head, *rest)

    def outlook(self, path: str, module: str) -> str:
        return path

    def submodule(self, module: Module, name: str) -> Module | None:
        return self._child(module, name) or self.ambient(module, name) if isinstance(module, str) else None

    def ambient(self, path: str, name: str) -> Module | None:
        if name == "super":
            return self._parent(path)
        return self._root(path) if name == "crate" else self._crates.get(name)

    def default_name(self, path: str) -> str:
        # After `mod sleep; pub use sleep::sleep;` the one name means both.
        return name_of(path).removesuffix(".rs")

    def is_passed_on(self, entry: Import) -> bool:
        # Even a private `use` is visible to the modules below.
        return True

    def _child(self, path: str, name: str) -> str | None:
        folder = self._folder(path)
        return self.layout.first(join(folder, f"{name}.rs"), join(folder, name, "mod.rs"))

    def _is_root(self, path: str) -> bool:
        folder = folder_of(path)
        if name_of(path) in ("lib.rs", "main.rs", "build.rs") or path in self._crates.values():
            return name_of(path) != "build.rs" or join(folder, "Cargo.toml") in self.layout.paths
        package = folder_of(folder_of(folder) if name_of(folder) == "bin" else folder)
        return name_of(folder) in _CRATE_FOLDERS and join(package, "Cargo.toml") in self.layout.paths

    def _folder(self, path: str) -> str:
        """Return the folder that holds a module's submodules."""
        return folder_of(path) if name_of(path) == "mod.rs" or self._is_root(path) else path[:-3]

    def _parent(self, path: str) -> str | None:
        if self._is_root(path):
            return None
        for folder in upwards(folder_of(self._folder(path))):
            inside = (join(folder, name) for name in ("mod.rs", "lib.rs", "main.rs"))
            if (found := self.layout.first(*inside, f"{folder}.rs")) and found != path:
                return found
        return None

    def _root(self, path: str) -> str:
        while parent := self._parent(path):
            path = parent
        return path

    @cached_property
    def _crates(self) -> dict[str, str]:
        crates = {}
        for path in self.layout.named("Cargo.toml"):
            manifest = self.layout.toml(path)
            library = table(manifest.get("lib"))
            names = strings([library.get("name"), table(manifest.get("package")).get("name")])
            roots = [join(folder_of(path), root) for root in strings([library.get("path"), "src/lib.rs"])]
            if names and (root := self.layout.first(*roots)):
                crates[names[0].replace("-", "_")] = root
        return crates
