"""The one way from a file's bytes to its text."""


def decode(data: bytes) -> str:
    """Return the text without a byte-order mark, every line ending in a line feed."""
    if not data:
        return ""
    from bs4.dammit import UnicodeDammit

    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "iso-8859-1"]).unicode_markup or ""
    return text.replace("\r\n", "\n").replace("\r", "\n")
