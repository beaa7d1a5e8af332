"""Gives cells their declared types: once, for every format."""

import contextlib
import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from planlock.core.errors import DataError
from planlock.data import numbers
from planlock.plan.data_schema import DECIMAL_MARKS, Column
from planlock.plan.text import fold

MISSING = "", "NA", "N/A", "NaN", "null"
FOLDED_MISSING = frozenset(map(fold, MISSING))
SIGNED_NAN = frozenset({"-nan", "+nan", "-nan(ind)"})  # as C prints it
TRUTH = {"1": 1, "true": 1, "yes": 1, "0": 0, "false": 0, "no": 0}
SHADOW = "\x00"  # before a category's name: the text of its undeclared levels
DECIMAL = re.compile(r"[-+]?\d*[.,]\d+")


def as_text(cells: pl.Series) -> pl.Series:
    """The cells as text. A stored 16.0 is the id or level 16."""
    if cells.dtype.is_nested():
        return pl.Series(cells.name, [None if cell is None else str(cell) for cell in cells.to_list()], pl.String)
    return cells.cast(pl.String).str.strip_suffix(".0") if cells.dtype.is_float() else cells.cast(pl.String)


def uniform(cells: pl.Series, column: Column) -> pl.Series:
    """The cells as text, unless they are stored as the numbers or levels that they are declared to be."""
    if cells.dtype == pl.String or (column.levels and column.is_plain and cells.dtype == pl.Enum(column.levels)):
        return cells
    stored = cells.dtype == pl.Float64 or cells.dtype.is_integer() or cells.dtype == pl.Boolean
    return cells.cast(pl.Float64) if stored and column.type == "number" and not column.codes else as_text(cells)


def _number(text: str) -> float | None:
    with contextlib.suppress(ValueError):
        return float(text.replace(",", ".").replace("−", "-"))
    return None


class Vocabulary:
    """Finds a word as typed; then whatever its case and spaces; then, for a decimal such as 2.0, by its value."""

    def __init__(self, meanings: Mapping[str, Any]) -> None:
        self.exact = meanings
        self.folded = {fold(word): meaning for word, meaning in meanings.items()}
        values = [(_number(word), meaning) for word, meaning in meanings.items()]
        numeric = [(value, meaning) for value, meaning in values if value is not None]
        by_value: dict[float | None, Any] = dict(numeric)
        self.values = by_value if len(by_value) == len(numeric) else {}  # 2 beside 2.0 cannot be told by value
        self.decimals = any(DECIMAL.fullmatch(word) for word in meanings)

    def get(self, text: str, default: Any = None) -> Any:
        text = text.strip()
        if text in self.exact:
            return self.exact[text]
        folded = fold(text)
        if folded in self.folded:
            return self.folded[folded]
        if self.decimals or DECIMAL.fullmatch(text):
            return self.values.get(_number(text), default)
        return default


def could_be(cell: str, column: Column) -> bool:
    """Whether the text looks like a value of the column, or like none."""
    if fold(cell) in {*FOLDED_MISSING, *map(fold, (*(column.levels or ()), *(column.codes or ()), *column.missing))}:
        return True
    if column.type in ("id", "text"):
        return column.type == "text" or " " not in cell
    return bool(re.match(r"[-−+.]?\d", cell)) or fold(cell) in TRUTH


def _translate(cells: pl.Series, meaning: Callable[[str], Any], dtype: Any) -> pl.Series:
    distinct = cells.drop_nulls().unique()
    if distinct.is_empty():
        return cells.cast(dtype)
    return cells.replace_strict(
        distinct, pl.Series(map(meaning, distinct), dtype=dtype), default=None, return_dtype=dtype
    )


