"""Drafts a plan's columns from pilot data. It reads types and levels, and nothing of any outcome by group."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from planlock.data import numbers, readers
from planlock.data.cells import FOLDED_MISSING, TRUTH, as_text
from planlock.data.load import content_of
from planlock.data.paths import Found
from planlock.data.readers.raw import Request
from planlock.errors import DataError
from planlock.plan.data_schema import Format
from planlock.plan.text import fold

MOST_LEVELS, MOST_ROWS = 12, 20_000
ID_WORDS = {"id", "seed", "item", "subject", "participant", "person", "user", "epoch", "line", "responseid", "fold"}
FACTOR_WORDS = {"model", "task", "filter", "condition", "group", "arm", "system", "variant"}


def cells_of(found: Sequence[Found], form: Format) -> pl.DataFrame:
    contents = {one.name: content_of(one) for one in found}
    raws = [readers.read(form, content, Request(name, None, siblings=contents)) for name, content in contents.items()]
    frames = [pl.DataFrame([as_text(column) for column in raw.frame]) for raw in raws if raw and raw.frame.width]
    if not frames:
        raise DataError(f"{found[0].name} has no header to draft columns from. Name a pilot or template file.")
    return pl.concat(frames, how="diagonal")


def draft_column(cells: pl.Series) -> Any:
    """A type, or a list of levels."""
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
    if numbers.in_style(tidy, ".").fill_null(numbers.in_style(tidy, ",")).null_count() == 0:
        return "id" if texts.str.contains(r"^0\d").any() else "number"
    if texts.str.contains(r"^(\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4})").all():
        return "datetime"
    if len(texts) <= MOST_LEVELS and len(texts) < cells.count() and texts.str.len_chars().le(60).all():
        return texts.to_list()
    return "text" if texts.str.contains(" ").any() else "id"
