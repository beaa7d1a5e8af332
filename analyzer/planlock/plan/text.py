"""Bytes to text, and the sense in which two names are the same."""

import unicodedata


def to_utf8(content: bytes, encoding: str | None = None) -> bytes:
    """The content as UTF-8. Raises UnicodeError.

    It is read in this encoding, or else as UTF-8, UTF-16 with its byte order mark, or Windows-1252.
    """
    if encoding:
        return content.decode(encoding).removeprefix("\ufeff").encode()
    if content.isascii():  # most files; spares two copies of a large one, and an import
        return content
    from bs4.dammit import UnicodeDammit

    # Any bytes are Latin-1, so the library never gets as far as the guessers that happen to be installed.
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252", "latin-1"])
    if decoded.original_encoding == "latin-1":
        raise UnicodeError("it is not UTF-8, UTF-16 or Windows-1252")
    return (decoded.unicode_markup or "").encode()


def fold(name: str) -> str:
    """The name without what people do not see or mean: letter case, stray spaces, and how an accent was composed."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
