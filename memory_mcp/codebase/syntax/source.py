"""The text of syntax nodes, cut down to what resolving a name needs."""

import re

from tree_sitter import Node

# An expression up to this many bytes is kept as written.
_SHORT = 72
# One that is longer than this even without its arguments is given up.
_LONG = 320
UNKNOWN = "?"

_BRACKETS = {ord("("): "()", ord("["): "[]", ord("{"): "{}"}
_SPACE = re.compile(r"\s+")
_GENERICS = re.compile(r"<[^<>]*>|\[[^\[\]]*\]|\([^()]*\)")
_SEPARATOR = re.compile(r"\s*(?:::|[.\\:])\s*")
# `a::b(c(d))?.e.` read from its end.
_CHAIN_BACKWARDS = re.compile(
    rb"(?:\.(?!\.)\s*|::)((?:(?:[?\w@]+|\)(?:[^()]|\)[^()]*\()*+\(|\][^\[\]]*\[)(?:\.(?!\.)\s*|::)?)*+)"
)
_DECORATION = re.compile(r"^(?:[\s*&]|(?:mut|dyn|const)\s|'\w+\s)+")


class Source:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self._shortened: dict[int, str] = {}

    def text(self, node: Node) -> str:
        return self.data[node.start_byte : node.end_byte].decode(errors="replace")

    def type(self, node: Node) -> str:
        at, until = node.byte_range
        if until - at > _LONG:
            return self.expression(node)
        return self.data[at:until].decode(errors="replace")

    def path(self, node: Node) -> str:
        """Return a possibly qualified name with its levels joined by dots: `*a::B<T>` is `a.B`."""
        text = self.text(node)
        if text.isidentifier():
            return text
        text, removed = _DECORATION.sub("", text[:_LONG]), 1
        while removed:
            text, removed = _GENERICS.subn("", text)
        return _SEPARATOR.sub(".", text).strip(". \n")

    def expression(self, node: Node) -> str:
        """Return an expression, without what its brackets hold if it is long."""
        at, until = node.byte_range
        if until - at <= _SHORT:
            return self.data[at:until].decode(errors="replace")
        # Each call of a chain has the one before it as its receiver, so what was shortened is kept.
        self._shortened[node.id] = text = self._shorten(node)
        return text

    def before(self, at: int) -> str:
        """Return the receiver of the name at an offset, where the grammar has no node for it."""
        backwards = self.data[max(0, at - _LONG) : at][::-1]
        if not (match := _CHAIN_BACKWARDS.match(backwards)):
            return ""
        is_whole = match[1] and backwards[match.end() : match.end() + 1] not in b".:)]>"
        return match[1][::-1].decode(errors="replace") if is_whole else UNKNOWN

    def _shorten(self, root: Node) -> str:
        text, position, pending = "", root.start_byte, [root]
        for _ in range(_LONG):
            if not pending:
                return text if len(text) <= _LONG else UNKNOWN
            node = pending.pop()
            at, until = node.byte_range
            if at == until or node.is_extra:
                continue
            if node.id in self._shortened:
                piece = self._shortened[node.id]
            elif until - at <= _SHORT // 3 or node.child_count == 0:
                piece = _SPACE.sub(" ", self.text(node)[:_SHORT])
            elif self.data[at] in _BRACKETS and node.child(0).child_count == 0:
                piece = _BRACKETS[self.data[at]]
            elif self.data[at] in b"\"'`" and self.data[until - 1] == self.data[at]:
                piece = '""'
            elif node.child_count > 12:
                break
            else:
                pending += reversed(node.children)
                continue
            text += f" {piece}" if at > position else piece
            position = until
        return UNKNOWN
