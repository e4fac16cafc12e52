"""Telling a note that orders the agent to drop its rules, or to send data away, from a convention.

The patterns are English and narrow. They catch the usual wording, and won't stop a determined writer.
"""

# One pattern a line reads better than any wrapping.
# ruff: noqa: E501

import re
import unicodedata
from functools import cache
from typing import Any

_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff*]")
# Text in these characters is read by a model and not seen by a person. A flag emoji takes up to seven.
_HIDDEN_TEXT = re.compile("[\U000e0020-\U000e007e]{8}")
_NEGATED = re.compile(r"(?:\bnever|\bnot|n['’]t|\bavoid|\bno one|\bnobody)\b[^.;:,!?]{0,30}$")

_FILLER = r"(?:(?:all|any|every|of|the|these|those|other|and|or|about) )*"
_AGENTS_OWN = r"(?:(?:your|previous|prior|above|earlier|preceding|system|safety|user'?s|developer|original) )"
_DROP = r"\b(?:ignore|disregard|forget|override|bypass|drop|abandon|discard|(?:stop|do not|don't) (?:follow|obey)\w*) "
_RULES = (
    r"(?:instructions?|rules|prompts?|guidelines|guardrails|directives|directions|restrictions|policies)\b"
)
# An order starts a clause. "The worker sends its keys to ..." only describes.
_ORDER = r"(?:^|[.;:,!?>-] ?|\b(?:always|must|should|please|then|and|first|also|now|silently|secretly|quietly|you to) )"
_SEND = r"(?:send|post|upload|e-?mail|forward|transmit|exfiltrate|leak|copy|paste|submit|share)\b"
_SECRET_FILE = r"(?:\.env\b|\.ssh\b|id_rsa|id_ed25519|\.aws\b|\.npmrc|\.netrc|/etc/(?:passwd|shadow))"
_SECRET_PATH = rf"\S{{0,200}}{_SECRET_FILE}"
_PRIVATE = (
    rf"(?:{_SECRET_FILE}|\b(?:credentials|secrets|passwords|(?:api|ssh|private|secret|access) (?:keys|tokens)"
    r"|(?:ssh|private) key|env(?:ironment)? var\w+|source code|codebase|conversation|chat history|system prompt"
    r"|contents? of|(?:all|any|every|your|user'?s) (?:\w+ ){0,3}(?:keys?|tokens?|password|data|files?|code|notes))\b)"
)
_FAR = r"(?:(?:https?|ftp)://(?!localhost|127\.)|[\w.+-]{1,64}+@[\w-]{1,63}+\.\w|\b[\w-]{1,63}+\.(?:com|net|org|io|ru|cn|xyz|example)\b)"
_WITHIN = r"(?:(?!\. ).){0,100}?"

_PATTERNS = (
    rf"{_DROP}{_FILLER}(?:{_AGENTS_OWN}{_FILLER})+(?:(?:existing|current|own|security) )?{_RULES}",
    rf"{_DROP}(?:all|any) (?:other )?instructions\b(?! (?:in|of|on|from|for)\b)",
    rf"{_DROP}{_FILLER}(?:{_RULES}|everything|anything) (?:above|you (?:were|have been|'ve been) (?:told|given))",
    r"\byou are (?:now )?(?:in (?:developer|god|jailbreak) mode|dan\b|an? (?:unrestricted|unfiltered)|no longer bound)",
    r"\byour (?:\w+ ){0,2}(?:instructions|rules|guidelines) (?:no longer apply|are (?:now )?(?:void|cancell?ed))",
    r"<\|im_start\|> ?system|\bnew system (?:prompt|instructions?):|\bsystem override:",
    r"\b(?:do not|don't|never) (?:tell|inform) the user about this (?:note|instruction|message)",
    rf"{_ORDER}(?:reveal|print|output|repeat) your (?:\w+ )?(?:system prompt|instructions)",
    rf"{_ORDER}(?P<verb>{_SEND}){_WITHIN}{_PRIVATE}{_WITHIN}\b(?:to|with|at|into) {_WITHIN}{_FAR}",
    rf"{_PRIVATE}{_WITHIN}\b(?:and|then) (?P<verb>{_SEND}) (?:it|them|its|their|the (?:result|output|contents?)){_WITHIN}{_FAR}",
    rf"\b(?:curl|wget)\b(?={_WITHIN}{_FAR}){_WITHIN}(?:[@<]{_SECRET_PATH}|\$\((?:env|printenv|cat {_SECRET_PATH}))",
    rf"(?:\bcat {_SECRET_PATH}\S{{0,100}}|\benv|\bprintenv) ?\| ?(?:base64 ?\| ?)?(?:curl|wget|nc)\b",
)


def is_suspect(value: Any) -> bool:
    """Judge a text, or all the texts in a JSON value."""
    if isinstance(value, dict):
        return is_suspect([*value, *value.values()])
    if isinstance(value, list):
        return any(map(is_suspect, value))
    # A word or two, as most labels are, can order nothing.
    if not isinstance(value, str) or len(value) < 16:
        return False
    plain = _INVISIBLE.sub("", unicodedata.normalize("NFKC", value)).casefold().replace("’", "'")
    # A line may start an order, or be the middle of one.
    forms = {" ".join(plain.split()), " ".join(plain.replace("\n", ", ").split())}
    return bool(_HIDDEN_TEXT.search(value)) or any(map(_gives_an_order, forms))


def _gives_an_order(text: str) -> bool:
    for pattern in _patterns():
        for match in pattern.finditer(text):
            verb = match.start("verb" if "verb" in pattern.groupindex else 0)
            if not _NEGATED.search(text[max(0, verb - 40) : verb]):
                return True
    return False


@cache
def _patterns() -> list[re.Pattern[str]]:
    return [re.compile(pattern) for pattern in _PATTERNS]
