"""Remembering answers in a search that can run in circles."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")

_MAX_DEPTH = 40
# For one question. Ordinary code needs a few dozen.
_MAX_STEPS = 2000


class Memo:
    """An answer that was cut short depends on where the search began, so it is not kept."""

    def __init__(self) -> None:
        self._known: dict[Hashable, Any] = {}
        self._open: set[Hashable] = set()
        self._steps = 0
        self._cuts = 0

    def get(self, key: Hashable, fallback: T, compute: Callable[[], T]) -> T:
        if key in self._known:
            known: T = self._known[key]
            return known
        self._steps = self._steps + 1 if self._open else 0
        if key in self._open or len(self._open) >= _MAX_DEPTH or self._steps > _MAX_STEPS:
            self._cuts += 1
            return fallback
        cuts = self._cuts
        self._open.add(key)
        try:
            value = compute()
        finally:
            self._open.remove(key)
        if cuts == self._cuts:
            self._known[key] = value
        return value
