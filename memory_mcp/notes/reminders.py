"""The notes worth showing, unasked, beside a prompt.

A search must give its best answer however weak. This must give none unless it is strong, and has no time for
the model, so a note has to share rare words with a sentence of the prompt, and a good part of that sentence.
"""

import math
import re
from collections import defaultdict
from itertools import accumulate
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from memory_mcp.notes.visibility import BY_SCOPE, VISIBLE, View, kept
from memory_mcp.words import STOP_WORDS, split_words, word_terms

# Of a long prompt only the start and the end are read: what lies between is mostly pasted.
EDGE_CHARACTERS = 600
CANDIDATES = 24

# A word that only one note has weighs 1. A score is the weight of the shared words, times the root of their
# share of the sentence's weight. The more notes there are, the likelier it is that one shares words by
# chance, so the least score rises with their number.
LEAST_SCORE, MOST_RISE, HALFWAY_NOTES = 0.55, 0.65, 60
# A weaker note than this share of the best is mere company.
LEAST_SHARE_OF_BEST = 0.7
# A few notes say little about how rare a word is, so they are counted as if this many others lacked it.
IMAGINED_NOTES = 100
# A note with more terms than this shares some with any prompt, so its score is scaled down.
USUAL_TERMS = 80

# Words of any request to a coding agent, which say nothing of its subject however few notes have them.
EVERYDAY_WEIGHT = 0.25
EVERYDAY_WORDS = """
    add after again ahead all already also always another any anything back because before better both bug
    call case change check clean code commit continue create current d didn doesn don done down each else
    error even every everything explain fail file find first fine fix function get give go good great handle
    help here idea if implement improve instead isn issue just keep know last let like line ll look m make
    many may mean more most much must need never new next no not now off ok okay old once one only other out
    over please problem project push put re read really remove right run same say see seem set show some
    something start step still stop sure take tell test than thank thing think through time too try two undo
    up update use ve very want way well while without work write wrong yes yet
"""


class Reminder(NamedTuple):
    number: int
    id: str
    lineage: str
    kind: str | None
    doubted: bool
    # Only its start.
    text: str


def reminders(db: Connection, view: View, prompt: str) -> list[Reminder]:
    """Return the visible notes that bear on a prompt, the best first."""
    in_view = f"FROM notes AS n INDEXED BY notes_by_activity WHERE {BY_SCOPE} AND {kept('n')}"
    notes = set(_numbers(db, f"SELECT group_concat(number, ' ') {in_view}", view._asdict()))
    least = LEAST_SCORE + MOST_RISE * len(notes) / (len(notes) + HALFWAY_NOTES)
    scores = _scores(db, notes, _sentences(prompt), least)
    strong = sorted(scores, key=lambda number: (scores[number], int(number)), reverse=True)
    rows = db.execute(
        f"""
        SELECT term_count, number, id, lineage, kind, verdict IS 'doubted', substr(text, 1, 1000)
        FROM notes AS n WHERE number IN ({",".join(strong[:CANDIDATES])}) AND {VISIBLE}
        """,
        view._asdict(),
    )
    scored = [
        (scores[str(fields[0])] * min(1, USUAL_TERMS / terms) ** 0.25, Reminder(*fields))
        for terms, *fields in rows
    ]
    scored.sort(reverse=True)
    return [note for score, note in scored if score >= max(least, LEAST_SHARE_OF_BEST * scored[0][0])]


def changed_files(db: Connection, note: Reminder, root: Path) -> list[str]:
    """Return the anchored files that are in no state in which the note was accepted."""
    versions: dict[str, list[tuple[str, str]]] = defaultdict(list)
    query = "SELECT entity, place, content FROM anchors WHERE note = ? ORDER BY number"
    for entity, place, content in db.execute(query, (note.number,)):
        versions[entity].append((place.partition("::")[0], content))
    digests = {file: _digest(root / file) for accepted in versions.values() for file, _ in accepted}
    changed = (
        accepted[-1][0]
        for accepted in versions.values()
        # With no content, the code has yet to be looked up, or its loss was accepted.
        if accepted[-1][1] and not any(content.endswith(digests[file]) for file, content in accepted)
    )
    return list(dict.fromkeys(changed))


def _digest(path: Path) -> str:
    """Return how the index's key for this file ends."""
    import hashlib

    if not path.is_file():
        return "missing"
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()[:16].hex()


def _sentences(prompt: str) -> list[set[str]]:
    if len(prompt) > 2 * EDGE_CHARACTERS:
        prompt = f"{prompt[:EDGE_CHARACTERS]}\n{prompt[-EDGE_CHARACTERS:]}"
    return [
        {term for word in split_words(part) if word.lower() not in STOP_WORDS for term in word_terms(word)}
        for part in re.split(r"[.?!]\s|\n", prompt)
    ]


def _scores(db: Connection, notes: set[str], sentences: list[set[str]], least: float) -> dict[str, float]:
    """Return each note's score for its best sentence, where that is at least `least`."""
    everyday = {term for word in EVERYDAY_WORDS.split() for term in word_terms(word)}
    holders, weights = {}, {}
    query = "SELECT group_concat(rowid, ' ') FROM note_terms (:phrase)"
    for term in set().union(*sentences):
        holders[term] = notes.intersection(_numbers(db, query, {"phrase": f'"{term}"'}))
        rarity = 1 - math.log(len(holders[term]) or 1, len(notes) + IMAGINED_NOTES)
        weights[term] = rarity * (EVERYDAY_WEIGHT if term in everyday or term.isdecimal() else 1)
    best: dict[str, float] = {}
    for sentence in sentences:
        terms = sorted(sentence, key=weights.__getitem__)
        sums = list(accumulate(weights[term] for term in terms))
        # The commonest words are not enough between them, so a note must have one of the others.
        spare = sum(weight * math.sqrt(weight / sums[-1]) < least for weight in sums)
        telling = (holders[term] for term in terms[spare:] if weights[term] > EVERYDAY_WEIGHT)
        shared = dict.fromkeys(set().union(*telling), 0.0)
        for term in terms:
            for number in shared.keys() & holders[term]:
                shared[number] += weights[term]
        for number, weight in shared.items():
            if (score := weight * math.sqrt(weight / sums[-1])) >= best.get(number, least):
                best[number] = score
    return best


def _numbers(db: Connection, query: str, parameters: dict[str, str]) -> list[str]:
    """Return notes' numbers, which SQLite joins into one text far sooner than it gives them as rows."""
    return str(db.execute(query, parameters).fetchone()[0] or "").split()
