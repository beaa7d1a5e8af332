"""Brings the rows of a CSV to the strict form of RFC 4180, which is the only one that polars reads aright."""

import re
from collections.abc import Callable

import polars as pl

from planlock.core.errors import DataError

QUOTED = r'"(?:[^"]|"")*"'


def regular(rows: bytes, separator: str, place: Callable[[int], str]) -> bytes:
    """The rows with no spaces before a field, and each field quoted that holds a quote. `place` names a line from 0."""
    edge = re.escape(separator)
    rows = rows if rows.endswith(b"\n") else rows + b"\n"
    strict = rf'\A(?:(?:{QUOTED}|[^ "{edge}\n][^"{edge}\n]*|)[{edge}\n])*\z'
    if separator != " " and _as_cell(rows).str.contains(strict).item():
        return rows
    text = _as_cell(_requoted(rows, separator, place) if b'"' in rows else rows)
    text = text.str.replace_all(rf"(?m)({QUOTED})|(^|{edge}) +", "${1}${2}")
    if separator == " ":
        text = text.str.replace_all(rf"({QUOTED})| (\n)", "${1}${2}")
    return bytes(text.cast(pl.Binary).item())


def _as_cell(content: bytes) -> pl.Series:
    """The content as one cell, for the regular expressions of polars, which take linear time."""
    return pl.Series([content]).cast(pl.String)


def _requoted(rows: bytes, separator: str, place: Callable[[int], str]) -> bytes:
    edge = re.escape(separator)
    padding = "" if separator == " " else " *+"
    with_quote = (
        rf'(?<![^{edge}\n]){padding}(?:(?P<quoted>"(?:[^"]++|"")*+"){padding}(?=[{edge}\n])'
        rf'|(?P<bare>[^{edge}\n"]*+"[^{edge}\n]*+))'
    )

    def quoted(field: re.Match[bytes]) -> bytes:
        bare = field["bare"]
        if not bare:
            return field["quoted"]
        if bare.startswith(b'"') and bare.count(b'"') % 2:
            line = rows.count(b"\n", 0, field.start())
            raise DataError(
                f"{place(line)}: a quote opens a field and never closes it, so that rows would run together. Close "
                'it, or remove it. Within a quoted field, a quote is written "".'
            )
        return b'"%s"' % bare.replace(b'"', b'""')

    return re.sub(with_quote.encode(), quoted, rows)


def outlines(rows: bytes) -> pl.Series:
    """Each row of regular text on one line, with a letter in the place of each quoted field."""
    text = _as_cell(rows.removesuffix(b"\n")).str.replace_all(QUOTED, "q")
    return text.str.split("\n").item()  # type: ignore[no-any-return]
