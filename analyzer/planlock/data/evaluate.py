"""Computes an expression on a table, with the same bits on any number of threads."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from planlock.core.errors import DataError
from planlock.data.cells import SHADOW
from planlock.plan.dtypes import DTYPES
from planlock.plan.expressions import brief, expression
from planlock.plan.expressions.meaning import WHOLE_TABLE
from planlock.plan.steps import Catalog
from planlock.stats.numeric import as_typed

VALUE = "\x01value"


def evaluate(sql: str, frame: pl.DataFrame, columns: Catalog, by: Sequence[str] = ()) -> pl.Series:
    """A value for each row or, with `by`, for each group in order of appearance."""
    computation = expression(sql, columns, aggregated=bool(by))
    value, read = computation.value.alias(VALUE), sorted(computation.reads())
    operands = computation.prepared(_operands(frame, columns, [*by, *read]).lazy(), by)
    if by:
        # Asking for each group's rows makes polars add them in order, and not in parts that its threads decide.
        query = operands.group_by(by, maintain_order=True).agg(value, pl.col(WHOLE_TABLE).implode().list.len())
    else:
        query = operands.with_columns(value)
    try:
        result = query.collect(engine="in-memory")[VALUE]
    except pl.exceptions.PolarsError as error:
        raise DataError(f"`{sql}` cannot be computed on these data: {brief(error)}. Amend the plan.") from None
    if not result.dtype.is_numeric():
        return result
    sizes = [frame[name].abs().max() for name in read if columns[name].type == "number"]
    scale = max((size for size in sizes if isinstance(size, float)), default=1.0)
    values = as_typed(result.cast(pl.Float64).to_numpy(), scale)
    return pl.Series(np.where(np.isfinite(values), values, np.nan), nan_to_null=True)


def _operands(frame: pl.DataFrame, columns: Catalog, names: Sequence[str]) -> pl.DataFrame:
    """These columns, as SQL types. An undeclared level is its own text there."""
    operands = [pl.Series(WHOLE_TABLE, np.zeros(frame.height, dtype=np.int8))]
    for name in dict.fromkeys(names):
        column = frame[name].cast(DTYPES[columns[name].type])
        operands.append(column.fill_null(frame[SHADOW + name]) if SHADOW + name in frame.columns else column)
    return pl.DataFrame(operands).rechunk()
