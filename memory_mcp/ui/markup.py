"""Notes and code as HTML. Nothing else in the page makes `Markup` from users' text.

A person must see all that an agent reads, so nothing in a note may render as nothing.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token as MarkdownToken
from markupsafe import Markup, escape
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.lexers.special import TextLexer
from pygments.token import (
    Comment,
    Generic,
    Keyword,
    Name,
    Number,
    Operator,
    String,
    _TokenType,
    is_token_subtype,
)
from pygments.util import ClassNotFound

# Controls, characters of no width, and those that reorder text. The joiners that scripts need are not here.
_UNSEEN = re.compile(
    r"[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e01ef]"
)
_LETTER = re.compile(r"[^\W\d_]")

_COLOURS = [
    (Comment, "comment"),
    (String, "string"),
    (Number, "number"),
    (Keyword, "keyword"),
    (Operator.Word, "keyword"),
    (Name.Function, "name"),
    (Name.Class, "name"),
    (Name.Decorator, "name"),
    (Name.Tag, "name"),
    (Name.Builtin, "number"),
    (Generic.Heading, "name"),
    (Generic.Subheading, "name"),
]


def visible(text: str) -> str:
    return _UNSEEN.sub(lambda match: ascii(match[0])[1:-1], text)


def markdown(text: str) -> Markup:
    tokens = _MARKDOWN.parse(text := visible(text))
    # Markdown drops a row's surplus cells, and whatever is nested too deeply.
    if len(_LETTER.findall(text)) > sum(len(_LETTER.findall(token.content + token.info)) for token in tokens):
        return Markup("<pre>{}</pre>").format(text)
    return Markup(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def source_lines(text: str, path: str) -> list[Markup]:
    """Return a file's text, highlighted, a line at a time."""
    return _highlighted(visible(text), _lexer_for_file(PurePosixPath(path).name))


def diff_lines(diff: str, path: str) -> list[tuple[str, Markup]]:
    """Return the lines of a unified diff's hunks, each as its first character and the highlighted rest."""
    lines = diff.removesuffix("\n").split("\n")
    lines = lines[next((place for place, line in enumerate(lines) if line.startswith("@@")), 0) :]
    # Each side is highlighted as one text, so that a string which both hold does not run on.
    old, new = (
        source_lines("\n".join(line[1:] if line[:1] in marks else "" for line in lines), path)
        for marks in ("- ", "+ ")
    )
    sides = {"-": old, "+": new, " ": new}
    return [
        (line[:1], sides[line[0]][place] if line[:1] in sides else escape(visible(line)))
        for place, line in enumerate(lines)
    ]


def _highlighted(text: str, lexer: Lexer) -> list[Markup]:
    lines: list[list[str]] = [[]]
    # Unlike `get_tokens`, this leaves the text as it is, so lines keep their numbers.
    for _, kind, value in lexer.get_tokens_unprocessed(text + "\n"):
        colour = _colour(kind)
        for place, piece in enumerate(value.split("\n")):
            if place:
                lines.append([])
            lines[-1].append(f'<span class="t-{colour}">{escape(piece)}</span>' if colour else escape(piece))
    return [Markup("".join(line)) for line in lines[:-1]]


@lru_cache
def _colour(kind: _TokenType) -> str | None:
    return next((colour for family, colour in _COLOURS if is_token_subtype(kind, family)), None)


@lru_cache(maxsize=1024)
def _lexer_for_file(name: str) -> Lexer:
    # Finding a lexer takes milliseconds, so all files of one extension share a look-up.
    if (suffix := PurePosixPath(name).suffix) and name != (usual := f"file{suffix}"):
        return _lexer_for_file(usual)
    try:
        # A symbol's text has no opening `<?php`.
        return get_lexer_for_filename(name, startinline=True)
    except ClassNotFound:
        return TextLexer()


@lru_cache
def _lexer_named(language: str) -> Lexer:
    try:
        return get_lexer_by_name(language, startinline=True)
    except ClassNotFound:
        return TextLexer()


class _Renderer(RendererHTML):
    def fence(self, tokens: Sequence[MarkdownToken], idx: int, options: Any, env: Any) -> str:
        info = tokens[idx].info.strip()
        lines = _highlighted(tokens[idx].content.removesuffix("\n"), _lexer_named(info.partition(" ")[0]))
        return Markup('<pre data-info="{}"><code>{}</code></pre>').format(info, Markup("\n").join(lines))

    def renderAttrs(self, token: MarkdownToken) -> str:  # type: ignore[override]  # noqa: N802
        # The content security policy allows no inline style, which is how table cells are aligned.
        if style := token.attrs.pop("style", None):
            token.attrs["class"] = str(style).removeprefix("text-align:")
        return super().renderAttrs(token)


# Without `link`, `image` and `reference`, an address is shown rather than hidden behind a label or fetched.
# Without `entity`, no unseen character can be written by its number.
_MARKDOWN = MarkdownIt("js-default", {"breaks": True}, renderer_cls=_Renderer).disable(
    ["link", "image", "reference", "entity"]
)
