"""Changing other programs' files, and no byte of them that is not ours."""

import codecs
import os
import shutil
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

# From a file's text to its new text. No file is the empty text. ValueError means that it does not parse.
Change = Callable[[str], str]


@dataclass
class Edit:
    path: Path
    change: Change
    # Whether the whole file is written by us, so that it needs neither a diff nor a backup.
    ours: bool = False

    def preview(self) -> tuple[str, str]:
        """Return the text before and after."""
        text, _ = _unwrap(self._read())
        return text, self.change(text)

    def apply(self) -> Path | None:
        """Make the change and return the backup. The file is read anew, since a client may rewrite it."""
        data = self._read()
        text, wrap = _unwrap(data)
        if (changed := self.change(text)) == text:
            return None
        backup = _back_up(self.path, data) if data and not self.ours else None
        self._write(wrap(changed) if changed else b"")
        return backup

    @property
    def name(self) -> str:
        return str(self.path)

    def _read(self) -> bytes:
        return self.path.read_bytes() if self.path.exists() else b""

    def _write(self, data: bytes) -> None:
        # Configuration is often a link into a repository of dotfiles, and the link must stay.
        if not data and not self.path.is_symlink():
            self.path.unlink()
            if self.path.name == "SKILL.md" and not any(self.path.parent.iterdir()):
                self.path.parent.rmdir()
            return
        target = self.path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            new = Path(scratch, target.name)
            new.touch(mode=0o600)
            with new.open("wb") as file:
                file.write(b"{}\n" if not data and self.path.suffix == ".json" else data)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, new)
            new.replace(target)


@dataclass
class Plan:
    edits: list[Edit]
    # The usage rules, which the user is asked about separately.
    rules: Edit | None = None
    # Commands to run before and after the edits.
    before: list[list[str]] = field(default_factory=list)
    after: list[list[str]] = field(default_factory=list)
    # What the user should know or do.
    advice: list[str] = field(default_factory=list)


def _unwrap(data: bytes) -> tuple[str, Callable[[str], bytes]]:
    """Return the text, and the way back. Unlike `text.decode` this loses nothing, whatever the bytes."""
    if b"\0" in data:
        raise ValueError("it is not UTF-8 text")
    mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    newline = "\r\n" if data.count(b"\n") == data.count(b"\r\n") > 0 else "\n"
    text = data.removeprefix(mark).decode(errors="surrogateescape").replace(newline, "\n")
    return text, lambda new: mark + new.replace("\n", newline).encode(errors="surrogateescape")


def _back_up(path: Path, data: bytes) -> Path:
    stem = f"{path}.memory-mcp-{time.strftime('%Y%m%d-%H%M%S')}"
    backup = next(p for n in count() if not (p := Path(f"{stem}{-n or ''}.bak")).exists())
    backup.parent.mkdir(parents=True, exist_ok=True)
    # It may hold other servers' keys.
    backup.touch(mode=0o600)
    backup.write_bytes(data)
    return backup
