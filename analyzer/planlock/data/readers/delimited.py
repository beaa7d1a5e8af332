"""CSV and its relatives, and plain lines."""

import contextlib
import csv
import io
import itertools
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import polars as pl

from planlock.data.readers.raw import (
    HEADER_ROWS,
    Raw,
    Request,
    header_score,
    match_headers,
    qualtrics_rows,
    refuse_totals,
    without_blank_rows,
)
from planlock.errors import DataError
from planlock.plan.text import to_utf8

SEPARATORS = ",;\t| "
LONGEST_CELL = 1 << 30
SMALL = 4096  # bytes; below this, starting polars' reader costs more than it saves


class Header(NamedTuple):
    score: int
    names: list[str]
    separator: str
    rows: int  # down to the last row of the header
    lines: int  # the same in lines, since a cell may hold line breaks
    zone: str | None


def _rows(content: bytes, separator: str) -> Any:
    csv.field_size_limit(LONGEST_CELL)
    lines = (line.decode() for line in io.BytesIO(content))
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _header(content: bytes, separator: str, request: Request) -> Header:
    reader, rows, lines = _rows(content, separator), [], []
    best, score = 0, 0
    for row in itertools.islice(reader, HEADER_ROWS + 2):
        rows.append(row)
        lines.append(reader.line_num)
        if request.headers is not None and score == len(request.headers):
            if len(rows) > best + 2:
                break
        elif (found := header_score(row, request)) > score and (request.headers is not None or score < 2):
            best, score = len(rows) - 1, found
    if not rows:
        return Header(0, [], separator, 0, 0, None)
    last = best + qualtrics_rows(rows[best + 1 :])
    zone = re.search(r'"timeZone":"([\w/+-]+)"', "".join(rows[last])) if last > best else None
    return Header(score, rows[best], separator, last + 1, lines[last], zone and zone[1])


def _find_header(content: bytes, request: Request) -> Header:
    """The declared columns tell which row is the header, and what separates the fields."""
    tried = []
    for separator in SEPARATORS if request.headers else SEPARATORS.strip(" "):
        tried.append(header := _header(content, separator, request))
        if request.headers and header.score == len(request.headers) and len(header.names) > 1:
            return header
    best = max(tried, key=lambda header: (header.score, len(header.names) * (header.separator != " ")))
    return best._replace(separator="\x1f") if len(best.names) == 1 else best  # one column: its commas are its own


def read(content: bytes, request: Request) -> Raw:
    content = to_utf8(content)
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if not content or content.isspace():
        return Raw(pl.DataFrame(schema=dict.fromkeys(request.headers or (), pl.String)))
    header = _find_header(content, request)
    picked = match_headers(header.names, request)
    cells = _cells(content, header, picked, request)
    return refuse_totals(without_blank_rows(cells, picked, header.rows + 1, header.zone), cells, request)


def _cells(content: bytes, header: Header, picked: Mapping[str, int], request: Request) -> pl.DataFrame:
    as_text: dict[str, Any] = {str(index): pl.String for index in range(len(header.names))}
    as_numbers = as_text | {str(picked[name]): pl.Float64 for name in request.plain}
    # polars is fast, but takes quotes only where RFC 4180 puts them, and needs every row to fit the header.
    if header.separator != " " and len(content) > SMALL and not _stray_quote(content, header.separator):
        for schema in as_numbers, as_text:
            with contextlib.suppress(pl.exceptions.PolarsError):
                return pl.read_csv(
                    content, has_header=False, separator=header.separator, skip_lines=header.lines, schema=schema
                )
    return pl.DataFrame(_typed_by_hand(content, header, request), schema=as_text, orient="row")


def _stray_quote(content: bytes, separator: str) -> bool:
    """Whether a quote stands inside a field, or after a space that follows a separator."""
    if b'"' not in content:
        return False
    edge = re.escape(separator)
    return bool(pl.Series([content]).cast(pl.String).str.contains(f'[^\\n"{edge}]"[^\\n"{edge}]|{edge} +"').item())


def _typed_by_hand(content: bytes, header: Header, request: Request) -> list[list[str | None]]:
    rows: list[list[str | None]] = []
    width, reader = len(header.names), _rows(content + b"\n\x00", header.separator)
    for number, row in enumerate(itertools.islice(reader, header.rows, None), header.rows + 1):
        if row == ["\x00"]:
            return rows
        if any(cell.strip() for cell in row[width:]):
            raise DataError(
                f"{request.file}, row {number}: there are {len(row)} fields where the header has {width}. Quote values "
                f"that hold '{header.separator}', such as numbers with a decimal comma."
            )
        rows.append([cell or None for cell in row[:width]] + [None] * (width - len(row)))
    raise DataError(
        f"{request.file}, row {header.rows + len(rows)}: a quote opens and never closes. Close it, or remove it."
    )


def read_lines(content: bytes, request: Request) -> Raw:
    text = to_utf8(content).decode().replace("\r\n", "\n")
    segments = text.removesuffix("\n").split("\n") if text else []
    cells = pl.DataFrame({"line": range(1, len(segments) + 1), "text": pl.Series(segments, dtype=pl.String)})
    picked = match_headers(cells.columns, request)
    return Raw(cells.select(pl.nth(index).alias(header) for header, index in picked.items()))
