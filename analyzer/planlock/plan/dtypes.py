"""How polars holds each type of column in an expression."""

import polars as pl

from planlock.core.fields import ColumnType

DTYPES: dict[ColumnType, pl.DataType] = {
    "id": pl.String(),
    "text": pl.String(),
    "number": pl.Float64(),
    "binary": pl.Int64(),
    "datetime": pl.Datetime("us"),
    "category": pl.String(),
}
