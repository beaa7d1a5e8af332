"""What a reader is asked for and what it gives, and how headers are matched."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from planlock.errors import DataError, listing, suggestion
from planlock.plan.text import fold

MOST_UNPACKED, MOST_RATIO, ALWAYS_UNPACKED = 4_000_000_000, 200, 250_000_000
TOTALS = {"total", "totals", "grand total", "sum", "mean", "average", "overall"}
HEADER_ROWS = 100  # how far down a header is looked for


@dataclass(frozen=True)
class Request:
    file: str
    headers: Sequence[str] | None  # None asks for every column, to draft a plan from
    numeric: frozenset[str] = frozenset()  # the headers that hold numbers
    plain: frozenset[str] = frozenset()  # those of them that need no codes or format, and may come as numbers
    sheet: str | None = None
    siblings: Mapping[str, bytes] = field(default_factory=dict)  # every file that is read with this one


@dataclass(frozen=True)
class Raw:
    frame: pl.DataFrame  # a column for each header that was found
    first_row: int = 1  # as the user's editor counts
    row_numbers: pl.Series | None = None  # where blank rows were skipped
    zone: str | None = None  # of times that name none
    run: tuple[str, str] | None = None  # model and task, of an evaluation
    items: Mapping[str, str | None] = field(default_factory=dict)  # its items' ids, and hashes of their content

    def row_number(self, index: int) -> int:
        return self.first_row + (index if self.row_numbers is None else int(self.row_numbers[index]))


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


def missing_columns(file: str, absent: Sequence[str], present: Sequence[str]) -> DataError:
    hint = suggestion(absent[0], [name[:60] for name in present]).replace("Choose from", "It has")
    return DataError(f"{file} has no column {listing(map(repr, absent))}. {hint} A column's `from` names its header.")


def header_score(row: Sequence[str], request: Request) -> int:
    """How much a row looks like the header."""
    cells = {fold(cell) for cell in row} - {""}
    return len(cells) if request.headers is None else sum(fold(header) in cells for header in request.headers)


def qualtrics_rows(following: Sequence[Sequence[str]]) -> int:
    """How many further header rows follow the names. The last of them holds import ids."""
    marked = [any(cell.lstrip().startswith('{"ImportId"') for cell in row) for row in following[:2]]
    return marked.index(True) + 1 if any(marked) else 0


def refuse_totals(raw: Raw, cells: pl.DataFrame, request: Request) -> Raw:
    """A spreadsheet's last row may be labelled as, and be, the sum or the mean of the others. That is no unit."""
    if raw.frame.height < 3:
        return raw
    number = raw.row_number(raw.frame.height - 1)
    if any(isinstance(cell, str) and fold(cell).rstrip(":") in TOTALS for cell in cells.row(number - raw.first_row)):
        for name in request.numeric:
            values = (
                raw.frame[name].cast(pl.String).str.strip_chars().str.replace(",", ".").cast(pl.Float64, strict=False)
            )
            summaries = values[:-1].sum(), values[:-1].mean()
            if values[-1] is not None and any(
                isinstance(one, float) and math.isclose(one, values[-1], rel_tol=0.005) for one in summaries
            ):
                raise DataError(
                    f"{request.file}, row {number}: this row sums up those above it, and is not data. Remove it."
                )
    return raw


def without_blank_rows(cells: pl.DataFrame, picked: Mapping[str, int], first_row: int, zone: str | None = None) -> Raw:
    """`cells` has every column of the file, since a row is blank only if all of them are."""
    frame = pl.DataFrame([cells.to_series(index).alias(header) for header, index in picked.items()])
    blank = None
    for column in cells:
        empty = column.is_null()
        if column.dtype == pl.String:
            empty |= column < "!" if blank is None else column.str.strip_chars() == ""  # a cheap first sieve
        if not (blank := empty if blank is None else blank & empty).any():
            return Raw(frame, first_row, zone=zone)
    assert blank is not None
    if (first := cells.to_series()).dtype == pl.String:
        blank &= first.str.strip_chars().fill_null("") == ""
    kept = (~blank).arg_true()
    return Raw(frame[kept] if frame.width else frame, first_row, kept, zone)
