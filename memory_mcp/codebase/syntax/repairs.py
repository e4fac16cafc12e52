"""Macros that a grammar cannot read are overwritten before parsing. Every offset and line stays as it was.

Each pattern begins with a literal or a class of characters, which `re` finds many times faster than a `\\b`.
"""

import re
from collections.abc import Callable

_Repair = tuple[re.Pattern[bytes], Callable[[re.Match[bytes]], bytes]]

_TO_SPACES = bytes(code if code == ord("\n") else ord(" ") for code in range(256))


def _blank(match: re.Match[bytes]) -> bytes:
    """Keep the pattern's group, if it has one, and blank the rest."""
    kept = match[1] if match.lastindex else b""
    return kept + match[0][len(kept) :].translate(_TO_SPACES)


def _blank_if_unbalanced(match: re.Match[bytes]) -> bytes:
    count = match[0].count
    return match[0] if count(b"{") == count(b"}") and count(b"(") == count(b")") else _blank(match)


def _as_extern_block(match: re.Match[bytes]) -> bytes:
    return (match[1] + b"extern").ljust(len(match[0]))


_MACRO = rb"[A-Z][A-Z0-9]*+_[A-Z0-9_]++"
_ARGUMENTS = rb"(?:\((?:[^()\n]|\([^()\n]*\))*+\))?+"
# A type and a name, so what stands before them is no type.
_DECLARATION = rb"(?!const\b|volatile\b)[a-zA-Z_][\w:]*+(?:<|[\s*&]++[a-zA-Z_~])"
_ENDINGS = b"API DLL EXPORT EXTERN GUARDED_BY INLINE LOCKS_EXCLUDED LOCKS_REQUIRED MUST_USE_RESULT NODISCARD"
_KNOWN_ATTRIBUTE = b"|".join(b"(?<=_%b)" % ending for ending in _ENDINGS.split())

_C_PATTERNS = (
    # At the start of a line: `LIB_NAMESPACE_BEGIN` alone, or an attribute above a declaration.
    rb"(\n[ \t]*+)(?:(?=[A-Z0-9_]*(?:_BEGIN|BEGIN_|_END|END_|_PUSH|_POP))[A-Z0-9_]++(?=\n)"
    rb"|%b%b(?=\n[ \t]*+(?!return|else|case|goto|delete)%b))" % (_MACRO, _ARGUMENTS, _DECLARATION),
    # Attributes of a class: `class LIB_EXPORT Name`.
    rb"((?:class|struct) )(?:%b%b\s++)+(?=(?!final)\w+(?: final)?\s*[:{])" % (_MACRO, _ARGUMENTS),
    # An attribute before a declaration's type or name, or at its end.
    rb"[A-Z](?<![\w#].)(?<!define .)[A-Z0-9]*+_"
    rb"(?:ATTRIBUTE_\w++(?=\s+[a-zA-Z{]|;)|[A-Z0-9_]++(?:(?= %b)|(?:%b)(?:%b(?=;| =)|(?=\s+[a-zA-Z{]))))"
    % (_DECLARATION, _KNOWN_ATTRIBUTE, _ARGUMENTS),
    # Attributes after a function's parameters.
    rb"(\)(?: const| noexcept| override)*+)(?:(?:\s++%b%b)+(?=\s*\{)|\s++\w+_ATTRIBUTE_\w++%b(?=;))"
    % (_MACRO, _ARGUMENTS, _ARGUMENTS),
    # An annotation of a pointer.
    rb"(\* ?)\w*_(?:[nN]onnull|[nN]ullable)\b(?! ?[(<])",
    # A comment would end the definition of a macro early.
    rb"/\*[^\n]*?\*/(?=[^\n]*\\\n)",
)
# Where the branches of an `#if` each open a brace, the first stands for all.
_ALTERNATIVES = rb"#[ \t]*el(?:se|if)[^#]*+(?:#(?![ \t]*(?:if|endif))[^#]*+)*+(?=#[ \t]*endif)"
_C: list[_Repair] = [
    *((re.compile(pattern), _blank) for pattern in _C_PATTERNS),
    (re.compile(_ALTERNATIVES), _blank_if_unbalanced),
]
# `cfg_feature! { items }` reads well as `extern { items }`.
_RUST_ITEM_MACROS = re.compile(
    rb"(\n[ \t]*+)\w{5,}+!"
    rb"(?= *\{\s*(?:///|#\[|(?:pub|use|mod|fn|impl|struct|enum|trait|async|unsafe|type|const)\b))"
)

_REPAIRS: dict[str, list[_Repair]] = {"c": _C, "cpp": _C, "rust": [(_RUST_ITEM_MACROS, _as_extern_block)]}


def repaired(source: bytes, language: str) -> bytes:
    if language not in _REPAIRS:
        return source
    # So that the first line begins as the others do.
    source = b"\n" + source
    for pattern, replacement in _REPAIRS[language]:
        source = pattern.sub(replacement, source)
    return source[1:]
