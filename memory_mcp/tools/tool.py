"""A tool is an action plus the words that help a model to choose it."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import msgspec

from memory_mcp.actions.replies import Reply
from memory_mcp.errors import RefusalError

_SHARED_ARGUMENTS = {
    "repo": "Absolute path inside the working tree (best), or the repository's name.",
    "branch": "Default: the branch checked out.",
}


@dataclass(frozen=True)
class Tool:
    """Names, types and defaults come from the action, whose first parameter is the home."""

    action: Callable[..., Reply]
    description: str
    # State defaults and limits in these words: Codex drops them from the schema.
    arguments: Mapping[str, str]
    effect: Literal["reads", "adds", "removes"] = "reads"
    # The contract's spelling of a parameter, where it is not the Python one.
    spelling: Mapping[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.action.__name__

    @cached_property
    def _parameters(self) -> dict[str, inspect.Parameter]:
        """The parameters that have a description. Any others are for commands and pages."""
        described = {**_SHARED_ARGUMENTS, **self.arguments}
        parameters = inspect.signature(self.action, eval_str=True).parameters
        return {self.spelling.get(name, name): p for name, p in parameters.items() if name in described}

    def input_schema(self) -> dict[str, Any]:
        described = {**_SHARED_ARGUMENTS, **self.arguments}
        return {
            "type": "object",
            "properties": {
                name: _schema(_without_none(p.annotation)) | {"description": described[p.name]}
                for name, p in self._parameters.items()
            },
            "required": [name for name, p in self._parameters.items() if p.default is p.empty],
            "additionalProperties": False,
        }

    def bind(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """Check a client's arguments and return them as the action takes them. Null means left out."""
        if unknown := sorted(arguments.keys() - self._parameters.keys()):
            known = ", ".join(self._parameters)
            raise RefusalError(f"{self.name} has no argument `{unknown[0][:80]}`. It takes: {known}.")
        bound = {}
        for name, parameter in self._parameters.items():
            if arguments.get(name) is not None:
                bound[parameter.name] = self._convert(name, arguments[name])
            elif parameter.default is parameter.empty:
                raise RefusalError(f"{self.name} needs `{name}`. {self._advice(name)}")
        return bound

    def _convert(self, name: str, value: Any) -> Any:
        try:
            return msgspec.convert(value, _without_none(self._parameters[name].annotation))
        except msgspec.ValidationError as error:
            raise RefusalError(f"`{name}` is wrong: {error}. {self._advice(name)}") from error

    def _advice(self, name: str) -> str:
        schema = self.input_schema()["properties"][name]
        return f"Pass it as {' or '.join(schema.get('enum', [schema['type']]))}: {schema['description']}"


def _without_none(annotation: Any) -> Any:
    if get_origin(annotation) in (Union, UnionType):
        (annotation,) = (member for member in get_args(annotation) if member is not NoneType)
    return annotation


def _schema(annotation: Any) -> dict[str, Any]:
    """Return a schema with one plain type and no references, which every client understands."""
    if get_origin(annotation) is list:
        return {"type": "array", "items": _schema(get_args(annotation)[0])}
    if get_origin(annotation) is Literal:
        return {"type": "string", "enum": list(get_args(annotation))}
    if isinstance(annotation, type) and issubclass(annotation, msgspec.Struct):
        fields = msgspec.structs.fields(annotation)
        return {
            "type": "object",
            "properties": {f.encode_name: _schema(_without_none(f.type)) for f in fields},
            "required": [f.encode_name for f in fields if f.required],
        }
    return msgspec.json.schema(annotation)
