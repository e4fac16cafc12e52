"""Text as search terms. Code, notes and queries are all split the same way."""

import re
import threading
import unicodedata
from functools import lru_cache
from itertools import chain

import Stemmer

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_WORD = re.compile(rf"[{_CJK}]+|[^\W{_CJK}]+")
_IS_CJK = re.compile(rf"[{_CJK}]")
# `parseHTTPHeaders2` is parse, HTTP, Headers, 2; `userIDs` is user, IDs.
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![^\W\dA-Z_])|[A-Z]?[^\W\dA-Z_]+|\d+")

STOP_WORDS = frozenset(
    """a about an and are as at be been but by can could did do does for from had has have he her his how i
    in into is it its me my of on or our s she should so t that the their them then there these they this
    those to us was we were what when where which who whom why will with would you your""".split()  # noqa: SIM905
)

_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


def split_words(text: str) -> list[str]:
    """Return the identifiers and words of a text, as written."""
    if text.isascii() and text.isalnum():
        return [text]
    return _WORD.findall(unicodedata.normalize("NFKC", text))


def word_parts(word: str) -> list[str]:
    """Split an identifier at underscores, digits and changes of case."""
    return list(map(str.lower, _PART.findall(word)))


def word_terms(word: str) -> list[str]:
    """Return the stems of a word's parts and, if it has several, of the whole."""
    if not word.isascii() and _IS_CJK.match(word):
        # These scripts do not mark where words end, so pairs of characters stand in for words.
        return [*word, *(word[i : i + 2] for i in range(len(word) - 1))]
    parts = word_parts(word)
    if len(parts) > 1:
        parts.append("".join(parts))
    return list(map(stem, parts))


def terms(text: str) -> list[str]:
    """Return the terms under which a text is indexed, repeats included."""
    return list(chain.from_iterable(map(word_terms, split_words(text))))


def query_terms(query: str) -> list[str]:
    """Return a query's distinct terms. Stop words count only if it has nothing else."""
    words = split_words(query)
    telling = [word for word in words if word.lower() not in STOP_WORDS] or words
    return list(dict.fromkeys(term for word in telling for term in word_terms(word)))


@lru_cache(maxsize=1 << 16)
def stem(part: str) -> str:
    if not part.isascii():
        part = "".join(c for c in unicodedata.normalize("NFD", part) if not unicodedata.combining(c))
    with _stemmer_lock:
        return str(_stemmer.stemWord(part))
