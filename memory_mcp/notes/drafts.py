"""What a writer gives for a note, checked and tidied before anything is stored."""

import re
from dataclasses import dataclass, field
from typing import Any

from memory_mcp.errors import RefusalError
from memory_mcp.notes import store
from memory_mcp.notes.model import (
    ABOUT,
    MAX_ENTITY,
    MAX_ITEMS,
    MAX_LABEL,
    MAX_METADATA_BYTES,
    MAX_METADATA_DEPTH,
    MAX_TAG_BYTES,
    MAX_TEXT,
    SUPERSEDES,
    Link,
)
from memory_mcp.notes.redaction import redact_json
from memory_mcp.notes.suspicion import is_suspect

_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_ARGUMENT_FOR_TYPE = {SUPERSEDES: "supersedes", ABOUT: "anchors"}


@dataclass
class Draft:
    # The fields of `Note` that were given. An empty kind or key is None here, which removes it.
    content: dict[str, Any]
    links: list[Link] = field(default_factory=list)
    supersedes: list[str] = field(default_factory=list)
    # The files and symbols that the writer listed, if any were.
    anchors: list[str] | None = None
    # The kinds of credential that were taken out.
    redacted: list[str] = field(default_factory=list)

    @property
    def is_suspect(self) -> bool:
        return is_suspect([*self.content.values(), self.anchors, *(link.type for link in self.links)])


def draft(
    links: list[Link] | None = None,
    supersedes: list[str] | None = None,
    anchors: list[str] | None = None,
    **given: Any,
) -> Draft:
    """Return a draft of the fields that are not None, without credentials, or refuse one of them."""
    redacted: list[str] = []
    content: dict[str, Any] = {}
    for name, value in given.items():
        if value is not None:
            check = _CHECKS.get(name, label)
            # Before, so that nothing huge is searched. After, since the mark may outgrow the secret.
            clean = redact_json(check(name, value), redacted)
            content[name] = check(name, clean) if clean else clean
    if "kind" in content:
        content["kind"] = content["kind"] and content["kind"].lower()
    checked = [_link(link, redacted) for link in _few("links", links)]
    named = None if anchors is None else [_entity(entity) for entity in _few("anchors", anchors)]
    # Where there is no code to look them up in, anchors are stored as they were given.
    return Draft(content, checked, labels("supersedes", supersedes), redact_json(named, redacted), redacted)


def label(name: str, value: str) -> str | None:
    value = value.strip()
    if len(value) > MAX_LABEL or _CONTROL.search(value):
        raise RefusalError(f"`{name}` must be one line of at most {MAX_LABEL} characters. Shorten it.")
    return value or None


def labels(name: str, values: list[str] | None) -> list[str]:
    """Return labels without repeats, whatever their case."""
    distinct: dict[str, str] = {}
    for value in _few(name, values):
        if not (tidy := label(name, value)):
            raise RefusalError(f"`{name}` holds an empty string. Leave it out.")
        distinct.setdefault(tidy.casefold(), tidy)
    return list(distinct.values())


def _text(name: str, text: str) -> str:
    if len(text) > MAX_TEXT:
        raise RefusalError(
            f"`{name}` has {len(text):,} characters. Split it into notes of {MAX_TEXT:,} or fewer."
        )
    if "\0" in text:
        raise RefusalError(f"`{name}` holds a NUL character, so it is not text. Remove it.")
    if not (text := text.replace("\r\n", "\n").replace("\r", "\n").strip()):
        raise RefusalError(f"`{name}` is empty. Pass what to remember.")
    return text


def _entity(entity: str) -> str:
    if not 0 < len(entity := entity.strip()) <= MAX_ENTITY or _CONTROL.search(entity):
        raise RefusalError("Each of `anchors` must be a file or a symbol, such as src/sync.ts::Syncer.retry.")
    return entity


def _tags(name: str, tags: list[str]) -> list[str]:
    if len(store.to_json(tags := labels(name, tags)).encode()) > MAX_TAG_BYTES:
        raise RefusalError(f"`{name}` is over {MAX_TAG_BYTES:,} bytes in all. Pass fewer or shorter ones.")
    return tags


def _metadata(name: str, metadata: dict[str, Any]) -> dict[str, Any]:
    if _is_deeper(metadata, MAX_METADATA_DEPTH):
        raise RefusalError(f"`{name}` is nested more than {MAX_METADATA_DEPTH} levels deep. Flatten it.")
    if len(store.to_json(metadata).encode()) > MAX_METADATA_BYTES:
        raise RefusalError(
            f"`{name}` is over {MAX_METADATA_BYTES:,} bytes as JSON. Put long content in `text`."
        )
    return metadata


def _is_deeper(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    items = value.values() if isinstance(value, dict) else value
    return not levels or any(_is_deeper(item, levels - 1) for item in items)


def _link(link: Link, redacted: list[str]) -> Link:
    to, kind = label("links.to", link.to), label("links.type", link.type)
    if not to or not kind:
        raise RefusalError("A link has an empty `to` or `type`. Pass a note's id or key, and a type or none.")
    if argument := _ARGUMENT_FOR_TYPE.get(kind.upper()):
        raise RefusalError(f"{kind} is not a type for `links`. Pass `{argument}` instead.")
    if not 0 <= link.strength <= 1:
        raise RefusalError(f"A link has the strength {link.strength}. Pass a number from 0 to 1.")
    return Link(to, redact_json(kind, redacted), link.strength)


def _few(name: str, items: list[Any] | None) -> list[Any]:
    if items and len(items) > MAX_ITEMS:
        raise RefusalError(f"`{name}` has {len(items):,} items. Pass {MAX_ITEMS} or fewer.")
    return items or []


_CHECKS: dict[str, Any] = {"text": _text, "tags": _tags, "metadata": _metadata}
