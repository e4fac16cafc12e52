"""Taking credentials out of text, before it is stored, embedded or logged."""

import importlib
import pkgutil
import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

REDACTED = "[redacted]"


class _Secret(NamedTuple):
    start: int
    end: int
    kind: str


# Formats that detect-secrets lacks, finds only the start of, or takes minutes over. A group, if there is one,
# is the secret. A repeat that may be followed by a mismatch has a bound, so the time stays linear.
_FORMATS = {
    "API key": r"\b(?:sk-(?=[\w-]{0,200}[A-Z0-9])(?:[a-z0-9]+-){0,3}(?=[\w-]{0,60}[^\W_]{12})[\w-]{20,}"
    r"|AIza[\w-]{35}|hf_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{50,}|(?:[rs]k_test|whsec)_[A-Za-z0-9]{24,})",
    "GitHub Token": r"\b(?:github_pat_\w{30,}|gh[pousr]_[A-Za-z0-9]{20,})",
    "GitLab Token": r"\bgl(?:pat|dt|rt|ptt)-[\w-]{20,}",
    "JSON Web Token": r"eyJ[\w=-]{1,4000}+\.[\w=-][\w.+/=-]*",
    "Authorization header": r"\b(?:[Bb]earer|Authorization: *(?:Basic|[Tt]oken)) +"
    r"((?=[\w.~+/=-]{0,80}[\d=])[\w.~+/=-]{16,})",
}
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?=[\s\S]{0,200}?[A-Za-z0-9+/]{16})"
    r"(?:[\s\S]{0,16000}?-----END [A-Z0-9 ]*-----|(?:(?:\s|\\n)*[A-Za-z0-9+/=]{16,})+)"
)
_URL_PASSWORD = re.compile(r"://[^\s:/@]*:([^\s/]{1,200})@[\w\[]")
# Every format has such a run, so the many patterns are tried on few lines, and on most notes not at all.
_LONG_RUN = re.compile(r"[A-Za-z0-9+/]{13}|[\w.-]{24}")
_REST_OF_TOKEN = re.compile(r"[\w-]{0,4000}")
_WIDE_GAP = " " * 32

_PASSWORD_NAME = r"pass(?:word|wd|phrase)|_pass\b|pwd"
_KEY_NAME = r"secret|token|(?:api|auth|access|secret|private|signing|service|account|client)[ _.-]?key"
_NAME = re.compile(f"(?P<password>{_PASSWORD_NAME})|{_KEY_NAME}")
_VALUE = re.compile(
    r"""["'`*\]]{0,2}(?:[ \t]*(?P<sign>:=|=>|=|:(?!:))[ \t]*"""
    r"|(?: (?:for|of|on) (?:\S+ ){0,2}\S+)? (?:is|was):? )"
    r"""(?:(?P<quote>["'`])(?P<quoted>[^\n"'`]{4,200})(?P=quote)|(?P<bare>[^\s"'`]{4,4000}))"""
)
# Says where a secret is kept, or stands in for one.
_REFERENCE = re.compile(
    r"[$<{%\[~*…]|\.{0,2}/[\w.-]+/|\.\w|\w+://|[A-Z]+(_[A-Z0-9]+)+$|[\w.]+[(\[]|[A-Za-z_]+([./][A-Za-z_]+)+$"
    r"|(?i:x+|true|false|none|null|string|password|required|optional|your[\w-]*)$"
)
_HASH_OR_UUID = re.compile(
    r"[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE
)
_ASCII_LOWER = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}


def redact(text: str) -> tuple[str, list[str]]:
    """Return the text with each credential replaced, and the kinds that were found."""
    pieces, kinds, done = [], [], 0
    found = (*_by_frame(text), *_by_format(text), *_by_name(text))
    for start, end, kind in sorted(found, key=lambda secret: secret.start):
        if start >= done:
            pieces += [text[done:start], REDACTED]
            kinds.append(kind)
        done = max(done, end)
    return "".join([*pieces, text[done:]]), list(dict.fromkeys(kinds))


