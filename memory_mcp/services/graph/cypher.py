"""The owner's own query, which may only read the graph."""

import re
from concurrent.futures import Future
from itertools import islice
from typing import Any

from memory_mcp.backends.calling import in_background
from memory_mcp.errors import RefusalError
from memory_mcp.services.graph.bolt import Bolt

# The server ends the query itself. This is for one that does not.
_GRACE_SECONDS = 3
_BOOKKEEPING = ("uid", "holder", "ref", "home", "digest")

_TEXT = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|//[^\r\n]*|/\*.*?\*/"""
# A property, label, parameter or map key may be spelt like a clause.
_NAME = r"\b[^\W\d]\w*(?:\.\w+)+|[:$]\w+|\b\w+(?=:)"
_TOKEN = re.compile(rf"{_TEXT}|{_NAME}|([^\W\d]\w*)", re.DOTALL)
_STARTS = {"MATCH", "OPTIONAL", "UNWIND", "WITH", "RETURN", "EXPLAIN", "PROFILE"}
# LOAD and CALL count as reads, yet can reach files and addresses.
_REFUSED = {"CREATE", "INSERT", "MERGE", "SET", "REMOVE", "DELETE", "FOREACH", "LOAD", "CALL"}


def require_read_only(query: str) -> None:
    if re.search(r"\\u", query, re.IGNORECASE):
        # Neo4j decodes these before it parses, so one could spell a clause.
        raise RefusalError("The query has a \\u escape. Write the character itself.")
    words = [word.upper() for word in _TOKEN.findall(query) if word]
    if refused := next((word for word in words if word in _REFUSED), None):
        raise RefusalError(
            f"The query has {refused}, and may only read. If that is a name, put it in `backticks`."
        )
    if not words or words[0] not in _STARTS:
        raise RefusalError("The query may only read. Start it with MATCH, UNWIND, WITH or RETURN.")


def run(bolt: Bolt, query: str, limit: int, seconds: float) -> tuple[list[str], list[list[Any]]]:
    """Return the names of the columns, and at most `limit` rows."""

    def read() -> tuple[list[str], list[list[Any]]]:
        with bolt.session("READ", fetch_size=limit) as session:
            transaction = session.begin_transaction(timeout=seconds)
            result = transaction.run(query)
            # The session ends with the transaction open, which rolls it back.
            return list(result.keys()), [list(map(_plain, row.values())) for row in islice(result, limit)]

    request: Future[tuple[list[str], list[list[Any]]]] = in_background(read)
    try:
        return request.result(seconds + _GRACE_SECONDS)
    except TimeoutError:
        raise RefusalError(f"The query took over {seconds:g} s. Narrow it, or raise --timeout.") from None


def _plain(value: Any) -> Any:
    from neo4j.graph import Entity, Path

    if isinstance(value, Path):
        return [_plain(node) for node in value.nodes]
    if isinstance(value, Entity):
        return {name: _plain(part) for name, part in value.items() if name not in _BOOKKEEPING}
    if isinstance(value, dict):
        return {name: _plain(part) for name, part in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    return value if value is None or isinstance(value, str | int | float) else str(value)
