"""CSV and its relatives, and plain lines. Every cell of data is read by polars, whatever the file's size."""

import contextlib
import csv
import io
import itertools
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from planlock.core.errors import DataError
from planlock.data import numbers
from planlock.data.cells import could_be
from planlock.data.readers import qualtrics, quoting
from planlock.data.readers.grid import observations
from planlock.data.readers.raw import HEADER_ROWS, Raw, Request, header_score, match_headers

SEPARATORS = ",;\t| "
NO_SEPARATOR = "\x1f"
LONGEST_CELL = 1 << 30
FENCE = b"```"


@dataclass(frozen=True)
class Header:
    names: Sequence[str]
    separator: str
    score: int = 0
    rows: int = 0  # down to its last row
    lines: int = 0  # the same in lines, since a cell may hold line breaks
    end: int = 0  # and in bytes
    zone: str | None = None


def read(content: bytes, request: Request) -> Raw:
    content = request.text(content)
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if not content or content.isspace():
        return Raw(pl.DataFrame(schema=dict.fromkeys(request.headers or (), pl.String)))
    header = _find_header(content, request)
    if FENCE in content[: header.end] and (closing := content.rfind(b"\n" + FENCE, header.end - 1)) >= 0:
        content = content[: closing + 1]  # the table was copied from Markdown
    cells = _Body(content, header, request).cells()
    raw = observations(cells, header.names, header.rows + 1, request, header.zone)
    if header.separator not in (",", NO_SEPARATOR):
        _refuse_doubtful_points(raw, header.separator, request)
    return raw


def _find_header(content: bytes, request: Request) -> Header:
    """The header row and the separator that fit the declared columns best."""
    tried = []
    for separator in SEPARATORS if request.columns else SEPARATORS.strip(" "):
        header = _header(content, separator, request)
        tried.append(header)
        if request.columns and header.score == len(request.columns) and len(header.names) > 1:
            return header
    best = max(tried, key=lambda header: (header.score, 0 if header.separator == " " else len(header.names)))
    return replace(best, separator=NO_SEPARATOR) if len(best.names) == 1 else best  # its commas are its own


def _header(content: bytes, separator: str, request: Request) -> Header:
    csv.field_size_limit(LONGEST_CELL)
    file = io.BytesIO(content)
    reader = csv.reader(map(bytes.decode, file), delimiter=separator, skipinitialspace=True)
    enough = 2 if request.columns is None else len(request.columns)
    rows = []
    ends = []
    best = 0
    best_score = 0
    for index, row in enumerate(itertools.islice(reader, HEADER_ROWS + 2)):
        rows.append(row)
        ends.append((reader.line_num, file.tell()))
        if best_score < enough and (score := header_score(row, request)) > best_score:
            best = index
            best_score = score
        if best_score >= enough and index >= best + 2:
            break
    names = [name for name in rows[best] if name or separator != " "]
    last = best + qualtrics.further_header_rows(names, rows[best + 1 :])
    return Header(names, separator, best_score, last + 1, *ends[last], zone=qualtrics.zone(rows[last]))


