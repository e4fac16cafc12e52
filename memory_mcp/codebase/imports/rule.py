"""What differs from one language to the next in finding a name, beyond its query file."""

from functools import cached_property
from typing import ClassVar, NamedTuple

from memory_mcp.codebase.imports.layout import Layout, nearest
from memory_mcp.codebase.syntax.facts import DEFAULT, Import


class Package(NamedTuple):
    """Files that share their top-level names."""

    name: str


# A file's path, or a package.
Module = str | Package
# A module, and the names still to be followed from it.
Place = tuple[Module, tuple[str, ...]]


class Rule:
    """The defaults suit a language in which each file is a module."""

    # Languages whose files can use each other.
    languages: ClassVar[tuple[str, ...]] = ()
    # Files with these stems change where imports lead that do not spell them.
    landmarks: ClassVar[tuple[str, ...]] = ()
    # Whether every import is of a whole package.
    whole_packages: ClassVar[bool] = False
    # What a method calls its own object, and its base class.
    self_names: ClassVar[tuple[str, ...]] = ("this",)
    super_names: ClassVar[tuple[str, ...]] = ("super",)
    # Those of `self_names` that mean the class and not an instance.
    class_names: ClassVar[tuple[str, ...]] = ()
    # The names of constructors. One named like its class always counts.
    constructors: ClassVar[tuple[str, ...]] = ()
    # Whether a bare name can be a member of the class around it.
    implicit_self: ClassVar[bool] = False
    # Whether a type can get members in other files.
    open_types: ClassVar[bool] = False
    # Whether naming a function calls it, without parentheses.
    bare_calls: ClassVar[bool] = False
    # Whether a variable can have the name of a method without hiding it.
    separate_variables: ClassVar[bool] = False
    # Whether `a.f()` can call a function that is declared outside the type of `a`.
    extensions: ClassVar[bool] = False
    # Whether a type implements every interface whose methods it has.
    structural: ClassVar[bool] = False
    # Whether a name can come from another file with no import and no package, as between scripts.
    shared_globals: ClassVar[bool] = False

    def __init__(self, layout: Layout) -> None:
        self.layout = layout

    def locate(self, path: str, module: str) -> Place | None:
        """Return where a module, as a file spells it, lies in the checkout."""
        return None

    def outlook(self, path: str, module: str) -> str:
        """Return a key shared by all the files for which `locate` finds this module in the same place."""
        return path.rpartition("/")[0]

    def submodule(self, module: Module, name: str) -> Module | None:
        return None

    def ambient(self, path: str, name: str) -> Module | None:
        """Return the module that a file can call by a name without importing it."""
        return None

    def default_name(self, path: str) -> str:
        """Return the name of the definition that a file stands for when it is used as a value."""
        return DEFAULT

    def binding(self, path: str, entry: Import) -> tuple[str, Import]:
        """Return the name that an import gives the file, and the import that this name stands for."""
        return entry.alias or entry.name, entry

    def is_local(self, entry: Import) -> bool:
        """Say whether the file itself can use what it imports."""
        return True

    def is_passed_on(self, entry: Import) -> bool:
        """Say whether the file's importers can use it."""
        return entry.exported

    def packages_of(self, path: str) -> list[Package]:
        """Return the packages that a file adds its names to."""
        return []

    def surroundings(self, path: str) -> list[Package]:
        """Return the packages whose names a file can use without an import, nearest first."""
        return self.packages_of(path)

    def files_in(self, package: Package) -> list[str]:
        return self.members.get(package, [])

    def housemates(self, path: str) -> list[str]:
        """Return the files that can use a file's names without an import, where `whole_packages` holds."""
        return []

    def choose(self, path: str, definers: list[str]) -> list[str]:
        """Return those that a file means, of several files that define one name."""
        return nearest(path, definers) if len(definers) > 1 else definers

    def may_extend(self, path: str, home: str) -> bool:
        """Say whether a file can add members to a type of the file `home`, which is empty for a library."""
        return True

    def is_reopened(self, path: str, other: str) -> bool:
        """Say whether two files that declare a type of one name declare the same type."""
        return False

    def namesake(self, path: str, name: str) -> Package | None:
        """Return the package that has the same name as a file's top-level definition."""
        return None

    def stand_in(self, package: Package) -> list[str]:
        """Return the files that an import leads to when none of the package's names is used."""
        return []

    @cached_property
    def members(self) -> dict[Package, list[str]]:
        members: dict[Package, list[str]] = {}
        for path in self.layout.written_in(self.languages):
            for package in self.packages_of(path):
                members.setdefault(package, []).append(path)
        return members
