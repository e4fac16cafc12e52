"""What import rules may look at: the paths of a checkout, its manifests and its files' packages."""

import json
import posixpath
import re
import tomllib
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from memory_mcp.codebase.snapshot import Snapshot
from memory_mcp.codebase.syntax.facts import Header
from memory_mcp.codebase.syntax.languages import language_of

_STRING = r'("(?:\\.|[^"\\])*")'
_COMMENT = re.compile(_STRING + r"|//.*|/\*[\s\S]*?\*/")
_LAST_COMMA = re.compile(_STRING + r"|,(?=\s*[}\]])")


class Layout:
    """It outlives a snapshot for as long as edits leave the paths, manifests and packages as they were."""

    def __init__(self, snapshot: Snapshot, earlier: "Layout | None") -> None:
        self.snapshot = snapshot
        self.paths = snapshot.files.keys()
        # The text of each file that a rule has read. Links may outlive a layout, so this is handed down.
        self.manifests: dict[str, str] = {}
        # Those of them that do not parse, and why.
        self.broken: dict[str, str] = {}
        for path, text in earlier.manifests.copy().items() if earlier else ():
            if earlier and earlier.snapshot.files.get(path) == snapshot.files.get(path):
                self.manifests[path] = text
                self.broken |= {path: earlier.broken[path]} if path in earlier.broken else {}

    def header(self, path: str) -> Header:
        return self.snapshot.header(path)

    def text(self, path: str) -> str:
        if path not in self.paths:
            return ""
        if path not in self.manifests:
            self.manifests[path] = self.snapshot.text(path)
        return self.manifests[path]

    def json(self, path: str) -> dict[str, Any]:
        """Return a manifest, which may have comments and trailing commas. A broken one is empty."""
        # A comment leaves its line breaks, so that an error names the right line.
        text = _COMMENT.sub(lambda match: match[1] or "\n" * match[0].count("\n"), self.text(path))
        return self._parsed(path, json.loads, _LAST_COMMA.sub(r"\1", text))

    def toml(self, path: str) -> dict[str, Any]:
        return self._parsed(path, tomllib.loads, self.text(path))

    def _parsed(self, path: str, parse: Callable[[str], object], text: str) -> dict[str, Any]:
        try:
            return table(parse(text)) if text.strip() else {}
        except (ValueError, RecursionError) as error:
            self.broken[path] = re.sub(r" \(char \d+\)", "", str(error))
            return {}

    def named(self, name: str) -> list[str]:
        """Return the files with this name, in any folder."""
        return self._by_name.get(name, [])

    def ending_in(self, tail: str) -> list[str]:
        return [path for path in self.named(name_of(tail)) if path == tail or path.endswith(f"/{tail}")]

    def first(self, *candidates: str) -> str | None:
        return next((path for path in candidates if path in self.paths), None)

    def written_in(self, languages: tuple[str, ...]) -> list[str]:
        return [path for path in self.paths if language_of(path) in languages]

    @cached_property
    def folders(self) -> dict[str, list[str]]:
        """Every folder, with the files directly in it."""
        folders: dict[str, list[str]] = {}
        for path in self.paths:
            folders.setdefault(path.rpartition("/")[0], []).append(path)
        for folder in list(folders):
            while folder and (folder := folder_of(folder)) not in folders:
                folders[folder] = []
        return folders

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for path in self.paths:
            names.setdefault(name_of(path), []).append(path)
        return names


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def join(folder: str, *parts: str) -> str:
    """Join paths as the index spells them. The root is the empty string."""
    path = posixpath.normpath(posixpath.join(folder, *parts))
    return "" if path == "." else path


def upwards(folder: str) -> Iterator[str]:
    """Yield a folder and each one around it, the root last."""
    while folder:
        yield folder
        folder = folder_of(folder)
    yield ""


def nearest(path: str, candidates: list[str]) -> list[str]:
    """Return the candidates that share the most folders with a path."""
    for folder in upwards(folder_of(path)):
        if within := [other for other in candidates if not folder or other.startswith(f"{folder}/")]:
            return within
    return []


def table(value: object) -> dict[str, Any]:
    """Return a manifest's value if it is a table. People write all sorts of things there."""
    return value if isinstance(value, dict) else {}


def strings(value: object) -> list[str]:
    """Return every string in a manifest's value, in order."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for item in value for text in strings(item)]
    return [value] if isinstance(value, str) else []