@dataclass
class Typing:
    """Cells on their way to their types. `place` names a cell's file and row; `files` gives the file of each row."""

    raw: pl.DataFrame
    columns: Mapping[str, Column]
    place: Callable[[int], str]
    files: Callable[[], pl.Series]
    lenient: bool  # a value that does not fit is missing
    verbatim: bool  # no text is missing
    literal: frozenset[str]  # the columns that do not write NA for none: those of a path, or of a format with nulls
    zoned: frozenset[str] = frozenset()

    def table(self) -> pl.DataFrame:
        return pl.DataFrame([typed for name, column in self.columns.items() for typed in self._typed(name, column)])

    def _typed(self, name: str, column: Column) -> Iterable[pl.Series]:
        cells = self.raw[name]
        if column.codes or (column.missing and column.type != "number"):
            known = Vocabulary(dict.fromkeys(column.missing) | (column.codes or {}))
            cells = _translate(cells, lambda text: known.get(text, text), pl.String)
        if column.levels:
            return self._category(cells, column.levels)
        if column.type == "number":
            return [self._numbers(cells, column)]
        if column.type == "binary":
            return [self._binary(cells, column)]
        if column.type == "datetime":
            return [self._dates(cells, column)]
        if column.type == "id":
            return [self._ids(cells.str.strip_chars(), column)]
        return [cells if self.verbatim else cells.set(cells.str.strip_chars().is_in(MISSING).fill_null(False), None)]

    def _ids(self, cells: pl.Series, column: Column) -> pl.Series:
        """The ids, with null for none. NA may stand for no id, or be Namibia or someone's initials."""
        kept = {*(column.codes or {}).values(), "NA" if cells.name in self.literal else None}
        absent = [word for word in MISSING if word not in kept or not word]
        if "NA" in absent and not self.lenient and (named := cells == "NA").any():
            fix = "If it means none, give the column `missing: [NA]`; if it is an id, `codes: {NA: NA}`"
            raise self._error(named, column, "is ambiguous: it could be an id, or stand for none", fix)
        missing = cells.is_in(absent).fill_null(False)
        return cells.set(missing, None) if missing.any() else cells

    def _category(self, cells: pl.Series, levels: tuple[str, ...]) -> list[pl.Series]:
        dtype = pl.Enum(levels)
        typed = cells.cast(dtype, strict=False)
        if typed.null_count() == cells.null_count():
            return [typed]
        known = Vocabulary({level: level for level in levels})
        named = _translate(
            cells, lambda text: known.get(text, None if fold(text) in FOLDED_MISSING else fold(text)), pl.String
        )
        typed = named.cast(dtype, strict=False)
        undeclared = named.set(typed.is_not_null(), None).alias(SHADOW + cells.name)
        return [typed, undeclared] if undeclared.count() else [typed]

    def _binary(self, cells: pl.Series, column: Column) -> pl.Series:
        typed = cells.cast(pl.Int8, strict=False)
        if typed.null_count() > cells.null_count() or not typed.is_between(0, 1).all():
            typed = _translate(cells, Vocabulary(TRUTH).get, pl.Int8)
        self._stop_at(
            self._unread(cells, typed, column), column, "is not 0/1, true/false or yes/no", "`codes` can translate it"
        )
        return typed

    def _dates(self, cells: pl.Series, column: Column) -> pl.Series:
        from planlock.data.dates import AmbiguousDateError, parse_dates

        cells = cells.str.strip_chars()
        texts = cells.drop_nulls().unique(maintain_order=True).to_list()
        try:
            times, zoned = parse_dates(texts, column.format)
        except AmbiguousDateError as doubt:
            raise self._error(cells == doubt.text, column, f"is ambiguous: {doubt.why}", doubt.fix) from None
        if zoned:
            self.zoned |= {cells.name}
        typed = _translate(cells, dict(zip(texts, times, strict=True)).get, pl.Datetime("us"))
        self._stop_at(
            self._unread(cells, typed, column),
            column,
            "is not a date",
            "the column's `format` says how dates are written",
        )
        return typed

    @cached_property
    def _plain(self) -> dict[str, pl.Series]:
        named = (name for name, column in self.columns.items() if column.type == "number")
        return {name: self.raw[name].cast(pl.Float64, strict=False) for name in named}

    @cached_property
    def _styles(self) -> pl.DataFrame | None:
        """For each row, how its file writes numbers; None where no number holds a comma."""
        texts = [
            self.raw[name] for name in self._plain if self.raw[name].dtype == pl.String and not self.columns[name].codes
        ]
        odd = (cells for cells in texts if self._plain[cells.name].null_count() > cells.null_count())
        if not any(cells.str.contains(r"\d,\d").any() for cells in odd):
            return None
        shown = numbers.evidence(numbers.tidy(pl.concat(texts))).with_columns(
            file=pl.concat([self.files()] * len(texts))
        )
        return shown.select(pl.exclude("file").any().over("file")).head(self.raw.height)

    def _numbers(self, cells: pl.Series, column: Column) -> pl.Series:
        typed = cells.cast(pl.Float64, strict=False) if column.codes else self._plain[cells.name]
        if cells.dtype == pl.String:
            if column.format:
                typed = numbers.in_style(numbers.tidy(cells), DECIMAL_MARKS[column.format])
            elif self._styles is not None and not column.codes:
                typed, unsettled = numbers.parse(numbers.tidy(cells), self._styles)
                if unsettled.any():
                    fix = "Give the column `format: decimal_comma` or `format: decimal_point`"
                    raise self._error(
                        unsettled, column, "is ambiguous: its mark could be decimal or separate thousands", fix
                    )
            elif typed.null_count() > cells.null_count():
                typed = numbers.tidy(cells).cast(pl.Float64, strict=False)
            if typed.null_count() > cells.null_count():  # scores that a harness writes as true and false
                typed = typed.fill_null(
                    cells.str.to_lowercase().replace_strict({"true": 1.0, "false": 0.0}, default=None)
                )
        if not math.isfinite(typed.sum()):
            typed = typed.set(~typed.is_finite().fill_null(True), None)
        self._stop_at(
            self._unread(cells, typed, column),
            column,
            "is not a number",
            "the column's `codes` turn words into numbers, its `missing` lists codes for no value",
        )
        codes = [value for value in map(_number, column.missing) if value is not None]
        if codes:
            typed = typed.set(typed.is_in(codes).fill_null(False), None)
        if column.range:
            outside = ~typed.is_between(*column.range).fill_null(True)
            low, high = (f"{end:.15g}" for end in column.range)
            self._stop_at(
                outside,
                column,
                f"is outside the range [{low}, {high}]",
                "the column's `missing` lists codes for no value",
            )
            typed = typed.set(outside, None)
        return typed.alias(cells.name)

    def _unread(self, cells: pl.Series, typed: pl.Series, column: Column) -> pl.Series | None:
        if typed.null_count() == cells.null_count():
            return None
        excused = FOLDED_MISSING | SIGNED_NAN | set(map(fold, column.missing))
        failed = as_text(cells).set(typed.is_not_null(), None)
        return _translate(failed, lambda text: fold(text) not in excused, pl.Boolean).fill_null(False)

    def _stop_at(self, bad: pl.Series | None, column: Column, fault: str, hint: str) -> None:
        if bad is not None and not self.lenient and bad.any():
            raise self._error(
                bad,
                column,
                fault,
                f"Correct the file, or the plan: {hint}, and `invalid: missing` drops what does not fit",
            )

    def _error(self, bad: pl.Series, column: Column, fault: str, fix: str) -> DataError:
        rows = bad.fill_null(False).arg_true()
        value = as_text(self.raw[bad.name][rows[:1]])[0]
        more = " (and it is not the only one)" if len(rows) > 1 else ""  # how many would be a look at the values
        return DataError(
            f"{self.place(rows[0])}, column {column.from_ or bad.name}: '{value[:80]}' {fault}{more}. {fix}."
        )
