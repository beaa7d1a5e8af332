"""SQL expressions over a table's columns. They can reach neither files, the clock nor randomness.

polars opens files and reads the clock while it parses, so it is given only what sqlglot has parsed and vetted.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import polars as pl
from sqlglot import exp

from planlock.core.errors import listing
from planlock.core.fields import ColumnType
from planlock.plan.data_schema import Column
from planlock.plan.dtypes import DTYPES
from planlock.plan.expressions.further import FURTHER, built
from planlock.plan.expressions.meaning import WHOLE_TABLE, for_polars
from planlock.plan.expressions.syntax import NOT_ONE, OVER_ROWS, ExpressionError, parse

MADE = WHOLE_TABLE[0]  # begins the names of columns that no user has

OF_DATES = "A date is written date '2027-01-05', and the seconds between two are extract(epoch from b) minus that of a"


@lru_cache(maxsize=1024)
def _compiled(sql: str) -> pl.Expr:
    try:
        return pl.sql_expr(sql)
    except pl.exceptions.PolarsError as error:
        raise ExpressionError(NOT_ONE.format(brief(error))) from None


class Computation(NamedTuple):
    """For a table that has the types of DTYPES and the column WHOLE_TABLE."""

    value: pl.Expr
    before: Sequence[tuple[pl.Expr, bool]]  # the columns that it needs, and whether each has one value for a group

    def reads(self) -> set[str]:
        parts = self.value, *(column for column, _ in self.before)
        return {name for part in parts for name in part.meta.root_names() if not name.startswith(MADE)}

    def prepared(self, table: pl.LazyFrame, by: Sequence[str]) -> pl.LazyFrame:
        for column, of_group in self.before:
            table = table.with_columns(column.over(by) if of_group else column)
        return table


def expression(sql: str, columns: Mapping[str, Column], *, aggregated: bool = False) -> Computation:
    root = exp.Paren(this=parse(sql, columns))
    known, before = dict(columns), list[tuple[pl.Expr, bool]]()

    def compiled(tree: exp.Expr, *, of_group: bool) -> pl.Expr:
        return _compiled(for_polars(tree, known, aggregated=of_group))

    for call in [call for call in root.find_all(exp.Anonymous) if call.name in FURTHER][::-1]:
        of_group = aggregated and any(inner.name in OVER_ROWS for inner in call.find_all(exp.Anonymous))
        name = f"{MADE}{len(before)}"
        column = exp.column(name, quoted=True)
        call.replace(exp.Anonymous(this="max", expressions=[column]) if of_group else column)
        before.append((built(call, partial(compiled, of_group=of_group)).alias(name), of_group))
        known[name] = Column(type="number")
    return Computation(compiled(root.this, of_group=aggregated), before)


def columns_in(sql: str, columns: Mapping[str, Column]) -> set[str]:
    """The columns that the expression reads."""
    return expression(sql, columns).reads()


def brief(error: Exception) -> str:
    return str(error).strip().splitlines()[0]


def result_type(sql: str, columns: Mapping[str, Column], *, aggregated: bool = False) -> ColumnType:
    computation = expression(sql, columns, aggregated=aggregated)
    parsed, used = computation.value.alias(" "), computation.reads()
    unknown = {name: pl.Series([None], dtype=DTYPES[columns[name].type]) for name in used}
    blank = pl.DataFrame(unknown | {WHOLE_TABLE: pl.Series([0])})
    try:
        if computation.before:
            blank = computation.prepared(blank.lazy(), [WHOLE_TABLE]).collect()
        result = blank.group_by(WHOLE_TABLE).agg(parsed) if aggregated else blank.with_columns(parsed)
    except pl.exceptions.PolarsError as error:
        kinds = listing(f"{name} is {columns[name].type}" for name in sorted(used))
        dates = any(columns[name].type == "datetime" for name in used)
        cause = OF_DATES if dates else f"This cannot be computed ({brief(error)})"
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
