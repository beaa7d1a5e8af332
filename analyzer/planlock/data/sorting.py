"""Sorts a table by all its columns. numpy sorts one column many times sooner than polars sorts several."""

import itertools
import math
from collections.abc import Sequence

import numpy as np
import polars as pl

from planlock.stats.threads import in_threads

LARGE = 200_000  # rows
MOST_CELLS = 20
SAMPLED = 20_000


def sorted_by_all(table: pl.DataFrame, order: Sequence[str]) -> pl.DataFrame:
    """Missing values come first. Rows that tie are equal, so every way of sorting gives the same table."""
    *leading, last = order
    if table.height > LARGE and not any(table.null_count().row(0)):
        if leading and table[last].dtype.is_numeric() and _cells(table, leading) <= MOST_CELLS:
            return _cell_by_cell(table, leading, last)
        if all(_repeats(column) for column in table):
            distinct = [listed.explode() for listed in table.select(pl.col(order).unique().sort().implode())]
            if sum(len(values).bit_length() for values in distinct) < 64:
                return _as_one_number(table, distinct)
        return table.lazy().sort(order).collect(engine="streaming").rechunk()
    return table.sort(order)


def _cells(table: pl.DataFrame, names: Sequence[str]) -> float:
    dtypes = (table[name].dtype for name in names)
    return math.prod(len(dtype.categories) if isinstance(dtype, pl.Enum) else math.inf for dtype in dtypes)


def _repeats(column: pl.Series) -> bool:
    sample = column.gather_every(len(column) // SAMPLED)
    return 2 * sample.n_unique() < len(sample)


def _cell_by_cell(table: pl.DataFrame, categories: Sequence[str], number: str) -> pl.DataFrame:
    dtypes = [dtype for name in categories if isinstance(dtype := table.schema[name], pl.Enum)]
    keys = pl.DataFrame(list(itertools.product(*(dtype.categories for dtype in dtypes))), categories, orient="row")
    keys = keys.cast(dict(zip(categories, dtypes, strict=True)))
    within = (pl.all_horizontal(pl.col(name) == level for name, level in key.items()) for key in keys.to_dicts())
    masks = [table.select(condition).to_series() for condition in within]
    counts = [int(mask.sum()) for mask in masks]
    values = np.empty(table.height, table[number][:1].to_numpy().dtype)
    parts = np.split(values, np.cumsum(counts)[:-1])

    def fill(cell: int) -> None:
        chunks = table[number].filter(masks[cell]).get_chunks()
        np.concatenate([chunk.to_numpy() for chunk in chunks], out=parts[cell])
        parts[cell].sort()

    in_threads(fill, np.flatnonzero(counts).tolist(), worthwhile=True)
    repeated = [pl.concat(keys[name].new_from_index(*cell) for cell in enumerate(counts)) for name in categories]
    return pl.DataFrame([*repeated, pl.Series(number, values)])


def _as_one_number(table: pl.DataFrame, distinct: Sequence[pl.Series]) -> pl.DataFrame:
    """Each row is a number, whose fields of bits are the ranks of its values."""
    widths = [len(values).bit_length() for values in distinct]
    fields = [
        (values, width, sum(widths[index + 1 :]))
        for index, (values, width) in enumerate(zip(distinct, widths, strict=True))
    ]
    ranks = (pl.col(values.name).replace_strict(values, np.arange(len(values)) << shift) for values, _, shift in fields)
    numbers = (
        table.lazy().select(pl.sum_horizontal(ranks)).collect(engine="streaming").to_series().to_numpy(writable=True)
    )
    numbers.sort()

    def column(values: pl.Series, width: int, shift: int) -> pl.Series:
        return values.gather((numbers >> shift).astype(np.uint32) & (2**width - 1))

    return pl.DataFrame(in_threads(lambda field: column(*field), fields, worthwhile=True))
