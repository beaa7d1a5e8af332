"""Bytes to text, and the sense in which two names are the same."""

import unicodedata


def to_utf8(content: bytes) -> bytes:
    """From UTF-8, UTF-16 with its byte order mark, or Windows-1252."""
    if content.isascii():  # most files; spares two copies of a large one, and an import
        return content
    from bs4.dammit import UnicodeDammit

    return (UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or "").encode()


def fold(name: str) -> str:
    """Without what people do not see or do not mean: letter case, stray spaces, and how an accent was composed."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
