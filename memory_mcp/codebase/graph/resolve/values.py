"""What an expression can be known to be. None stands for a value of which nothing is known."""

from msgspec import Struct
from msgspec.structs import replace

from memory_mcp.codebase.graph.model import symbol_id
from memory_mcp.codebase.imports.rule import Module
from memory_mcp.codebase.syntax.facts import CALLABLE_KINDS


class Written(Struct, frozen=True, gc=False):
    """A type as it is written at some place. It is looked up only if it is needed."""

    text: str
    path: str
    at: int


class Own(Struct, frozen=True, gc=False):
    """A symbol of the checkout, an instance of one, or an object that has members but is no symbol."""

    path: str
    name: str
    # A symbol's kind, or OBJECT.
    kind: str
    instance: bool = False
    arguments: tuple[Written, ...] = ()
    # Other files that define it as well, as for other platforms.
    twins: tuple[str, ...] = ()
    # Whether it is what a method calls its own object, which may be of any heir.
    is_self: bool = False

    @property
    def id(self) -> str:
        return symbol_id(self.path, self.name)

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def is_callable(self) -> bool:
        return self.kind in CALLABLE_KINDS

    @property
    def is_symbol(self) -> bool:
        return not self.instance and self.kind != OBJECT


class Foreign(Struct, frozen=True, gc=False):
    """Something that is certainly not defined in the checkout."""

    name: str = ""
    instance: bool = False
    arguments: tuple[Written, ...] = ()


class Above(Struct, frozen=True, gc=False):
    """What `super` means inside a type."""

    type: Own


class Returning(Struct, frozen=True, gc=False):
    """A library's method whose result is known."""

    value: "Value"


Value = Own | Foreign | Above | Returning | Module | None

OBJECT = "object"
# A name that no scope, import or package has.
UNBOUND = Foreign("?")


def instance_of(value: Value) -> Value:
    return replace(value, instance=True) if isinstance(value, Own | Foreign) else None
