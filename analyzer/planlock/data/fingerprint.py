"""The canonical order of a typed table's rows, and the hash of its values. Stored in records: never change either."""

import hashlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from planlock.model.digest import digest


def canonical(table: pl.DataFrame) -> pl.DataFrame:
    """Sorted by the categories and then by the other columns, each set in the order of its names; missing first."""
    categories = sorted(name for name, dtype in table.schema.items() if isinstance(dtype, pl.Enum))
    others = sorted(set(table.columns).difference(categories))
    if len(others) == 1 and categories and table.height > 200_000:
        # The same order, several times sooner: one column sorts far faster than two.
        parts = table.partition_by(categories, as_dict=True, maintain_order=False)
        if len(parts) < 100:
            keys = pl.concat(part.head(1) for part in parts.values()).sort(categories).select(categories).rows()
            return pl.concat(parts[key].with_columns(parts[key][others[0]].sort()) for key in keys)
    return table.sort(categories + others)


def _bytes(column: pl.Series) -> Iterator[Any]:
    yield column.is_null().arg_true().to_numpy().astype("<u8")
    known = column.drop_nulls()
    if isinstance(column.dtype, pl.Enum):
        runs = known.to_physical().rle().struct.unnest()
        known = column.dtype.categories[runs["value"]]
        yield runs["len"].to_numpy().astype("<u8")
    if known.dtype == pl.String:
        yield known.str.len_bytes().to_numpy().astype("<u8")
        yield known.str.join("").item().encode()
        return
    for start in range(0, len(known), 1 << 16):
        part = known.to_physical().slice(start, 1 << 16).to_numpy()
        yield part.astype("<i8") if column.dtype.is_temporal() else np.add(part, 0.0, dtype="<f8")  # -0 is 0


def fingerprint(table: pl.DataFrame) -> str:
    """Of a table in canonical order."""
    hashes = {}
    for column in table:
        running = hashlib.sha256()
        for part in _bytes(column):
            running.update(part)
        hashes[column.name] = running.hexdigest()
    return digest({"rows": table.height, "columns": hashes})
