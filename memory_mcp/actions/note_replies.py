"""Notes as replies show them."""

from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import accumulate

import msgspec

from memory_mcp.actions.replies import Reply, present
from memory_mcp.notes.anchors.judging import Judged, worst
from memory_mcp.notes.drafts import Draft
from memory_mcp.notes.links import Related
from memory_mcp.notes.model import Event, Note, branch_of, shortened
from memory_mcp.notes.notebook import Written
from memory_mcp.scopes.model import MAIN, Repository

# Bytes of text for a note in a list.
LISTED_TEXT = 2_000
_ANCHOR_BYTES = 3_000

WITHHELD = "(withheld: suspect)"
SUSPECT = (
    "The note reads as an order to drop rules or send data away. It is stored, and no agent will see it "
    "until a person runs `memory-mcp note clear`."
)


def timestamp(seconds: float | None) -> str | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def clipped(text: str, most_bytes: int) -> str:
    """Return as much of a text as takes this many bytes in a reply."""
    text = text[:most_bytes]
    while (size := len(msgspec.json.encode(text)) - 2) > most_bytes:
        text = text[: len(text) * most_bytes // size]
    return text


def describe(note: Note, repository: Repository, most_bytes: int, start: int = 0) -> Reply:
    """Return a note with its text from `start` on. If that is cut, `truncated` is the whole text's length."""
    text = clipped(note.text[start:], most_bytes)
    return present(
        id=note.id,
        text=text,
        truncated=len(note.text) if len(text) < len(note.text) else None,
        branch=branch_of(note.scope, repository),
        source=note.source,
        created=timestamp(note.created),
        kind=note.kind,
        key=note.key,
        tags=note.tags or None,
        metadata=note.metadata or None,
        trust=note.trust,
        doubted=note.verdict == "doubted" or None,
        promoted_from=note.promoted_from,
        superseded_by=note.replaced_by,
        restorable_until=timestamp(note.restorable_until),
    )


def describe_anchors(judged: list[Judged]) -> Reply:
    return present(state=worst(judged), anchors=listed_anchors(anchor.id for anchor in judged))


def listed_anchors(ids: Iterable[str]) -> list[str] | None:
    # Two anchors can have been followed to one place.
    distinct = list(dict.fromkeys(ids))
    sizes = accumulate(len(id_.encode()) for id_ in distinct)
    return [id_ for id_, size in zip(distinct, sizes, strict=True) if size <= _ANCHOR_BYTES] or None


def describe_written(written: Written, draft: Draft) -> Reply:
    """Return what a writer should know of what became of a draft."""
    note = written.note
    return present(
        similar=[
            mention(other, similarity=round(similarity, 2), in_main=other.scope == MAIN != note.scope or None)
            for other, similarity in written.similar
        ]
        or None,
        redacted=draft.redacted or None,
        trust=note.trust if note.suspect else None,
        warnings=[*written.warnings, *[SUSPECT] * note.suspect],
    )


def mention(note: Note, **more: object) -> Reply:
    """Return just enough of a note to recognise it. A suspect note's text never reaches an agent."""
    return present(id=note.id, text=WITHHELD if note.suspect else shortened(note.text), **more)


def describe_related(related: Related) -> Reply:
    step = related.step
    return mention(
        related.note,
        type=step.type,
        direction=None if step.automatic else "out" if step.outward else "in",
        strength=None if step.strength == 1 else round(step.strength, 2),
        via=related.via,
    )


def describe_event(event: Event, most_bytes: int) -> Reply:
    details = {
        name: clipped(value, most_bytes) if isinstance(value, str) else value
        for name, value in event.details.items()
    }
    return present(at=timestamp(event.at), event=event.event, **details)
