"""The canonical order of a typed table's rows, and the hash of its values. Stored in records: never change either."""

import hashlib
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from planlock.core.digest import digest

CHUNK = 1 << 16


def canonical(table: pl.DataFrame) -> pl.DataFrame:
    """The table sorted by its categories and then its other columns, each set in order of name; missing first."""
    categories = sorted(name for name, dtype in table.schema.items() if isinstance(dtype, pl.Enum))
    others = sorted(set(table.columns).difference(categories))
    cells = math.prod(len(dtype.categories) + 1 for dtype in table.dtypes if isinstance(dtype, pl.Enum))
    one_number = len(others) == 1 and table[others[0]].dtype.is_numeric()
    if not (one_number and categories and cells <= 20 and table.height > 200_000) or any(table.null_count().row(0)):
        return table.sort(categories + others)
    # The same order, several times sooner: numpy sorts one column far faster than polars sorts two.
    keys = table.group_by(categories).len("\x01").sort(categories)
    values = np.empty(table.height, table[others[0]][:1].to_numpy().dtype)
    ends = keys["\x01"].cum_sum()
    for key, part in zip(keys.select(categories).rows(), np.split(values, ends.to_list()[:-1]), strict=True):
        rows = table.select(
            pl.all_horizontal(pl.col(name) == level for name, level in zip(categories, key, strict=True))
        )
        np.concatenate([chunk.to_numpy() for chunk in table[others[0]].filter(rows.to_series()).get_chunks()], out=part)
        part.sort()
    repeated = [
        pl.concat(keys[name].new_from_index(index, count) for index, count in enumerate(keys["\x01"]))
        for name in categories
    ]
    return pl.DataFrame([*repeated, pl.Series(others[0], values)])


def _bytes(column: pl.Series) -> Iterator[Any]:
    known = column
    if column.has_nulls():
        yield column.is_null().arg_true().to_numpy().astype("<u8")
        known = column.drop_nulls()
    dtype = column.dtype
    if isinstance(dtype, pl.Enum):
        runs = known.to_physical().rle().struct.unnest()
        known = dtype.categories[runs["value"]]
        yield runs["len"].to_numpy().astype("<u8")
    if not (dtype.is_numeric() or dtype.is_temporal()):
        yield known.str.len_bytes().to_numpy().astype("<u8")
        yield known.str.join("").item().encode()
        return
    values = known.to_numpy()
    for part in (values[start : start + CHUNK] for start in range(0, len(values), CHUNK)):
        yield part.astype("<i8") if dtype.is_temporal() else np.add(part, 0.0, dtype="<f8")  # -0 is 0


def fingerprint(table: pl.DataFrame) -> str:
    """The hash of the values of a table that is in canonical order."""
    hashes = {}
    for column in table:
        running = hashlib.sha256()
        for part in _bytes(column):
            running.update(part)
        hashes[column.name] = running.hexdigest()
    return digest({"rows": table.height, "columns": hashes})
