"""What parsing learns from one file. Facts depend on its content and language, never on its path."""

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

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]


class Import(Struct, frozen=True, array_like=True, gc=False):
    module: str


class Header(Struct, frozen=True, array_like=True, gc=False):
    """What links a file to others. It is small, since it is loaded for every file of a checkout."""

    imports: list[Import] = []


class Facts(Struct, frozen=True, array_like=True, gc=False):
    # In source order, each before the symbols inside it.
    symbols: list[Symbol] = []
    header: Header = Header()

    def mentions(self) -> set[str]:
        """Return the names under which `Snapshot.mentioning` finds this file."""
        return set()


# Kinds whose chunk is the whole symbol. Any other is a header chunk plus its members.
CALLABLE_KINDS = frozenset({"function", "method"})
