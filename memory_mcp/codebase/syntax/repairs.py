"""Macros that a grammar cannot read are overwritten before parsing. Every offset and line stays as it was."""

import re
from collections.abc import Callable


def _blank(match: re.Match[bytes]) -> bytes:
    return b" " * len(match[0])


def _as_extern_block(match: re.Match[bytes]) -> bytes:
    return (match[1] + b"extern").ljust(len(match[0]))


_MACRO = rb"[A-Z][A-Z0-9]*_[A-Z0-9_]+"
_C_MACROS = re.compile(
    # Alone on a line, opening or closing a region: `LIB_NAMESPACE_BEGIN`.
    rb"^[A-Z0-9_]*(?:_BEGIN|BEGIN_|_END|END_|_PUSH|_POP)[A-Z0-9_]*$"
    # An attribute of a class: `class LIB_EXPORT Name`.
    rb"|(?:(?<=\bclass )|(?<=\bstruct ))" + _MACRO + rb"(?= (?!final)\w+(?: final)?\s*[:{])"
    # An annotation of a pointer.
    rb"|\b\w*_(?:[nN]onnull|[nN]ullable)\b(?! ?[(<])"
    # An attribute before a declaration's type, or after its parameters.
    rb"|\b[A-Z0-9_]*_(?:API|EXPORT|EXTERN|INLINE|NODISCARD|MUST_USE_RESULT|ATTRIBUTE_[A-Z_]+|DLL)\b(?=\s+[a-zA-Z{]|;)",
    re.MULTILINE,
)
# `cfg_feature! { items }` reads well as `extern { items }`.
_RUST_ITEM_MACROS = re.compile(
    rb"^([ \t]*)\w{5,}!(?= *\{\s*(?:///|#\[|(?:pub|use|mod|fn|impl|struct|enum|trait|async|unsafe|type|const)\b))",
    re.MULTILINE,
)

_REPAIRS: dict[str, tuple[re.Pattern[bytes], Callable[[re.Match[bytes]], bytes]]] = {
    "c": (_C_MACROS, _blank),
    "cpp": (_C_MACROS, _blank),
    "rust": (_RUST_ITEM_MACROS, _as_extern_block),
}


def repaired(source: bytes, language: str) -> bytes:
    if language not in _REPAIRS:
        return source
    pattern, replacement = _REPAIRS[language]
    return pattern.sub(replacement, source)