class _Body:
    """The rows under a header."""

    def __init__(self, content: bytes, header: Header, request: Request) -> None:
        self.header = header
        self.request = request
        self.width = len(header.names)
        self.picked = match_headers(header.names, request)
        self.quoted = content.find(b'"', header.end) >= 0
        if self.quoted or content.find(b" ", header.end) >= 0:
            self.content = quoting.regular(content[header.end :], header.separator, self._line)
            self.start = self.skipped = 0
        else:  # regular as it is, so a large file is not copied
            self.content = content
            self.start = header.end
            self.skipped = header.lines

    def _line(self, index: int) -> str:
        return f"{self.request.file}, line {self.header.lines + 1 + index}"

    def _row(self, index: int) -> str:
        return f"{self.request.file}, row {self.header.rows + 1 + index}"

    def cells(self) -> pl.DataFrame:
        try:
            cells = self._parse(ragged=False)
            even = not cells.to_series(self.width - 1).has_nulls() or self._separators_add_up(cells.height)
        except pl.exceptions.PolarsError:
            cells = self._parse(ragged=True)
            even = False
        if not even:
            self._refuse_shifted_cells()
        if self.quoted and self.width > 1:
            self._refuse_swallowed_rows(cells)
        return cells

    def _parse(self, *, ragged: bool) -> pl.DataFrame:
        """The cells as text, or as numbers or levels where each is plain: that gives what casting would, sooner."""
        options: dict[str, Any] = {"has_header": False, "raise_if_empty": False, "missing_columns": "insert"}
        options |= {"separator": self.header.separator, "skip_lines": self.skipped}
        if ragged:
            options |= {"truncate_ragged_lines": True, "extra_columns": "ignore"}
        texts: dict[str, Any] = {str(index): pl.String for index in range(self.width)}
        if self.header.separator in (",", NO_SEPARATOR) and not ragged:
            numbers = {str(self.picked[header]): pl.Float64 for header in self.request.plain_numbers()}
            levels = {str(self.picked[header]): dtype for header, dtype in self.request.plain_categories().items()}
            attempts: list[dict[str, Any]] = [{**numbers, **levels}, numbers] if levels else [numbers]
            for plain in attempts:
                with contextlib.suppress(pl.exceptions.PolarsError):
                    cells = pl.read_csv(self.content, schema=texts | plain, **options)
                    if all(math.isfinite(column.sum()) for column in cells if column.dtype == pl.Float64):
                        return cells
        return pl.read_csv(self.content, schema=texts, **options)

    def _separators_add_up(self, rows: int) -> bool:
        separators = self.content.count(self.header.separator.encode(), self.start)
        return not self.quoted and separators == rows * (self.width - 1)

    def _refuse_shifted_cells(self) -> None:
        """Refuses uneven rows that could hide a cell in the wrong column. Others may lack their last fields."""
        separator = self.header.separator
        edge = re.escape(self.header.separator)
        rows = quoting.outlines(self.content[self.start :])
        counts = rows.str.count_matches(separator, literal=True) + 1
        overflowing = rows.str.contains(rf"^(?:[^{edge}]*{edge}){{{self.width}}}.*[^{edge}\s]")
        if separator == ",":
            overflowing |= self._split_numbers(rows, counts)
        if overflowing.any():
            fix = f"Quote values that hold '{separator}', such as numbers with thousands or a decimal comma."
            raise self._uneven(overflowing.arg_true()[0], counts, fix)
        if separator == " " and (short := (counts < self.width) & (rows != "")).any():
            fix = "Where spaces part the fields, an empty one cannot be placed: write NA in it."
            raise self._uneven(short.arg_true()[0], counts, fix)

    def _uneven(self, index: int, counts: pl.Series, fix: str) -> DataError:
        usual = "other rows have fewer" if counts[index] == self.width else f"the header has {self.width}"
        return DataError(f"{self._row(index)}: there are {counts[index]} fields where {usual}. {fix}")

    def _split_numbers(self, rows: pl.Series, counts: pl.Series) -> pl.Series:
        """The rows that are longer than others, as they would be if a number such as 1,260 were not quoted."""
        numeric = {self.picked[header] for header in self.request.of_type("number", "binary")}
        widths = counts.filter(rows.str.contains(r"\d") & (counts > 1))
        shortest = widths.sort()[0] if len(widths) else self.width
        split = pl.repeat(False, len(rows), eager=True)
        for column in range(max(self.picked.values(), default=-1) + 1):
            whole = rf"^(?:[^,]*,){{{column}}}-?\d{{1,3}},"
            thousands = rows.str.contains(whole + r"\d{3}(\.\d+)?(,|$)")
            if shortest <= self.width:
                split |= (counts > self.width) & rows.str.contains(whole + r"\d+(\.\d+)?(,|$)")
            if column in numeric and column + 1 not in numeric:
                every_row = shortest > self.width and thousands.sum() == len(widths)
                split |= thousands & ((counts > shortest) | every_row)
        return split

    def _refuse_swallowed_rows(self, cells: pl.DataFrame) -> None:
        """Refuses a field whose lines look like rows: two stray quotes make one field of the rows between them."""
        if self.content.count(b"\n") <= cells.height:
            return
        texts = [column.str.contains("\n", literal=True) for column in cells if column.dtype == pl.String]
        for index in pl.select(pl.any_horizontal(texts)).to_series().arg_true():
            row = self.header.separator.join("" if cell is None else str(cell) for cell in cells.row(index))
            lines = [line.split(self.header.separator) for line in row.split("\n") if line]
            if len(lines) > 1 and all(len(fields) == self.width for fields in lines) and self._fit(lines[1:]):
                raise DataError(
                    f"{self._row(index)}: a quote opens here and closes on a later line, and what lies between looks "
                    "like rows. Remove the stray quotes. If it is one text, save the data as JSON Lines or Parquet."
                )

    def _fit(self, lines: Sequence[Sequence[str]]) -> bool:
        """Whether most of them have a number, an id or a level wherever one is declared, and are not prose."""
        columns = {header: column for header, column in (self.request.columns or {}).items() if column.type != "text"}
        fitting = [
            all(could_be(fields[self.picked[header]].strip(), column) for header, column in columns.items())
            and not any(field.startswith(" ") for field in fields)
            for fields in lines
        ]
        return bool(columns) and 2 * sum(fitting) >= len(lines)


def _refuse_doubtful_points(raw: Raw, separator: str, request: Request) -> None:
    """Refuses a number such as 1.260: where commas do not part the fields, it may be over a thousand."""
    columns = [raw.frame[header] for header in request.plain_numbers()]
    if doubt := numbers.doubtful_point(columns, unless_even=separator != ";"):
        header, index = doubt
        raise DataError(
            f"{request.file}, row {raw.row_number(index)}, column {header}: '{raw.frame[header][index]}' is ambiguous: "
            "its mark could be decimal or separate thousands. Give the column `format: decimal_comma` or "
            "`format: decimal_point`."
        )


def read_lines(content: bytes, request: Request) -> Raw:
    text = request.text(content).decode().replace("\r\n", "\n")
    segments = text.removesuffix("\n").split("\n") if text else []
    cells = pl.DataFrame({"line": range(1, len(segments) + 1), "text": pl.Series(segments, dtype=pl.String)})
    picked = match_headers(cells.columns, request)
    return Raw(cells.select(pl.nth(index).alias(header) for header, index in picked.items()))
