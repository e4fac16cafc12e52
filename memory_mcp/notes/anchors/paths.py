"""What a `path` filter on notes means."""

import posixpath
from collections.abc import Iterable
from pathlib import Path

from memory_mcp.codebase.graph.entities import Entities
from memory_mcp.codebase.graph.model import split_id
from memory_mcp.codebase.snapshot import Snapshot


def meant_by(text: str, snapshot: Snapshot | None, anchored: Iterable[str]) -> tuple[list[str], str]:
    """Return the files, present or once anchored, that a path stands for, and the symbol if it names one."""
    path, name = split_id(text)
    if snapshot and "\0" not in path and Path(path).is_absolute():
        absolute = Path(path).resolve()
        path = (
            absolute.relative_to(snapshot.root).as_posix() if absolute.is_relative_to(snapshot.root) else path
        )
    path = posixpath.normpath(path.replace("\\", "/"))
    files = [*anchored, *(snapshot.files if snapshot else ())]
    folder, tail = "" if path == "." else f"{path}/", f"/{path}"
    found = [file for file in files if file == path or file.startswith(folder)]
    found = found or [file for file in files if file.endswith(tail)]
    if snapshot and (name or not found) and (entities := Entities(snapshot)).candidates(text):
        # A symbol may be named in short, as for any other tool.
        path, name = split_id(entities.find(text).id)
        found = [path]
    return found, name


def is_within(entity: str, name: str) -> bool:
    """Whether an entity is the symbol of this qualified name, or lies inside it."""
    return f"{split_id(entity)[1]}.".startswith(f"{name}.")
