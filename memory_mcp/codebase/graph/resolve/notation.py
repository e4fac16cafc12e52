"""Take apart the text of expressions and types. The forms that matter look alike in every language."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple


class Step(NamedTuple):
    # The first four start a chain, `type` with an instance of it. `pick` takes one of a tuple, and `enter`
    # what a context manager gives.
    action: Literal["name", "type", "literal", "module", "member", "call", "element", "pick", "enter"]
    text: str = ""


Chain = tuple[Step, ...]


class TypeName(NamedTuple):
    # Dotted. Empty for a list or a map, `()` for a tuple, `=>` for a function and `{}` for a list of fields.
    name: str
    arguments: tuple[str, ...] = ()


_STRING = r"""(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`)"""
_BRACKET = re.compile(_STRING + r"|[()\[\]{}]")
_ANY_BRACKET = re.compile(r"[-=]>|[()\[\]{}<>,;\n|&]")
_NAME = r"[$@]*[^\W\d][\w$']*"
_PREFIX = re.compile(r"(?:\s+|(?:await|try[?!]?|mut|yield|clone|return)\s|[&*\\]|::)*")
_HEAD = re.compile(rf"{_NAME}|\$\d")
_LITERAL = re.compile(rf"[a-zA-Z$@]{{0,2}}{_STRING}|-?\d\w*(?:\.\d+)?|/.+/[a-z]*(?=$|\.)")
_REQUIRE = re.compile(rf"(?:require|@?import) ?(?:\(({_STRING})\)|({_STRING}))")
_NEW = re.compile(r"new\s+\\?([\w$.:\\]+(?:<[^()]*>)?)\s*")
_MEMBER = re.compile(rf"\s*(?:[?&]?\.|\??->|::?|\\)\s*(#?{_NAME}(?:[?!](?![.(=]))?)")
# What changes nothing for our purpose: `!`, `?`, `.await` and type arguments.
_FILLER = re.compile(
    r"\s*(?:\.await\b|\.[?*]|!+(?!=)|\?\.(?=[(\[])|\?(?![?.:>-])|(?:::)?<[^()]*?>(?=\s*[({]|::))"
)
_CAST = re.compile(r"\s+as[?!]?\s+(?!const\b)(?:unknown as |any as )?(.+)", re.DOTALL)
_OTHERWISE = re.compile(r"\s*(?:\|\||\?\?|\?:|or\b|orelse\b|catch\b)")
_MAKERS = re.compile(
    r"(?:std::)?make_(?:unique|shared)<(.+?)>(?=\()|(?:new|make|(?:typing\.|t\.)?cast)\((.+)\)$"
)
_CONTAINER = re.compile(r"\[\w*\][\w.*\[]|map\[")
_NOTHING = frozenset({"None", "null", "nil", "undefined", "nullptr", "NULL", "void", "never", "false"})

_QUALIFIERS = re.compile(
    r"""(?:[\s:*&?!^@\\"]|\.\.\.|->|'\w+\s|'|"""
    r"(?:const|mut|dyn|impl|struct|enum|union|typename|readonly|final|inout|some|any|ref|typeof)\s)*"
)
_TYPE_NAME = re.compile(r"[\w$]+(?:(?:\.|::|\\)[\w$]+)*")


@lru_cache(maxsize=1 << 14)
def chain_of(text: str) -> Chain:
    """Return the steps of an expression such as `a.b(c)[0]`, or none if it has another form."""
    if picked := re.match(r"#(\d) (.*)", text, re.DOTALL):
        place, values = int(picked[1]), split(picked[2], ",", angles=False)
        if len(values) > 1:
            return chain_of(values[place]) if place < len(values) else ()
        return (*chain, Step("pick", picked[1])) if (chain := chain_of(picked[2])) else ()
    if text.startswith("with "):
        return (*chain, Step("enter")) if (chain := chain_of(text[5:])) else ()
    steps, at = _start(text, _end(_PREFIX, text, 0))
    while steps and at < len(text):
        following = text[at:].lstrip()
        if match := _FILLER.match(text, at):
            at = match.end()
        elif match := _MEMBER.match(text, at):
            steps.append(Step("member", match[1]))
            at = match.end()
        elif following.startswith(("(", "[", "{", ".(")):
            opening = len(text) - len(following.lstrip("."))
            at = _closing(text, opening)
            if following[0] == ".":
                steps = [Step("type", text[opening + 1 : at - 1])]
            elif following[0] != "{" or steps[-1].action not in ("call", "type"):
                steps.append(Step("element" if following[0] == "[" else "call"))
        elif match := _CAST.match(text, at):
            return (Step("type", match[1]),)
        elif not following or _OTHERWISE.match(text, at):
            break
        else:
            return ()
    return tuple(steps)


def _start(text: str, at: int) -> tuple[list[Step], int]:
    if match := _REQUIRE.match(text, at):
        return [Step("module", (match[1] or match[2])[1:-1])], match.end()
    if match := _LITERAL.match(text, at):
        return [Step("literal")], match.end()
    if match := _MAKERS.match(text, at):
        made = Step("type", match[1] or split(match[2], ",")[0])
        return [made], _closing(text, match.end()) if match[1] else match.end()
    if match := _NEW.match(text, at):
        end = match.end()
        return [Step("type", match[1])], _closing(text, end) if text.startswith("(", end) else end
    if _CONTAINER.match(text, at):
        written, brace, _ = text[at:].partition("{")
        return [Step("type", written)], _closing(text, at + len(written)) if brace else len(text)
    if match := _HEAD.match(text, at):
        return ([] if match[0] in _NOTHING else [Step("name", match[0])]), match.end()
    if text.startswith(("[", "{"), at):
        return [Step("literal", text[at])], _closing(text, at)
    if text.startswith("(", at):
        end = _closing(text, at)
        if _HEAD.match(text[end:].lstrip()) and not _CAST.match(text, end):
            return [Step("type", text[at + 1 : end - 1])], len(text)
        return list(chain_of(text[at + 1 : end - 1])), end
    return [], at


@lru_cache(maxsize=1 << 14)
def types_of(text: str) -> tuple[TypeName, ...]:
    """Return the members of a union or an intersection, or the one type, leaving out null."""
    text = text[_end(_QUALIFIERS, text, 0) :].rstrip("?!*& \n\"'")
    if len(parts := split(text, "|&")) > 1:
        return tuple(name for part in parts for name in types_of(part))
    if text.endswith("[]"):
        return (TypeName("", (text[:-2],)),)
    if text.startswith(("[", "map[")):
        end = _closing(text, opening := text.index("["))
        # `[]T` and `map[K]V`, or else `[T]` and `[K: V]`.
        return (TypeName("", (text[end:] or text[opening + 1 : end - 1].rpartition(": ")[2],)),)
    if text.startswith("(") and _closing(text, 0) == len(text):
        # Go's results may have names.
        parts = [re.sub(r"^(?!chan\b|dyn\b)\w+\s+(?=[\w*\[])", "", part) for part in split(text[1:-1], ",")]
        return types_of(parts[0]) if len(parts) == 1 else (TypeName("()", tuple(parts)),)
    if text.startswith("{"):
        return (TypeName("{}", tuple(split(text[1:-1], ",;\n"))),)
    if text.startswith(("(", "func(")):
        result = text[_closing(text, text.index("(")) :]
        return (TypeName("=>", (result.strip().removeprefix("=>"),)),)
    match = _TYPE_NAME.match(text)
    if not match or match[0] in _NOTHING:
        return ()
    name, rest = match[0].replace("::", ".").replace("\\", "."), text[match.end() :].strip()
    if rest.startswith("!"):
        return types_of(rest)
    if rest.startswith(("extends", "is ")):
        return ()
    return (TypeName(name, tuple(split(rest[1:-1], ",")) if rest.startswith(("<", "[")) else ()),)


def split(text: str, separators: str, angles: bool = True) -> list[str]:
    """Split at separators that are outside all brackets."""
    parts, depth, start = [], 0, 0
    for match in _ANY_BRACKET.finditer(text):
        mark = match[0]
        if mark in ("<", ">") and not angles:
            continue
        depth += (mark in ("(", "[", "{", "<")) - (mark in (")", "]", "}", ">"))
        if mark in separators and not depth:
            parts.append(text[start : match.start()])
            start = match.end()
    return [part.strip() for part in (*parts, text[start:]) if part.strip()] or [""]


def _closing(text: str, opening: int) -> int:
    """Return the position after the bracket that closes the one at `opening`."""
    depth = 0
    for match in _BRACKET.finditer(text, opening):
        depth += (match[0] in "([{") - (match[0] in ")]}")
        if not depth:
            return match.end()
    return len(text)


def _end(pattern: re.Pattern[str], text: str, at: int) -> int:
    match = pattern.match(text, at)
    return match.end() if match else at
