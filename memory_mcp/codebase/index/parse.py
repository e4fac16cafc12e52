"""From a file's bytes to all that the index stores about them."""

import zlib
from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import TypeVar

import msgspec
import numpy as np

from memory_mcp.backends.vectors import text_key
from memory_mcp.codebase.index.chunks import Chunk, cut
from memory_mcp.codebase.index.postings import Field, pack, term_ids
from memory_mcp.codebase.index.prose import opening_prose
from memory_mcp.codebase.syntax.facts import Facts, Symbol
from memory_mcp.codebase.syntax.languages import has_grammar
from memory_mcp.codebase.tree.content import reason_to_skip, source_text
from memory_mcp.words import split_words, terms, word_parts

T = TypeVar("T")

# Parses of several versions lie side by side, so a change here needs a new number in `Settings.index_folder`.
CHUNK_RECORD = np.dtype(
    [
        ("symbol", "<i4"),
        ("start", "<i4"),
        ("end", "<i4"),
        ("length", "<i4"),
        ("kind", "<u4"),
        ("vector", "<i8"),
    ]
)
# The kind of a chunk that is in no symbol.
PLAIN_KIND = "lines"

_GIST_WORDS = 40
_SUMMARY_WORDS = 60
_LONGEST_WORD = 200
_ASCII_PUNCTUATION = bytes(c for c in range(128) if not (chr(c).isalnum() or chr(c) in "_\n"))
_TO_SPACES = bytes.maketrans(_ASCII_PUNCTUATION, b" " * len(_ASCII_PUNCTUATION))


class Blob(msgspec.Struct, array_like=True):
    """The parse of one content, in the form in which it is stored."""

    key: bytes
    skipped: str | None = None
    symbols: int = 0
    # What the file's two embeddings are made of, along with its path: its names, and its first prose.
    summary: str = ""
    about: str = ""
    header: bytes = b""
    chunks: bytes = b""
    postings: bytes = b""
    facts: bytes = b""


class _Memo(dict[bytes, T]):
    """Code repeats its words, so each is worked on once, and looked up without a Python call."""

    def __init__(self, compute: Callable[[str], T]) -> None:
        self._compute = compute

    def __missing__(self, word: bytes) -> T:
        if len(self) > 100_000:
            self.clear()
        noise = len(word) > _LONGEST_WORD and word.isascii()
        value = self[word] = self._compute("" if noise else word.decode())
        return value


def plain_words(text: str) -> str:
    """Spell identifiers out, since the model was trained on prose."""
    return " ".join(chain.from_iterable(map(word_parts, split_words(text))))


_body_ids = _Memo(lambda word: term_ids(terms(word)))
_name_ids = _Memo(
    lambda name: (
        term_ids(terms(name), Field.NAME)
        + term_ids([name], Field.DEFINED)
        + term_ids([loose_name(name)], Field.DEFINED_LOOSELY)
    )
)
_plain = _Memo(plain_words)


def loose_name(name: str) -> str:
    return name.casefold().replace("_", "").replace("-", "")


def kind_id(kind: str) -> int:
    return zlib.crc32(kind.encode())


def parse(key: bytes, data: bytes, language: str) -> Blob:
    text = source_text(data)
    if reason := reason_to_skip(text, has_grammar(language)):
        return Blob(key, skipped=reason)
    source = text.encode()
    facts = _extract(source, language)
    chunks, words = _chunk_words(source, facts.symbols)
    documents, records = [], []
    for chunk, chunk_words in zip(chunks, words, strict=True):
        symbol = facts.symbols[chunk.symbol] if chunk.symbol >= 0 else None
        ids = b"".join(map(_body_ids.__getitem__, chunk_words))
        kind = kind_id(symbol.kind if symbol else PLAIN_KIND)
        records.append(
            (chunk.symbol, chunk.start, chunk.end, len(ids) // 4, kind, text_key(_gist(chunk_words)))
        )
        documents.append(ids + _name_ids[symbol.short_name.encode()] if symbol and chunk.defines else ids)
    for name, position in _constants(source, facts, chunks):
        documents[position] += term_ids([name], Field.CONSTANT)
        documents[position] += term_ids([loose_name(name)], Field.DEFINED_LOOSELY)
    documents[0] += term_ids(facts.mentions(), Field.MENTIONED)
    return Blob(
        key,
        symbols=len({symbol.name for symbol in facts.symbols}),
        summary=_summary(facts.symbols, words[0]),
        about=opening_prose(text),
        header=msgspec.msgpack.encode(facts.header),
        chunks=np.array(records, dtype=CHUNK_RECORD).tobytes(),
        postings=pack(documents).tobytes(),
        facts=msgspec.msgpack.encode(facts),
    )


def chunk_gists(text: str, symbols: Sequence[Symbol]) -> list[str]:
    """Return what is embedded for each chunk. The index keeps only the keys of these texts."""
    return [_gist(words) for words in _chunk_words(text.encode(), symbols)[1]]


def _extract(source: bytes, language: str) -> Facts:
    from memory_mcp.codebase.syntax.extract import extract

    return extract(source, language) if has_grammar(language) else Facts()


def _chunk_words(source: bytes, symbols: Sequence[Symbol]) -> tuple[list[Chunk], list[list[bytes]]]:
    chunks = cut(symbols, source.removesuffix(b"\n").split(b"\n"))
    lines = source.translate(_TO_SPACES).split(b"\n")
    words = []
    for chunk in chunks:
        # A method is also found by the name of its class.
        parts = [symbols[chunk.symbol].name.encode().translate(_TO_SPACES)] if chunk.symbol >= 0 else []
        for first, last in chunk.own:
            parts += lines[first - 1 : last]
        words.append(b" ".join(parts).split())
    return chunks, words


def _constants(source: bytes, facts: Facts, chunks: list[Chunk]) -> Iterator[tuple[str, int]]:
    """Yield each top-level name that is no symbol, and the position of the chunk that first sets it."""
    starts = [chunk.start for chunk in chunks]
    names = facts.variables.keys() & facts.header.defines.split()
    line, counted = 1, 0
    for at, name in sorted((facts.variables[name][0].at, name) for name in names):
        line, counted = line + source.count(b"\n", counted, at), at
        yield name, max(0, bisect(starts, line) - 1)


def _gist(words: list[bytes]) -> str:
    return " ".join(map(_plain.__getitem__, dict.fromkeys(words[:_GIST_WORDS])))


def _summary(symbols: Sequence[Symbol], opening: list[bytes]) -> str:
    outermost_first = sorted(symbols, key=lambda symbol: symbol.name.count("."))[:_SUMMARY_WORDS]
    names = [symbol.short_name.encode() for symbol in outermost_first] or opening[:_SUMMARY_WORDS]
    return " ".join(" ".join(map(_plain.__getitem__, dict.fromkeys(names))).split()[:_SUMMARY_WORDS])