def redact_json(value: Any, kinds: list[str], name: str = "") -> Any:
    """Return any JSON value without credentials, and add their kinds to `kinds`."""
    if isinstance(value, dict):
        return {redact_json(key, kinds): redact_json(item, kinds, key) for key, item in value.items()}
    if isinstance(value, list):
        return [redact_json(item, kinds, name) for item in value]
    if isinstance(value, str):
        value, found = redact(value)
    elif type(value) is int and name.lower().endswith(("password", "passwd", "passcode")):
        # Under any other name, such as `max_tokens`, a number is a count.
        value, found = REDACTED, ["Password"]
    else:
        return value
    if name and not found and (named := next(_by_name(f'{name}="{value}"'), None)):
        value, found = REDACTED, [named.kind]
    kinds += [kind for kind in found if kind not in kinds]
    return value


def _by_frame(text: str) -> Iterator[_Secret]:
    yield from (_Secret(*key.span(), "Private Key") for key in _PRIVATE_KEY.finditer(text))
    for url in _URL_PASSWORD.finditer(text):
        if not _REFERENCE.match(url[1]):
            yield _Secret(*url.span(1), "Password")


def _by_format(text: str) -> Iterator[_Secret]:
    # Some of the library's patterns take cubic time over a run of spaces, so a long one ends the line.
    text, end = text.replace(_WIDE_GAP, f"{_WIDE_GAP[1:]}\n"), 0
    while run := _LONG_RUN.search(text, end):
        start, end = text.rfind("\n", 0, run.start()) + 1, text.find("\n", run.end()) % (len(text) + 1)
        line = text[start:end]
        for kind, pattern in _formats():
            for match in pattern.finditer(line):
                # Some patterns capture the secret, and others only its prefix.
                group = match.lastindex if match.lastindex and len(match[match.lastindex]) > 8 else 0
                secret = match[group].strip(" \t\"'=:.")
                at = line.index(secret, match.start(group))
                if not _HASH_OR_UUID.fullmatch(secret) and not line.endswith("sha512-", 0, at):
                    rest = _REST_OF_TOKEN.match(line, at + len(secret))
                    yield _Secret(start + at, start + (rest.end() if rest else 0), kind)


def _by_name(text: str) -> Iterator[_Secret]:
    """Find a value that is given to a name such as `password` or `API_KEY`."""
    for name in _NAME.finditer(text.translate(_ASCII_LOWER)):
        if not (given := _VALUE.match(text, name.end())):
            continue
        group = "quoted" if given["quote"] else "bare"
        value = given["quoted"] or given["bare"].rstrip(".,;:)}")
        if _REFERENCE.match(value) or (_HASH_OR_UUID.fullmatch(value) and not given["sign"]):
            continue
        is_variable = given["sign"] == "=" and text[name.start() : name.end()].isupper()
        is_literal = is_variable or bool(given["sign"] and given["quote"])
        if _is_password(value, is_literal) if name["password"] else _is_key(value, is_literal):
            start = given.start(group)
            yield _Secret(start, start + len(value), "Password" if name["password"] else "Secret")


def _is_password(value: str, is_literal: bool) -> bool:
    """In prose a password must look like one, so that "the password is argon2-hashed" stays."""
    is_odd = len(value) >= 6 and re.search(r"[\d!@#$%^&*]", value) and not re.search(r"\d-[a-z]+$", value)
    return is_literal or bool(is_odd)


def _is_key(value: str, is_literal: bool) -> bool:
    if " " in value or len(value) < (8 if is_literal else 12):
        return False
    # Words have at most a number at their end, as in `base64-encoded`.
    is_random = re.search(r"\d[A-Za-z]|[A-Za-z]\d{4}|[A-Za-z0-9]{24}", value)
    return bool(is_random or (is_literal and re.search(r"\d", value) and not value.isdecimal()))


@cache
def _formats() -> list[tuple[str, re.Pattern[str]]]:
    from detect_secrets import plugins
    from detect_secrets.plugins.base import RegexBasedDetector

    for module in pkgutil.iter_modules(plugins.__path__):
        importlib.import_module(f"{plugins.__name__}.{module.name}")
    # Only the patterns are used: the detectors' own methods can send a secret out to verify it.
    detectors: list[Any] = RegexBasedDetector.__subclasses__()
    known = [
        (detector.secret_type, pattern)
        for detector in detectors
        if detector.secret_type not in ("Private Key", "Basic Auth Credentials", "JSON Web Token")
        for pattern in detector.denylist
    ]
    return [*known, *((kind, re.compile(pattern)) for kind, pattern in _FORMATS.items())]
