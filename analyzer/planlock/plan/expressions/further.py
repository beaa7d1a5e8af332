"""The functions that polars' SQL lacks. Each call is computed into a column of its own, which then stands for it."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
import scipy
from sqlglot import exp

from planlock.plan.expressions.syntax import ExpressionError
from planlock.stats.sample import Array


def _on_numbers(function: Callable[..., Array], arguments: Sequence[pl.Expr]) -> pl.Expr:
    """Unknown wherever it has no finite value."""

    def computed(batch: pl.Series) -> pl.Series:
        with np.errstate(all="ignore"):
            values = function(*(column.to_numpy() for column in batch.struct.unnest()))
        return pl.Series(np.where(np.isfinite(values), values, np.nan), nan_to_null=True)

    together = pl.struct(argument.cast(pl.Float64).alias(str(index)) for index, argument in enumerate(arguments))
    return together.map_batches(computed, pl.Float64, is_elementwise=True)


def _pass_at_k(n: Array, c: Array, k: Array) -> Array:
    """The chance that k of n samples, c of them right, hold a right one (Chen et al. 2021)."""
    log_factorial = scipy.special.gammaln
    all_wrong = (log_factorial(n - c + 1) - log_factorial(n + 1)) - (
        log_factorial(n - c - k + 1) - log_factorial(n - k + 1)
    )
    sensible = (c >= 0) & (c <= n) & (k >= 1) & (k <= n) & (n % 1 + c % 1 + k % 1 == 0)
    return np.where(sensible, np.where(n - c < k, 1.0, 0.0 - np.expm1(all_wrong)), np.nan)


def _replaced(text: pl.Expr, pattern: str, replacement: str) -> pl.Expr:
    """SQL writes a captured group as \\1, and polars as ${1}."""
    try:
        pl.select(pl.lit("").str.contains(pattern))
    except pl.exceptions.PolarsError as error:
        raise ExpressionError(f"'{pattern}' is no regular expression: {str(error).splitlines()[-1]}.") from None
    # Behind a group, the pattern is never taken for plain text, for which polars reads the replacement otherwise.
    return text.str.replace_all(f"(?:{pattern})", re.sub(r"\\(\d)", r"${\1}", replacement.replace("$", "$$")))


class Further(NamedTuple):
    usage: str
    operands: int
    texts: int  # the quoted arguments that follow them
    build: Callable[..., pl.Expr]


FURTHER = {
    "probit": Further("probit(p)", 1, 0, lambda *p: _on_numbers(scipy.special.ndtri, p)),
    "pass_at_k": Further("pass_at_k(n, c, k)", 3, 0, lambda *counts: _on_numbers(_pass_at_k, counts)),
    "regexp_replace": Further("regexp_replace(text, 'pattern', 'replacement')", 1, 2, _replaced),
}


def built(call: exp.Anonymous, compiled: Callable[[exp.Expr], pl.Expr]) -> pl.Expr:
    function = FURTHER[call.name]
    operands, texts = call.expressions[: function.operands], call.expressions[function.operands :]
    if len(call.expressions) != function.operands + function.texts or not all(text.is_string for text in texts):
        raise ExpressionError(f"Write {function.usage}.")
    return function.build(*map(compiled, operands), *(text.name for text in texts))
