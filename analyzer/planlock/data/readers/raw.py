"""What a reader is asked for and what it gives, and how headers are matched."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import polars as pl

from planlock.core.errors import DataError, listing, suggestion
from planlock.plan.data_schema import Column
from planlock.plan.text import fold, to_utf8

MOST_UNPACKED = 4_000_000_000
MOST_RATIO = 200
ALWAYS_UNPACKED = 250_000_000
HEADER_ROWS = 100  # how far down a header is looked for


@dataclass(frozen=True)
class Request:
    file: str
    columns: Mapping[str, Column] | None  # by header; None asks for every column, to draft a plan from
    sheet: str | None = None
    encoding: str | None = None
    lenient: bool = False  # a cell without a usable value is missing
    governed: frozenset[str] = frozenset()  # the headers by which the plan's own rules leave rows out
    siblings: Mapping[str, bytes] = field(default_factory=dict)  # every file that is read with this one
    rows: str | None = None  # the path to them, in a JSON file
    table: str | None = None
    experiment: str | None = None
    every_run: bool = False  # of a tracker, and not only those that finished

    @property
    def headers(self) -> list[str] | None:
        return None if self.columns is None else list(self.columns)

    def wants(self, header: str) -> bool:
        return self.columns is None or header in self._folded

    @cached_property
    def _folded(self) -> set[str]:
        return set(map(fold, self.columns or ()))

    def of_type(self, *types: str) -> list[str]:
        """The headers that are declared so."""
        return [header for header, column in (self.columns or {}).items() if column.type in types]

    def plain_numbers(self) -> list[str]:
        """The headers whose numbers need no codes or format."""
        columns = self.columns or {}
        return [header for header in self.of_type("number") if not (columns[header].codes or columns[header].format)]

    def plain_categories(self) -> dict[str, pl.Enum]:
        """The headers whose levels need no codes, with their types."""
        columns = (self.columns or {}).items()
        return {header: pl.Enum(column.levels) for header, column in columns if column.levels and column.is_plain}

    def text(self, content: bytes) -> bytes:
        """The file as UTF-8."""
        try:
            decoded = to_utf8(content, self.encoding)
        except UnicodeError:
            tried = self.encoding or "UTF-8, UTF-16 or Windows-1252"
            raise DataError(
                f"{self.file} is not text in {tried}. Save it as UTF-8, or name its encoding with the plan's "
                "`encoding`. If it is no text at all, check the plan's `format`."
            ) from None
        if b"\0" in decoded[:1024]:
            raise DataError(
                f"{self.file} is not a text file: it may be a database or a workbook under another name. Check the "
                "plan's `format`. If it is UTF-16 without a byte order mark, add `encoding: utf-16-le`."
            )
        return decoded


@dataclass(frozen=True)
class Evaluation:
    """What tells one run of a harness from another."""

    model: str
    task: str
    items: Mapping[str, str | None]  # their ids, and hashes of their content
    mismatch: str  # the refusal where another run has another item under the same id; with {id}, {task} and {files}


@dataclass(frozen=True)
class Raw:
    frame: pl.DataFrame  # a column for each header that was found
    first_row: int = 1  # as the user's editor counts
    row_numbers: pl.Series | None = None  # from 0, where rows were skipped
    zone: str | None = None  # of times that name none
    evaluation: Evaluation | None = None
    disowned: pl.Series | None = None  # the rows that the tool which wrote the file marks as no observations
    disowned_as: str = ""
    labels: Mapping[str, str] = field(default_factory=dict)  # by header, where the file has them
    value_labels: Mapping[str, Mapping[float | str, str]] = field(default_factory=dict)

    def row_number(self, index: int) -> int:
        return self.first_row + (index if self.row_numbers is None else int(self.row_numbers[index]))

    def only(self, rows: pl.Series) -> Self:
        """A copy with only the rows where `rows` is true."""
        if rows.all():
            return self
        numbers = rows.arg_true() if self.row_numbers is None else self.row_numbers.filter(rows)
        disowned = None if self.disowned is None else self.disowned.filter(rows)
        return replace(self, frame=self.frame.filter(rows), row_numbers=numbers, disowned=disowned)


def unpacked_limit(content: bytes) -> int:
    return min(MOST_UNPACKED, max(ALWAYS_UNPACKED, MOST_RATIO * len(content)))


def too_large(request: Request) -> DataError:
    limit = f"{MOST_UNPACKED / 1e9:g} GB, or {MOST_RATIO} times its own size"
    return DataError(f"{request.file} unpacks to more than the limit ({limit}). Unpack it, or split it.")


def match_headers(present: Sequence[str], request: Request) -> dict[str, int]:
    """Where each wanted header stands. An exact match settles a tie between spellings."""
    by_fold: dict[str, list[int]] = {}
    for index, header in enumerate(present):
        by_fold.setdefault(fold(header), []).append(index)
    if request.headers is None:
        return {present[places[0]].strip(): places[0] for name, places in by_fold.items() if name}
    if absent := [header for header in request.headers if fold(header) not in by_fold]:
        raise missing_columns(request.file, absent, [header for header in present if header.strip()])
    matched = {}
    for header in request.headers:
        places = by_fold[fold(header)]
        places = [index for index in places if present[index] == header] or places
        if len(places) > 1:
            raise DataError(
                f"{request.file}: the header '{header}' is repeated, in columns "
                f"{listing(index + 1 for index in places)}. "
                "Rename one in the file; the column's `from` can then name the one to read."
            )
        matched[header] = places[0]
    return matched


class MissingColumnsError(DataError):
    absent: Sequence[str]
    present: Sequence[str]


def missing_columns(file: str, absent: Sequence[str], present: Sequence[str]) -> DataError:
    hint = suggestion(absent[0], [name[:60] for name in present]).replace("Choose from", "It has")
    error = MissingColumnsError(
        f"{file} has no column {listing(map(repr, absent))}. {hint} A column's `from` names its header."
    )
    error.absent, error.present = absent, present
    return error


def header_score(row: Sequence[str], request: Request) -> int:
    """How much a row looks like the header."""
    cells = {fold(cell) for cell in row} - {""}
    return len(cells) if request.columns is None else sum(fold(header) in cells for header in request.columns)


def blank_rows(cells: pl.DataFrame) -> pl.Series:
    """Which rows have nothing in any column."""
    blank = pl.repeat(True, cells.height, eager=True)
    # Numbers first: one that is never missing settles it.
    for column in sorted(cells, key=lambda column: column.dtype == pl.String):
        if column.dtype == pl.String:
            blank &= (column.is_null() | (column < "!") | (column > "~")).fill_null(True)  # it starts as a space might
            if blank.any():
                blank &= column.str.strip_chars().fill_null("") == ""
        else:
            blank &= column.is_null()
        if not blank.any():
            break
    return blank
