"""A digest of source that an edit changes and a formatter does not.

Stored fingerprints outlive every index, so they depend on no grammar. Changing these rules would label every
note on a file that has been touched since it was written.
"""

import hashlib
import keyword
import re
from functools import cache

_PROSE = frozenset({"markdown", "rst", "text"})
_SCRIPTS = frozenset({"javascript", "typescript", "tsx", "vue", "svelte"})
_INDENTED = frozenset({"python", "yaml", "make"})
# Where a formatter may swap one kind of quote for the other.
_EITHER_QUOTE = _SCRIPTS | {"python", "ruby", "lua", "yaml", "toml", "css", "dart"}
_QUOTES_TEXT = _EITHER_QUOTE | {"bash", "php", "sql", "perl", "groovy", "elixir", "r"}
_HASH_COMMENTS = _INDENTED | {"ruby", "bash", "elixir", "toml", "cmake", "perl", "r", "dockerfile", "ini"}
_DASH_COMMENTS = frozenset({"lua", "haskell", "sql"})

_BLOCK_WORDS = frozenset(
    {"if", "elif", "else", "for", "while", "try", "except", "finally", "with", "def", "class"}
)
# Brackets between one of these and the end of the statement only let it span lines.
_BEFORE_VALUES = frozenset({"=", "+=", "=>", "return", "import"})
_BEFORE_CONDITIONS = frozenset({"if", "elif", "while", "assert", "with"})
_STATEMENT_ENDS = frozenset({";", ":", "}", ""})
_COMMENT_WORD = re.compile(r"[^\s#/*]+")
_ESCAPED_QUOTE = re.compile(r"""\\(["'])|(\\\\)""")


def fingerprint(tokens: list[str]) -> str:
    return hashlib.sha256("\0".join(tokens).encode()).hexdigest()[:32]


def tokens_of(source: str, language: str) -> list[str]:
    """Return the code without its layout, and then the words of its comments."""
    if language in _PROSE:
        return source.split()
    code: list[str] = []
    comments: list[str] = []
    for comment, string, other in _lexer(language).findall(f"\n{source}"):
        if comment:
            comments += _COMMENT_WORD.findall(comment)
        elif not string:
            # Of several line breaks in a row, the last has the indentation that counts.
            if other[0] == "\n" and code and code[-1][0] == "\n":
                code.pop()
            code += [other] * (other[0] != "\\" or other[-1] != "\n")
        elif language == "python" and string[:3] in ('"""', "'''") and code[-1][0] == "\n":
            code.append(f'"{" ".join(string[3:-3].split())}')
        elif language in _EITHER_QUOTE and string[0] != "`":
            quote = 3 if string[:3] == string[0] * 3 else 1
            code.append('"' + _ESCAPED_QUOTE.sub(r"\1\2", string[quote:-quote]))
        else:
            code.append(string)
    code = _without_optional_marks(code, language)
    return [*(_with_levels(code) if language in _INDENTED else code), "#", *comments]


def _without_optional_marks(code: list[str], language: str) -> list[str]:
    """Drop line breaks that mean nothing, trailing commas, wrapping brackets and optional semicolons."""
    is_python, is_script, is_indented = language == "python", language in _SCRIPTS, language in _INDENTED
    kept = [""]
    # For each open bracket: where it is in `kept`, and how many commas it holds.
    brackets: list[list[int]] = []
    for place, token in enumerate(code):
        if token[0] == "\n" and (brackets or not is_indented):
            continue
        if token == ";" and is_script and not (brackets and kept[brackets[-1][0]] == "("):
            continue
        if token in ("(", "[", "{"):
            brackets.append([len(kept), 0])
        elif token == "," and brackets:
            brackets[-1][1] += 1
        elif token in (")", "]", "}") and brackets:
            start, commas = brackets.pop()
            before = kept[start - 1]
            if kept[-1] == "," and not (is_python and commas == 1 and _makes_a_tuple(before, token)):
                kept.pop()
            following = "".join(code[place + 1 : place + 2])
            leads = before in _BEFORE_VALUES or (is_python and before in _BEFORE_CONDITIONS and not commas)
            wraps = leads and len(kept) > start + 1 and _ends_statement(code[place + 1 : place + 3])
            if token == ")" and (wraps or (following == "=>" and len(kept) == start + 2)):
                del kept[start]
                continue
        kept.append(token)
    return kept[1:]


def _makes_a_tuple(before: str, closer: str) -> bool:
    """Whether the only comma matters, as in Python's `(a,)` and `table[a,]`."""
    follows_value = before in (")", "]") or (before.isidentifier() and not keyword.iskeyword(before))
    return (closer == "]" and follows_value) or (closer == ")" and not follows_value and before != "import")


def _ends_statement(rest: list[str]) -> bool:
    first, second = (*rest, "", "")[:2]
    starts_another = second in _STATEMENT_ENDS or second[0].isalpha() or second[0] in "_@$"
    return first in _STATEMENT_ENDS or (first[0] == "\n" and starts_another)


def _with_levels(code: list[str]) -> list[str]:
    """Start each statement with how deeply it is nested, however wide the steps are."""
    kept: list[str] = []
    widths: list[int] = []
    level = depth = 0
    opens_block = False
    for place, token in enumerate(code):
        following = code[place + 1] if place + 1 < len(code) else "\n"
        if token[0] == "\n" or (token == ";" and not depth):
            if following[0] == "\n":
                continue
            if token != ";":
                width = len(token.expandtabs())
                widths = [*(other for other in widths if other < width), width]
                level, opens_block = len(widths), following in _BLOCK_WORDS
            kept.append(f"\n{level}")
            continue
        kept.append(token)
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if token == ":" and opens_block and not depth and following[0] != "\n":
            level, opens_block = level + 1, False
            kept.append(f"\n{level}")
    return kept


@cache
def _lexer(language: str) -> re.Pattern[str]:
    comment = r"//.*|/\*[\s\S]*?(?:\*/|\Z)"
    comment = "#.*" if language in _HASH_COMMENTS else "--.*" if language in _DASH_COMMENTS else comment
    strings = [r'"""[\s\S]*?"""', r'"(?:\\[\s\S]|[^"\\\n])*+"']
    if language in _QUOTES_TEXT:
        strings += [r"'''[\s\S]*?'''", r"'(?:\\[\s\S]|[^'\\\n])*+'"]
    else:
        strings.append(r"'(?:\\.\w*|[^'\\\n])'")
    if language in _SCRIPTS or language == "go":
        strings.append("`[^`]*`")
    return re.compile(rf"({comment})|({'|'.join(strings)})|(\w+|\n[ \t]*|\\\n|=>|[-+*/|&=!<>:]==?|\S)")
