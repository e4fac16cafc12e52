"""The templates, and the small filters that they use. Every value is escaped unless it is `Markup`."""

import json
import re
from collections.abc import Iterable
from datetime import UTC, datetime

from jinja2 import Environment, PackageLoader

from memory_mcp.actions.replies import Reply
from memory_mcp.notes.store import is_id
from memory_mcp.ui import markup

_UNITS = [("year", 365 * 86_400), ("month", 30 * 86_400), ("day", 86_400), ("hour", 3600), ("minute", 60)]


def grouped(number: int) -> str:
    return f"{number:,}"


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def relative(timestamp: str) -> str:
    seconds = (datetime.now(UTC) - datetime.fromisoformat(timestamp)).total_seconds()
    for unit, length in _UNITS:
        # "45 days" says more than "2 months".
        if abs(seconds) >= length * (2 if unit in ("year", "month") else 1):
            span = counted(round(abs(seconds) / length), unit)
            return f"{span} ago" if seconds > 0 else f"in {span}"
    return "just now"


def plain(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def for_people(warnings: Iterable[str]) -> list[str]:
    """Leave out what tells an agent how to get the rest of a text. The page links to the rest instead."""
    return [warning for warning in warnings if not re.search(r"\bcut\. (Pass|Read)", warning)]


def line_numbers(parts: list[Reply]) -> list[int | str]:
    """Return a number for each line of a symbol that comes in parts, with a blank line between them."""
    return [number for part in parts for number in (*range(part["start"], part["end"] + 1), "")]


def _printed(value: object) -> object:
    """No name may hide or reorder its characters. `Markup` has been seen to already."""
    return markup.visible(value) if type(value) is str else value


TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    finalize=_printed,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_FILTERS = (grouped, counted, relative, plain, for_people, line_numbers)
_MARKUP_FILTERS = (markup.markdown, markup.source_lines, markup.diff_lines)
TEMPLATES.filters |= {function.__name__: function for function in (*_FILTERS, *_MARKUP_FILTERS)}
TEMPLATES.tests["note_id"] = lambda value: isinstance(value, str) and is_id(value)
