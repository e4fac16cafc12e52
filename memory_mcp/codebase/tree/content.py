"""Reading a file, and the reasons for leaving one out."""

import os
import re

from memory_mcp.text import decode

MAX_FILE_BYTES = 2 << 20

_SECRET_NAME = re.compile(
    r"""(^|/)(
        \.env(\.(?!.*(example|sample|template|dist)$)[^/]+)? | [^/]+\.env | \.envrc
        | id_(rsa|dsa|ecdsa|ed25519) | [^/]+\.(pem|key|p12|pfx|jks|keystore|ppk|tfstate)
        | \.(npmrc|pypirc|netrc|pgpass|htpasswd|git-credentials) | \.aws/credentials | credentials\.json
    )$""",
    re.VERBOSE | re.IGNORECASE,
)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?=[\s\S]{0,200}?[A-Za-z0-9+/]{40})"
    r"(?:(?!-----)[\s\S]){40,16000}"
)
HIDDEN_KEY = "[private key withheld]"

# Minified code has long lines throughout. Prose may have some, so the average decides.
_MINIFIED_LINE_LENGTH = 1000
_MINIFIED_LEAST_LENGTH = 5000


def is_secret(path: str) -> bool:
    return _SECRET_NAME.search(path) is not None


def read_bytes(path: str) -> bytes:
    """Read a file that was small and regular a moment ago, safely even if it no longer is."""
    guards = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
    with open(path, "rb", buffering=0, opener=lambda name, flags: os.open(name, flags | guards)) as file:
        return file.read(min(os.fstat(file.fileno()).st_size, MAX_FILE_BYTES)) or b""


def source_text(data: bytes) -> str:
    """Return the text that is indexed and shown: the file's own, line for line, less any private key."""
    text = decode(data)
    if "PRIVATE KEY" in text:
        return _PRIVATE_KEY.sub(lambda key: HIDDEN_KEY + "\n" * key[0].count("\n"), text)
    return text


def reason_to_skip(text: str, is_code: bool) -> str | None:
    if "\0" in text:
        return "binary"
    if HIDDEN_KEY in text and not is_code:
        return "secret"
    if len(text) > max(_MINIFIED_LEAST_LENGTH, _MINIFIED_LINE_LENGTH * (text.count("\n") + 1)):
        return "minified"
    return None
