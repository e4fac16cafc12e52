"""Changing JSON while keeping the way it was written."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from memory_mcp.cli.setup.edits import Change

Json = dict[str, Any]

_LEAD = re.compile(r'(\s*)(?:("(?:[^"\\]|\\.)*")\s*:\s*)?')


class _Member(NamedTuple):
    # The white space before it, and in an object its key and colon.
    lead: str
    key: str | None
    source: str
    value: Any
    # The white space between it and a comma.
    trail: str


def parse(text: str) -> Json:
    document = json.loads(text) if text.strip() else {}
    if not isinstance(document, dict):
        raise ValueError("it does not hold a JSON object")
    return document


def changing(mutate: Callable[[Json], None]) -> Change:
    def change(text: str) -> str:
        old, new = parse(text), parse(text)
        mutate(new)
        if new == old:
            return text
        if not new:
            return ""
        source = text.strip()
        step = found[1] if (found := re.search(r'\n([ \t]+)"', source)) else "  "
        spliced = _splice(source, old, new, "", step)
        return text.replace(source, spliced, 1) if source else f"{spliced}\n"

    return change


def member(parent: Json, key: str, kind: type) -> Any:
    """Return an object's member, or an empty one that `put` can add."""
    value = parent.get(key, kind())
    if not isinstance(value, kind):
        raise ValueError(f"its `{key}` is not {'a list' if kind is list else 'an object'}")
    return value.copy()  # type: ignore[attr-defined]


def put(parent: Json, key: str, value: Any) -> None:
    """Set a member, or drop it if it has just become empty."""
    if value:
        parent[key] = value
    elif parent.get(key):
        del parent[key]


def _splice(source: str, old: Any, new: Any, indent: str, step: str) -> str:
    if source and old == new:
        return source
    if not (old and new and type(old) is type(new) and isinstance(old, dict | list)):
        return json.dumps(new, indent=step, ensure_ascii=False).replace("\n", f"\n{indent}")
    members = list(_members(source))
    inner = indent + step
    if isinstance(old, dict):
        parts = [
            m.lead + _splice(m.source, m.value, new[m.key], inner, step) + m.trail
            for m in members
            if m.key in new
        ]
        added = [(f"{json.dumps(key)}: ", value) for key, value in new.items() if key not in old]
        parts += [f"\n{inner}{key}{_splice('', None, value, inner, step)}" for key, value in added]
    else:
        written = {json.dumps(m.value): m.lead + m.source + m.trail for m in members}
        parts = [written.get(json.dumps(v)) or f"\n{inner}{_splice('', None, v, inner, step)}" for v in new]
    return source[0] + ",".join(parts) + source[len(source[:-1].rstrip()) :]


def _members(source: str) -> Iterator[_Member]:
    body, start = source[:-1].rstrip(), 1
    while start < len(body):
        lead = _LEAD.match(body, start)
        assert lead
        value, end = json.JSONDecoder().raw_decode(body, lead.end())
        comma = f"{body},".index(",", end)
        yield _Member(
            lead[0], lead[2] and json.loads(lead[2]), body[lead.end() : end], value, body[end:comma]
        )
        start = comma + 1
