"""Which files and chunks a search may return. Filters apply before ranking, so none hides a weak hit."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from fnmatch import translate
from pathlib import Path
from posixpath import normpath

import numpy as np

from memory_mcp.codebase.catalog import Catalog, Mask
from memory_mcp.codebase.index.parse import PLAIN_KIND, kind_id
from memory_mcp.codebase.snapshot import Snapshot
from memory_mcp.codebase.syntax.languages import language_of
from memory_mcp.errors import RefusalError

KINDS = [
    *("function", "method", "property", "macro", "class", "struct", "enum", "interface", "trait", "type"),
    *("module", "section", PLAIN_KIND),
]
_LANGUAGE_FAMILIES = {"typescript": ["typescript", "tsx"], "c++": ["cpp"], "c#": ["csharp"], "golang": ["go"]}


@dataclass(frozen=True)
class Filters:
    path: str | None = None
    language: str | None = None
    kind: str | None = None

    def files(self, snapshot: Snapshot) -> Mask:
        allowed = np.ones(len(snapshot.files), dtype=np.bool_)
        if self.path:
            allowed &= _under(snapshot, self.path)
        if self.language:
            name = self.language.strip().lower().removeprefix(".")
            by_extension = language_of(f"file.{name}")
            name = name if by_extension == "text" else by_extension
            allowed &= np.isin(
                snapshot.derived(Catalog).paths.languages, _LANGUAGE_FAMILIES.get(name, [name])
            )
        if self.kind:
            allowed &= (
                snapshot.derived(Catalog).best_of_each_file(np.flatnonzero(self.chunks(snapshot)), 1) > 0
            )
        return allowed

    def unmet(self, snapshot: Snapshot) -> list[str]:
        """Return a sentence for each filter that by itself leaves nothing to search."""
        sentences = []
        if self.path and not Filters(path=self.path).files(snapshot).any():
            tops = sorted({path.partition("/")[0] for path in snapshot.paths if "/" in path})[:20]
            sentences.append(
                f"No indexed file is at `path`. The root's folders: {', '.join(tops) or 'none'}."
            )
        if self.language and not Filters(language=self.language).files(snapshot).any():
            languages = np.unique(snapshot.derived(Catalog).paths.languages)
            sentences.append(f"No file is in that `language`. There are: {', '.join(languages)}.")
        if self.kind and not self.chunks(snapshot).any():
            kinds = [kind for kind in KINDS if Filters(kind=kind).chunks(snapshot).any()]
            sentences.append(f"Nothing is of that `kind`. There are: {', '.join(kinds)}.")
        return sentences

    def chunks(self, snapshot: Snapshot) -> Mask:
        allowed = snapshot.derived(Catalog).live_chunks
        if self.kind:
            allowed = allowed & (snapshot.corpus.chunks["kind"] == kind_id(self.kind.strip().lower()))
        return allowed


def _under(snapshot: Snapshot, wanted: str) -> Mask:
    """Match a file, a folder or, failing those, a glob."""
    if Path(wanted).is_absolute():
        if not (absolute := Path(wanted).resolve()).is_relative_to(snapshot.root):
            raise RefusalError(f"`path` is outside {snapshot.root}. Pass a path relative to that folder.")
        wanted = absolute.relative_to(snapshot.root).as_posix()
    wanted, paths = normpath(wanted.replace("\\", "/")), snapshot.paths
    allowed = np.full(len(paths), wanted == ".")
    # The paths are sorted, and "0" is the character after "/".
    allowed[bisect_left(paths, f"{wanted}/") : bisect_left(paths, f"{wanted}0")] = True
    if wanted in snapshot.files:
        allowed[bisect_left(paths, wanted)] = True
    if allowed.any() or not set(wanted) & set("*?["):
        return allowed
    matches = re.compile(translate(wanted.replace("**/", "*"))).match
    return np.array([matches(path) is not None for path in paths], dtype=np.bool_)
