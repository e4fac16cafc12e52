"""Warnings about services, on their way from inside a call to its reply."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_notices: ContextVar[dict[str, str]] = ContextVar("notices")


@contextmanager
def collecting_notices() -> Iterator[None]:
    token = _notices.set({})
    try:
        yield
    finally:
        _notices.reset(token)


def notices() -> list[str]:
    return list(_notices.get({}).values())


def give_notice(service: str, sentence: str) -> None:
    """A reply says one thing of each service."""
    _notices.get({}).setdefault(service, sentence)
