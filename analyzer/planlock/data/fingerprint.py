"""The canonical order of a typed table's rows, and the hash of its values. Stored in records: never change either."""

import hashlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from planlock.core.digest import digest
from planlock.data.sorting import sorted_by_all
from planlock.stats.threads import in_threads

CHUNK = 1 << 16


def canonical(table: pl.DataFrame) -> pl.DataFrame:
    """The table sorted by its categories and then its other columns, each set in order of name; missing first."""
    categories = sorted(name for name, dtype in table.schema.items() if isinstance(dtype, pl.Enum))
    return sorted_by_all(table, categories + sorted(set(table.columns).difference(categories)))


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
    hashes = in_threads(_hash, table.get_columns(), worthwhile=table.height > CHUNK)
    return digest({"rows": table.height, "columns": dict(zip(table.columns, hashes, strict=True))})


def _hash(column: pl.Series) -> str:
    running = hashlib.sha256()
    for part in _bytes(column):
        running.update(part)
    return running.hexdigest()
