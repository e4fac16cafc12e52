"""The head of a definition, on one line."""

import re

from memory_mcp.codebase.syntax.facts import Symbol

_MAX_LINES = 30
_MAX_CHARACTERS = 240
_MARK = re.compile(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|[()\[\]{}\n]|(?<=\s)(?:#|//|--) .*""")


def signature(lines: list[str], symbol: Symbol) -> str:
    """Return the text from the line with the name to the body, or to the first line end outside brackets."""
    text = "\n".join(lines[symbol.line - 1 : min(symbol.end, symbol.line + _MAX_LINES)]) + "\n"
    if symbol.kind == "section":
        return text.partition("\n")[0][:_MAX_CHARACTERS]
    head, depth, position = "", 0, 0
    for match in _MARK.finditer(text):
        mark = match[0]
        head += text[position : match.start()]
        position = match.end()
        if mark[0] in "#/-":
            continue
        if depth <= 0 and (mark == "\n" or (mark == "{" and not head.endswith(("interface", "struct")))):
            break
        depth += (mark in ("(", "[", "{")) - (mark in (")", "]", "}"))
        head += mark
    head = re.sub(r"(?<=[(\[]) |,? (?=[)\]])", "", " ".join(head.split())).removesuffix(" do").rstrip(":;= ")
    return head if len(head) <= _MAX_CHARACTERS else f"{head[:_MAX_CHARACTERS]}…"
