"""Failures of the machine, put into words that name the next step."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from memory_mcp.database.derived import DiscardedError
from memory_mcp.errors import RefusalError

T = TypeVar("T")

_ATTEMPTS = 6
_ADVICE = "Check that the disk has room and that MEMORY_MCP_HOME is writable, then try again."


def persevering(action: Callable[[], T]) -> T:
    """Run an action again if derived data was damaged, or another process rebuilt it meanwhile.

    That is safe for a write too: saving, changing or promoting a note twice is the same as doing it once.
    """
    for _ in range(_ATTEMPTS - 1):
        with suppress(DiscardedError):
            return action()
    return action()


@contextmanager
def explained() -> Iterator[None]:
    """Turn what the disk or the database refuses into a refusal."""
    try:
        yield
    except BrokenPipeError:
        raise
    except DiscardedError as error:
        raise RefusalError(f"{error} Try again: it is made anew by itself.") from error
    except (sqlite3.OperationalError, OSError) as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_ERROR:
            # A fault in a statement is ours, not the machine's.
            raise
        raise RefusalError(f"The call failed: {error}. {_ADVICE}") from error
    except UnicodeEncodeError as error:
        raise RefusalError("An argument is not valid Unicode. Pass it as UTF-8 text.") from error
