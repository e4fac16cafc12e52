"""The shape that every reply has: compact, and never over the size limit."""

from collections.abc import Callable, Iterable
from typing import Any

import msgspec

from memory_mcp.errors import RefusalError
from memory_mcp.scopes.model import Scope
from memory_mcp.services.notices import notices

Reply = dict[str, Any]

MAX_REPLY_BYTES = 20_000


def reply(scope: Scope, *, warnings: Iterable[str] = (), **fields: Any) -> Reply:
    """Return the fields that are not None, under the repo and branch that the call used."""
    return present(
        **{"repo": scope.repository.name, "branch": scope.branch, **fields},
        warnings=[*scope.warnings, *warnings, *notices()] or None,
    )


def present(**fields: Any) -> Reply:
    """Leave out nulls. Pass an optional list as `items or None`."""
    return {name: value for name, value in fields.items() if value is not None}


def fit(build: Callable[[int], Reply], count: int, total: int | None = None) -> Reply:
    """Return `build(n)` for the most items, up to `count`, that fit the size limit.

    If fewer than `total` (by default `count`) are shown, the reply says so in `truncated`.
    """
    total = count if total is None else total

    def showing(n: int) -> Reply:
        return build(n) | ({"truncated": total} if n < total else {})

    if fits(whole := showing(count)):
        return whole
    low, high = 0, count - 1
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if fits(showing(middle)) else (low, middle - 1)
    return showing(low)


def fits(content: Reply) -> bool:
    return len(to_json(content)) <= MAX_REPLY_BYTES


def to_json(content: Reply) -> bytes:
    return msgspec.json.encode(content)


def require_text(name: str, value: str, most: int) -> None:
    if not value.strip():
        raise RefusalError(f"`{name}` is empty. Pass some text.")
    if len(value) > most:
        raise RefusalError(f"`{name}` has {len(value):,} characters. Shorten it to {most:,} or fewer.")


def require_range(name: str, value: int, least: int, most: int) -> None:
    if not least <= value <= most:
        raise RefusalError(f"`{name}` is {value}. Pass a number from {least} to {most}.")
