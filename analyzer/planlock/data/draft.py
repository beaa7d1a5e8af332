"""Drafts a plan's columns from pilot data. It reads types and levels, and nothing of any outcome by group."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from planlock.core.errors import DataError
from planlock.data import numbers, readers
from planlock.data.cells import FOLDED_MISSING, TRUTH, as_text
from planlock.data.load import content_of
from planlock.data.paths import Found
from planlock.data.readers.raw import Request
from planlock.plan.data_schema import Format
from planlock.plan.text import fold

MOST_LEVELS = 12
MOST_ROWS = 20_000
MISSING_CODES = [-9999.0, -999.0, -99.0, -88.0, -77.0, -9.0, 99.0, 999.0, 9999.0]
ID_WORDS = {"id", "seed", "item", "subject", "participant", "person", "user", "epoch", "line", "responseid", "fold"}
FACTOR_WORDS = {"model", "task", "filter", "condition", "group", "arm", "system", "variant"}


def cells_of(data_files: Sequence[Found], form: Format) -> pl.DataFrame:
    contents = {file.name: content_of(file) for file in data_files}
    raws = [readers.read(form, content, Request(name, None, siblings=contents)) for name, content in contents.items()]
    frames = [pl.DataFrame([as_text(column) for column in raw.frame]) for raw in raws if raw and raw.frame.width]
    if not frames:
        raise DataError(f"{data_files[0].name} has no header to draft columns from. Name a pilot or template file.")
    return pl.concat(frames, how="diagonal")


def likely_missing_code(values: pl.Series) -> float | None:
    """A code such as -99 that lies far from every other value."""
    others = values.filter(~values.is_in(MISSING_CODES)).drop_nulls().to_numpy()
    if not len(others):
        return None
    for code in values.filter(values.is_in(MISSING_CODES)).unique().sort():
        if max(others.min() - code, code - others.max()) > others.max() - others.min():
            return float(code)
    return None


def draft_column(cells: pl.Series) -> Any:
    """The column as a plan would declare it: a type, a list of levels, or a mapping."""
    words = set(fold(cells.name).replace("_", " ").split())
    distinct = cells.drop_nulls().str.strip_chars().unique(maintain_order=True).head(MOST_ROWS)
    spellings = {fold(text): text for text in reversed(distinct.to_list()) if fold(text) not in FOLDED_MISSING}
    texts = pl.Series(sorted(spellings.values()), dtype=pl.String)
    if words & ID_WORDS:
        return "id"
    if texts.is_empty():
        return "text"
    if fold(cells.name) in FACTOR_WORDS and len(texts) <= 500:
        return texts.to_list()
    if {text.removesuffix(".0") for text in spellings} <= TRUTH.keys():
        return "binary"
    tidy = numbers.tidy(texts)
    values = numbers.in_style(tidy, ".").fill_null(numbers.in_style(tidy, ","))
    if not values.has_nulls():
        if texts.str.contains(r"^0\d").any():
            return "id"
        code = likely_missing_code(values)
        return {"type": "number", "missing": [int(code)]} if code else "number"
    if texts.str.contains(r"^(\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4})").all():
        return "datetime"
    if len(texts) <= MOST_LEVELS and len(texts) < cells.count() and texts.str.len_chars().le(60).all():
        return texts.to_list()
    return "text" if texts.str.contains(" ").any() else "id"
