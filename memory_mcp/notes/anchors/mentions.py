"""The files and symbols that a text names."""

import re
from collections.abc import Iterable

from memory_mcp.codebase.graph.entities import Entities
from memory_mcp.codebase.graph.model import split_id, symbol_id
from memory_mcp.codebase.snapshot import Snapshot
from memory_mcp.notes.anchors.sources import definitions

MOST_MENTIONS = 50
MOST_ANCHORS = 20
# A name that more files than this define is looked for only where the text says.
_MOST_DEFINERS = 12

_URL = re.compile(r"://\S+")
_NAME = re.compile(r"`([^`\n]{1,200})`|([\w$@./\\:#+-]{2,300})(\(?)")
_LINE_NUMBER = re.compile(r"(?::\d+(?:[-:]\d+)?|#L\d+(?:-L?\d+)?)$")
_RECEIVER = re.compile(r"^(?:self|this|cls)\.")
# No ordinary word has an extension, a qualifier, an underscore or a hump.
_LOOKS_LIKE_CODE = re.compile(
    r"\w\w\.[^\W\d]|\w\.[^\W\d]\w|^\.\w|/[\w.-]+/|\w(?:::|#|\\)\w|[^\W_]_|_[^\W_]|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}"
    r"|(?:^|/)[A-Z][a-z]+file$"
)


def mentions_in(text: str) -> list[str]:
    """Return what is written as code. It takes no index, so a note in plain words never waits for one."""
    found: dict[str, None] = {}
    for quoted, word, call in _NAME.findall(_URL.sub(" ", text)):
        if quoted:
            # A whole quotation may be a path with spaces. Its words count only if they look like code.
            names = [_tidy(quoted.partition("(")[0]), *mentions_in(quoted)]
        else:
            names = [word] if (word := _tidy(word)) and (call or _LOOKS_LIKE_CODE.search(word)) else []
        found |= dict.fromkeys(name for name in names if name and (" " not in name or "/" in name))
        if len(found) >= MOST_MENTIONS:
            break
    return list(found)


def entities_of(
    snapshot: Snapshot, mentions: Iterable[str], named: Iterable[str] = ()
) -> tuple[list[str], list[str]]:
    """Return what the mentions mean, and those that are ambiguous. A file named beside one may decide."""
    entities = Entities(snapshot)
    meanings = {mention: _meanings(snapshot, entities, mention) for mention in mentions}
    certain = [*named, *(found[0] for found in meanings.values() if found and len(found) == 1)]
    files = dict.fromkeys(split_id(entity)[0] for entity in certain)
    chosen, ambiguous = [], []
    for mention, found in meanings.items():
        if found is None or len(found) > 1:
            found = _within(snapshot, files, mention)
            ambiguous += [mention] * (len(found) != 1)
        chosen += found if len(found) == 1 else []
    return list(dict.fromkeys(chosen))[:MOST_ANCHORS], ambiguous


def _tidy(name: str) -> str:
    name = _LINE_NUMBER.sub("", name.strip().rstrip(".:-"))
    return _RECEIVER.sub("", name.lstrip("@#:-")).replace("#", ".")


def _meanings(snapshot: Snapshot, entities: Entities, mention: str) -> list[str] | None:
    """Return None for a name that is too common to look up."""
    if mention in snapshot.files:
        return [mention]
    *outer, name = mention.replace("::", ".").split(".")
    if len(definers := snapshot.defining(name)) > _MOST_DEFINERS and "/" not in mention:
        if not outer:
            return None
        if owners := set(snapshot.defining(outer[-1])):
            return _within(snapshot, filter(owners.__contains__, definers), mention)
    # A heading that happens to be a product's name is not what a note means by it.
    return [
        entity
        for entity in entities.candidates(mention)
        if "::" not in entity or "::" in mention or snapshot.language(split_id(entity)[0]) != "markdown"
    ]


def _within(snapshot: Snapshot, files: Iterable[str], mention: str) -> list[str]:
    tail = f".{mention.replace('::', '.')}"
    return [
        symbol_id(path, name)
        for path in files
        for name in definitions(snapshot, path)
        if f".{name}".endswith(tail)
    ]
