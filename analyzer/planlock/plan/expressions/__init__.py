"""SQL expressions over a table's columns. They can reach neither files, the clock nor randomness.

polars opens files and reads the clock while it parses, so it is given only what sqlglot has parsed and vetted.
"""

from collections.abc import Mapping
from functools import lru_cache

import polars as pl

from planlock.core.errors import listing
from planlock.core.fields import ColumnType
from planlock.plan.data_schema import Column
from planlock.plan.dtypes import DTYPES
from planlock.plan.expressions.meaning import WHOLE_TABLE, for_polars
from planlock.plan.expressions.syntax import NOT_ONE, ExpressionError, parse


@lru_cache(maxsize=1024)
def _compiled(sql: str) -> pl.Expr:
    try:
        return pl.sql_expr(sql)
    except pl.exceptions.PolarsError as error:
        raise ExpressionError(NOT_ONE.format(brief(error))) from None


def expression(sql: str, columns: Mapping[str, Column], *, aggregated: bool = False) -> pl.Expr:
    """The polars expression, for a table that has the types of DTYPES and the column WHOLE_TABLE."""
    return _compiled(for_polars(parse(sql, columns), columns, aggregated=aggregated))


def columns_in(sql: str, columns: Mapping[str, Column]) -> set[str]:
    """The columns that the expression reads."""
    return set(expression(sql, columns).meta.root_names()) - {WHOLE_TABLE}


def brief(error: Exception) -> str:
    return str(error).strip().splitlines()[0]


def result_type(sql: str, columns: Mapping[str, Column], *, aggregated: bool = False) -> ColumnType:
    parsed = expression(sql, columns, aggregated=aggregated).alias(" ")
    used = set(parsed.meta.root_names()) - {WHOLE_TABLE}
    unknown = {name: pl.Series([None], dtype=DTYPES[columns[name].type]) for name in used}
    blank = pl.DataFrame(unknown | {WHOLE_TABLE: pl.Series([0])})
    try:
        result = blank.group_by(WHOLE_TABLE).agg(parsed) if aggregated else blank.with_columns(parsed)
    except pl.exceptions.PolarsError as error:
        kinds = listing(f"{name} is {columns[name].type}" for name in sorted(used))
        dates = any(columns[name].type == "datetime" for name in used)
        cause = "A date is written date '2027-01-05'" if dates else f"This cannot be computed ({brief(error)})"
        raise ExpressionError(f"{cause}. Here {kinds}.") from None
    dtype = result[" "].dtype
    if isinstance(dtype, pl.List):
        raise ExpressionError(
            "This gives a value for each row. Wrap it in avg(), median(), sum(), min(), max() or count()."
        )
    if dtype == pl.Boolean:
        return "binary"
    if dtype.is_numeric():
        return "number"
    if dtype == pl.String:
        return "text"
    if isinstance(dtype, pl.Date | pl.Datetime):
        return "datetime"
    raise ExpressionError(
        "This gives no number, text, date or true/false. For a duration, subtract extract(epoch from ...)."
    )
