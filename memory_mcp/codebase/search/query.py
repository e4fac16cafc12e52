"""What a query asks for: a name, a topic, some literal text, or a kind of file."""

import re
from dataclasses import dataclass
from itertools import pairwise

from memory_mcp.codebase.roles import Role
from memory_mcp.words import STOP_WORDS, split_words, word_parts, word_terms

# Past this many, more words add cost and no precision.
MOST_WORDS = 48

# They say that a question or a task is about code, and nothing of which code.
_FILLER = frozenset(
    """work works implement implements implemented implementation implementations handle handles handled
    handling use uses used using via code logic defined happen happens
    fix fixes fixed feat refactor improve improves improved""".split()  # noqa: SIM905
)
_PREPOSITIONS = frozenset({"for", "in", "with", "to", "from", "on", "via", "using", "by", "into", "when"})
_NAME = re.compile(r"(?:(?:class|def|fn|func|function|interface|struct|type) +)?([\w$?!.:#/\\>-]+)(?:\(\))?")
_LEVELS = re.compile(r"::|->|[.#:/\\]")
_ASKED_FOR = {
    Role.TEST: re.compile(
        r"\b(tests?|specs?) (for|of|that|cover\w*)\b|\btest cases?\b|\btested\b|\btests\b|\btest_|\btest$"
    ),
    Role.DOCS: re.compile(r"\b(docs|documentation|documented|readme|changelog|tutorial|guide)\b"),
    Role.EXAMPLE: re.compile(r"\b(examples?|benchmarks?|demo)\b"),
    Role.OTHER: re.compile(r"\b(json|ya?ml|toml|config\w*|lock|workflow) file\b|\w\.(json|ya?ml|toml|txt)\b"),
}


@dataclass(frozen=True)
class Word:
    text: str
    terms: list[str]
    # From 1 down: the subject of a question comes first, and what follows a preposition only narrows it.
    emphasis: float


@dataclass(frozen=True)
class Query:
    text: str
    words: list[Word]
    # Each distinct term, with the emphasis of its first word.
    terms: dict[str, float]
    # Neighbouring words as one identifier would spell them.
    compounds: list[str]
    # The levels of the name, if the query is nothing else.
    name: list[str]
    # The words that are written as code.
    identifiers: list[Word]
    # The kinds of file that it asks for. None means source.
    roles: list[Role]

    @property
    def prose(self) -> str:
        return " ".join(part for word in self.words for part in word_parts(word.text) or [word.text])


def understand(text: str, project: str) -> Query:
    text = text.strip()
    named = _NAME.fullmatch(text.strip("`"))
    written = split_words(named[1] if named else text)[:MOST_WORDS]
    # Every file of a project is about that project.
    empty = STOP_WORDS if named else STOP_WORDS | _FILLER | set(split_words(project.lower()))
    words = _weighed(written, empty) or _weighed(written, frozenset())
    terms = {term: word.emphasis for word in reversed(words) for term in word.terms}
    pairs = [pair for pair in pairwise(written) if STOP_WORDS.isdisjoint(map(str.lower, pair))]
    return Query(
        text,
        words,
        terms,
        compounds=[term for pair in pairs for term in word_terms("_".join(pair))[-1:]],
        name=list(filter(None, _LEVELS.split(named[1]))) if named else [],
        identifiers=[word for word in words if _is_code(word.text)],
        roles=[role for role, asks in _ASKED_FOR.items() if asks.search(text.lower())],
    )


def _weighed(written: list[str], empty: frozenset[str]) -> list[Word]:
    words: list[Word] = []
    emphasis = 1.0
    for text in written:
        if text.lower() not in empty:
            words.append(Word(text, word_terms(text), emphasis))
            emphasis *= 0.85
        elif words and text.lower() in _PREPOSITIONS:
            emphasis *= 0.7
    return words


def _is_code(word: str) -> bool:
    return "_" in word or not (word.isupper() or word.islower())
