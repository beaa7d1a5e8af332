"""From the cells under a header to observations: without blank rows and notes, and with no row that sums up others."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from planlock.core.errors import DataError
from planlock.data import numbers
from planlock.data.cells import as_text, could_be
from planlock.data.readers import qualtrics
from planlock.data.readers.raw import Raw, Request, blank_rows, match_headers
from planlock.plan.text import fold

FOOT = 30  # rows in which notes and summaries are looked for
ABOVE = 200  # rows that they are held against
PROSE = re.compile(r"\S\s+\S|^[#*`(\[]|:$")
SUMMARIES: dict[str, Callable[[Any], Any]] = {
    r"totals?|sum|overall|all": np.sum,
    r"m|means?|avg|average|overall|all": np.mean,
    r"sd|stdev|std( dev)?|standard deviation": lambda values: np.std(values, ddof=1),
    r"sem?|standard error": lambda values: np.std(values, ddof=1) / np.sqrt(len(values)),
    r"var|variance": lambda values: np.var(values, ddof=1),
    r"mdn|median": np.median,
    r"n|count": len,
    r"min|minimum": np.min,
    r"max|maximum": np.max,
}
UNLABELLED = list(SUMMARIES)[:3]  # the others often equal an observation


def observations(
    cells: pl.DataFrame, names: Sequence[str], first_row: int, request: Request, zone: str | None = None
) -> Raw:
    """The declared columns of the rows that hold data. `cells` has every column: a row is blank only if all are."""
    picked = match_headers(names, request)
    frame = pl.DataFrame([cells.to_series(index).alias(header) for header, index in picked.items()])
    raw = qualtrics.with_previews_marked(Raw(frame, first_row, zone=zone), cells, names, request)
    filled = ~blank_rows(cells)
    if cells.width > 1 and request.columns:
        foot = _Foot.of(cells, filled, picked, request)
        notes = foot.notes()
        foot.refuse_summaries(before=notes, first_row=first_row)
        filled = filled.scatter(foot.places[notes:], False)
    return raw.only(filled)


def _number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


@dataclass(frozen=True)
class _Texts(Sequence[str]):
    """A row as text. Few cells of a wide table are ever asked for, so none is converted before that."""

    cells: tuple[object, ...]

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, index: Any) -> Any:
        return "" if (cell := self.cells[index]) is None else str(cell).strip()


@dataclass(frozen=True)
class _Foot:
    """The last rows of a table that are not blank."""

    cells: pl.DataFrame
    places: list[int]  # among the cells
    picked: Mapping[str, int]
    request: Request

    @classmethod
    def of(cls, cells: pl.DataFrame, filled: pl.Series, picked: Mapping[str, int], request: Request) -> "_Foot":
        last = range(cells.height)[-FOOT - ABOVE :] if filled.all() else filled.arg_true()[-FOOT - ABOVE :]
        return cls(cells, list(last), picked, request)

    @cached_property
    def rows(self) -> list[Sequence[str]]:
        return list(map(_Texts, self.cells[self.places].rows()))

    def _after_a_gap(self, at: int) -> bool:
        """Whether the first blank row for a long way stands just above it."""
        return self.places[at] > self.places[at - 1] + 1 and self.places[at - 1] - self.places[0] == at - 1

    def notes(self) -> int:
        """Where the notes start: sentences, unlike the cells above them, in rows that hold no declared value."""
        start = len(self.rows)
        while start > max(1, len(self.rows) - FOOT) and not self._holds_data(self.rows[start - 1]):
            start -= 1
        if start == len(self.rows):
            return start
        gap = next((at for at in range(start, len(self.rows)) if self._after_a_gap(at)), len(self.rows))
        for at in range(start, len(self.rows)):
            column = next(index for index, cell in enumerate(self.rows[at]) if cell)
            unlike = at >= gap or not any(PROSE.search(row[column]) for row in self.rows[:start])
            if PROSE.search(self.rows[at][column]) and unlike:
                return min(at, gap)
        return len(self.rows)

    def _holds_data(self, row: Sequence[str]) -> bool:
        columns = self.request.columns or {}
        telling = [header for header in self.picked if columns[header].type not in ("id", "text")]
        if not telling:
            return sum(map(bool, row)) > 1
        cells = {header: row[self.picked[header]] for header in telling}
        return any(cell and could_be(cell, columns[header]) for header, cell in cells.items())

    def refuse_summaries(self, *, before: int, first_row: int) -> None:
        for at in range(max(2, before - FOOT), before):
            if self._sums_up(at):
                raise DataError(
                    f"{self.request.file}, row {first_row + self.places[at]}: this row sums up those above it, as a "
                    "total or a mean does, and is not data. Remove it, with any others like it."
                )

    def _sums_up(self, at: int) -> bool:
        """Whether the row sums up those above, by two of three signs: its label, its being set apart, its values."""
        label = self._label(at)
        named = [words for words in SUMMARIES if re.fullmatch(rf"(grand )?({words})( \(.*\))?", label)]
        apart = self._set_apart(at)
        if named and apart:
            return True
        if not (named or apart):
            return False
        values = {header: _number(self.rows[at][self.picked[header]]) for header in self._numeric}
        printed = {header: Decimal(f"{value:.15g}") for header, value in values.items() if value and np.isfinite(value)}
        # A whole rating equals the rounded mean by chance, and M may be a sex.
        precise = any(len(value.as_tuple().digits) >= 3 for value in printed.values())
        spelt_out = bool(named) and len(label) > 2
        if not (printed and (precise or spelt_out)):
            return False
        above = {header: self._above(header, at) for header in printed}
        return any(
            all(_shows(value, SUMMARIES[words], above[header]) for header, value in printed.items())
            for words in named or UNLABELLED
        )

    @cached_property
    def _numeric(self) -> list[str]:
        return self.request.of_type("number", "binary")

    @cached_property
    def _levels(self) -> set[str]:
        columns = (self.request.columns or {}).values()
        return {fold(word) for column in columns for word in (*(column.levels or ()), *(column.codes or ()))}

    def _label(self, at: int) -> str:
        """The row's first cell, unless that has a digit, is a level or stands in another row too."""
        column, cell = next((index, cell) for index, cell in enumerate(self.rows[at]) if cell)
        if _has_digit(cell) or fold(cell) in self._levels or sum(row[column] == cell for row in self.rows) > 1:
            return ""
        return fold(cell).strip(":.")

    def _set_apart(self, at: int) -> bool:
        """Whether the row is set apart: by a blank row, or by having no id like those above."""
        ids = {0, *(self.picked[header] for header in self.request.of_type("id"))}
        unnumbered = (column for column in ids if not _has_digit(self.rows[at][column]))
        return self._after_a_gap(at) or any(
            all(_has_digit(row[column]) for row in self.rows[:at]) for column in unnumbered
        )

    def _above(self, header: str, at: int) -> Any:
        text = numbers.tidy(as_text(self.cells.to_series(self.picked[header]).head(self.places[at])))
        return numbers.in_style(text, ".").fill_null(numbers.in_style(text, ",")).drop_nulls().to_numpy()


def _shows(printed: Decimal, summary: Callable[[Any], Any], values: Any) -> bool:
    if len(values) < 2:
        return False
    half_a_digit = 0.51 * 10.0 ** min(0, int(printed.as_tuple().exponent))
    return bool(abs(summary(values) - float(printed)) <= max(half_a_digit, 1e-9 * abs(float(printed))))
