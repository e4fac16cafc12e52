"""Documents dropped in the home's inbox folder, and Claude Code's memory files."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

from memory_mcp.clients import claude_folder
from memory_mcp.codebase.tree.content import MAX_FILE_BYTES, is_secret, source_text
from memory_mcp.errors import RefusalError
from memory_mcp.notes.harvest.project import Project
from memory_mcp.notes.harvest.source import Passage
from memory_mcp.notes.harvest.transcripts import claude_slug
from memory_mcp.scopes.names import folded

MEMORY = "claude-memory"
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
# MEMORY.md is mostly a list of links to the other files.
_INDEX_LINE = re.compile(r"^[ \t]*[-*] \[.*\]\(.*\.md\).*\n?", re.MULTILINE)


class Document:
    def __init__(self, path: Path, name: str, kind: str) -> None:
        if is_secret(path.as_posix()):
            raise RefusalError("its name says that it holds credentials")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise RefusalError(f"it is over {MAX_FILE_BYTES >> 20} MB. Split it")
        self.text = source_text(path.read_bytes())
        if "\0" in self.text or self.text.startswith("%PDF"):
            raise RefusalError("it is not text. Save it as text or Markdown")
        if kind == MEMORY:
            self.text = _INDEX_LINE.sub("", _FRONT_MATTER.sub("", self.text))
            if all(line.startswith("#") for line in self.text.split("\n") if line.strip()):
                self.text = ""
        self.text = self.text.strip()
        # An edited document is read again, and a renamed one is not.
        self.key = hashlib.sha256(self.text.encode(errors="replace")).hexdigest()[:32]
        self.size = len(self.text)
        self.label = {"source": kind, "file": _printable(name)}

    def records(self, start: int) -> Iterator[tuple[Passage | None, int]]:
        yield Passage(self.text), self.size


def inbox_folder(home: Path) -> Path:
    return home / "inbox"


def documents(project: Project) -> tuple[list[Document], list[str]]:
    """Return what can be read, and a warning for each file that cannot."""
    found, warnings = [], []
    for path, name, kind in _files(project):
        try:
            if path.is_file() and not any(part.startswith(".") for part in Path(name).parts):
                found.append(Document(path, name, kind))
        except (RefusalError, OSError) as error:
            warnings.append(f"{_printable(name)} was left out: {getattr(error, 'strerror', error)}.")
    return found, warnings


def _files(project: Project) -> Iterator[tuple[Path, str, str]]:
    for root in () if project.is_shared else sorted(project.roots):
        for path in sorted((claude_folder() / "projects" / claude_slug(root) / "memory").glob("*.md")):
            yield path, path.name, MEMORY
    inbox = inbox_folder(project.home)
    for entry in sorted(inbox.glob("*")):
        is_own = folded(entry.name) in (folded(project.repository.name), project.repository.id)
        for path in sorted(entry.rglob("*")) if is_own and entry.is_dir() else [entry]:
            yield path, path.relative_to(inbox).as_posix(), "document"


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()[-200:]
