"""What a file says about itself, in any language's comments or in none."""

import re

PROSE_WORDS = 40
_OPENING_CHARACTERS = 12_000

_LEGAL = re.compile(r"licen[cs]e|copyright|warrant|redistribut|permission is|all rights", re.IGNORECASE)
_JOINING_WORD = re.compile(r" (?:the|an?|of|to|for|and|that|is|with|by) [A-Za-z]")
_CODE = re.compile(r"[={]|[;:(]\s*$|^\s*(?:import|from|using|use|for|if|return|raise|throw) ")
_WORD = re.compile(r"[A-Za-z][\w'-]*[.,]?")


def opening_prose(text: str) -> str:
    """Return the first lines that read as English, which are mostly the comments on the file and its type."""
    words: list[str] = []
    for paragraph in text[:_OPENING_CHARACTERS].split("\n\n"):
        if not _JOINING_WORD.search(paragraph) or _LEGAL.search(paragraph):
            continue
        for line in paragraph.split("\n"):
            if _JOINING_WORD.search(line) and not _CODE.search(line):
                words += _WORD.findall(line)
                if len(words) >= PROSE_WORDS:
                    return " ".join(words[:PROSE_WORDS])
    return " ".join(words)
