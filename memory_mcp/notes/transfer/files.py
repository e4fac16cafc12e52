"""Records as files: JSON Lines with all of each, or Markdown with what a person would want to edit."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import msgspec
import yaml

from memory_mcp.errors import RefusalError
from memory_mcp.notes.transfer.records import Record
from memory_mcp.text import decode

MAX_IMPORT_BYTES = 500 << 20
MAX_MARKDOWN_BYTES = 2 << 20

_MARKDOWN_ENDINGS = (".md", ".markdown")
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_LISTS = ("tags", "anchors", "supersedes", "links")


class Located(NamedTuple):
    # The file, and the line if it has many records.
    where: str
    record: Record


@contextmanager
def blaming(where: str) -> Iterator[None]:
    try:
        yield
    except (RefusalError, msgspec.MsgspecError, yaml.YAMLError, ValueError, RecursionError) as error:
        reason = " ".join(str(error).split()).rstrip(".")
        raise RefusalError(f"{where}: {reason}. Nothing was imported.") from error


def read(path: Path) -> list[Located]:
    """Read a file of JSON Lines, a Markdown file, or every Markdown file in and below a folder."""
    if path.is_dir():
        found = (file for file in sorted(path.rglob("*")) if file.suffix.lower() in _MARKDOWN_ENDINGS)
        shown = (file for file in found if not any(part[0] == "." for part in file.relative_to(path).parts))
        files = [file for file in shown if file.is_file()]
        _require_size(str(path), sum(file.stat().st_size for file in files), MAX_IMPORT_BYTES)
        return list(map(_read_markdown, files))
    if path.suffix.lower() in _MARKDOWN_ENDINGS:
        return [_read_markdown(path)]
    return _from_lines(_bytes(path, MAX_IMPORT_BYTES), str(path))


def read_stream(stream: BinaryIO, name: str) -> list[Located]:
    return _from_lines(_drained(stream, name, MAX_IMPORT_BYTES), name)


def _from_lines(data: bytes, name: str) -> list[Located]:
    located = []
    for number, line in enumerate(decode(data).split("\n"), start=1):
        if line.strip():
            with blaming(where := f"{name}, line {number}"):
                located.append(Located(where, msgspec.json.decode(line, type=Record)))
    return located


def to_line(record: Record) -> bytes:
    return msgspec.json.encode(record) + b"\n"


def to_markdown(record: Record) -> str:
    """History, copies of source and automatic links are left out."""
    fields = msgspec.to_builtins(record)
    fields["links"] = [link for link in fields.get("links", ()) if not link.get("automatic")]
    for version in fields.get("versions", ()):
        version.pop("source", None)
    front = {name: value for name, value in fields.items() if value and name not in ("text", "history")}
    header = yaml.safe_dump(front, sort_keys=False, allow_unicode=True, width=1000)
    return f"---\n{header}---\n\n{record.text}\n"


def _read_markdown(path: Path) -> Located:
    text = decode(_bytes(path, MAX_MARKDOWN_BYTES))
    with blaming(str(path)):
        match = _FRONT_MATTER.match(text)
        if not match and re.match(r"\s*---\s*\n\w+:", text):
            raise RefusalError("Its front matter has no closing `---` line")
        fields = _fields(match[1]) if match else {}
        if "text" in fields:
            raise RefusalError("`text` belongs below the front matter")
        body = text[match.end() if match else 0 :].strip()
        return Located(str(path), msgspec.convert(fields | {"text": body}, Record, strict=False))


def _fields(front_matter: str) -> dict[str, Any]:
    # With the line of dashes before it, errors give the file's own line numbers.
    front_matter = f"\n{front_matter}"
    if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(front_matter)):
        raise RefusalError("Its front matter has a YAML alias. Write the value out")
    # YAML would read the branch 1.10 as a number and the tag `no` as false, so only metadata gets its types.
    typed, written = yaml.safe_load(front_matter) or {}, yaml.load(front_matter, yaml.BaseLoader) or {}
    if not isinstance(typed, dict):
        raise RefusalError("Its front matter must be lines of `name: value`")
    fields = {}
    for spelling, value in written.items():
        name = spelling.lower()
        if typed.get(spelling, value) is None:
            continue
        if name == "metadata":
            value = msgspec.to_builtins(typed[spelling], str_keys=True)
        elif isinstance(typed.get(spelling), bool) and name in ("pinned", "suspect"):
            value = typed[spelling]
        elif name in _LISTS and isinstance(value, str):
            value = [item.strip() for item in value.split(",") if item.strip()]
        if name == "links" and isinstance(value, list):
            value = [{"to": link} if isinstance(link, str) else link for link in value]
        fields[name] = value
    return fields


def _bytes(path: Path, most: int) -> bytes:
    with path.open("rb") as file:
        _require_size(str(path), path.stat().st_size, most)
        return _drained(file, str(path), most)


def _drained(stream: BinaryIO, name: str, most: int) -> bytes:
    """A pipe has no size to ask for, and may never end."""
    data = io.BytesIO()
    while piece := stream.read(1 << 20):
        data.write(piece)
        _require_size(name, data.tell(), most)
    return data.getvalue()


def _require_size(name: str, size: int, most: int) -> None:
    if size > most:
        raise RefusalError(f"{name} is over {most >> 20} MB. Split it. Nothing was imported.")
