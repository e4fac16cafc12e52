"""Warnings about services, on their way from inside a call to its reply. Each call has its own context."""

from contextvars import ContextVar

_notices: ContextVar[tuple[str, ...]] = ContextVar("notices", default=())


def notices() -> tuple[str, ...]:
    return _notices.get()


def give_notice(sentence: str) -> None:
    if sentence not in notices():
        _notices.set((*notices(), sentence))
