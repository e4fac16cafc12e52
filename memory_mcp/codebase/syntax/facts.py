"""What parsing learns from one file. Facts depend on its content and language, never on its path.

Expressions and types are kept as short text, and taken apart only when a question needs them.
Fields called `at` and `until` are byte offsets.
"""

from typing import Final

from msgspec import Struct


class Symbol(Struct, frozen=True, array_like=True, gc=False):
    # Qualified within the file, the levels joined by `.`.
    name: str
    kind: str
    # Lines count from 1 and are inclusive. Decorators and annotations belong to the symbol.
    start: int
    end: int
    # The first line of the comment directly above, or `start`.
    lead: int
    # The position in `Facts.symbols` of the symbol around this one, or -1.
    parent: int
    # The line that holds the name.
    line: int = 0
    # The position in `Facts.blocks` of the symbol's own block.
    block: int = -1
    # What a function returns, or what a type is another name for.
    type: str = ""

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]


class Block(Struct, frozen=True, array_like=True, gc=False):
    """A stretch of source that names can be local to."""

    at: int
    until: int
    # The position in `Facts.blocks` of the block around this one, or -1.
    parent: int
    # The position in `Facts.symbols` of the symbol that the block is or lies in, or -1.
    symbol: int
    # The qualified name of the type or object whose members the block holds, if it holds any.
    holder: str = ""


class Import(Struct, frozen=True, array_like=True, gc=False):
    module: str
    # What is taken from the module: a name, EVERYTHING, or "" for the module itself.
    name: str = ""
    # What the file calls it, if that is not its own name.
    alias: str = ""
    # Passed on to the file's importers.
    exported: bool = False


class Header(Struct, frozen=True, array_like=True, gc=False):
    """What links a file to others. It is small, since it is loaded for every file of a checkout."""

    imports: list[Import] = []
    # The packages or namespaces that the file declares.
    packages: list[str] = []
    # Its top-level names, and the names that it takes from elsewhere without importing them one by one.
    # Each is one string of words, which loads many times faster than a list.
    defines: str = ""
    uses: str = ""


class Reference(Struct, frozen=True, array_like=True, gc=False):
    """One use of a name."""

    role: int
    at: int
    line: int
    # The expression before the name, as in `receiver.name`.
    receiver: str = ""


class Variable(Struct, frozen=True, array_like=True, gc=False):
    """One declaration of, or assignment to, a variable, parameter or field."""

    at: int
    # From here on the name means this variable.
    until: int
    type: str = ""
    value: str = ""
    # The expression before the name, as in `self.name = value`.
    receiver: str = ""


class Facts(Struct, frozen=True, array_like=True, gc=False):
    # In source order, each before the symbols inside it.
    symbols: list[Symbol] = []
    header: Header = Header()
    # In source order too.
    blocks: list[Block] = []
    references: dict[str, list[Reference]] = {}
    variables: dict[str, list[Variable]] = {}

    def mentions(self) -> set[str]:
        """Return the names under which `Snapshot.mentioning` finds this file.

        A name with a dot after it says that the file gives members to a type of that name.
        """
        owners = {block.holder for block in self.blocks} | {s.name.rpartition(".")[0] for s in self.symbols}
        extended = {f"{owner.rpartition('.')[2]}." for owner in owners if owner and self.blocks}
        imported = {entry.name for entry in self.header.imports}
        used = self.header.uses.replace(".", " ").split()
        return {*self.references, *imported, *used, *extended} - {"", EVERYTHING}


EVERYTHING: Final = "*"
# What a file gives to those that import it whole, and what a function gives back, are kept as variables.
DEFAULT: Final = "default"
RETURN: Final = "return"

# The roles of a reference: called, passed on as a value, inherited from, or named as a type.
CALL: Final = 0
VALUE: Final = 1
BASE: Final = 2
MENTION: Final = 3

# Kinds whose chunk is the whole symbol. Any other is a header chunk plus its members.
CALLABLE_KINDS = frozenset({"function", "method", "property", "macro"})
