"""Expressions mean what a user of SQL expects."""

import os
import subprocess
import sys
from datetime import datetime

import polars as pl
import pytest

from planlock.data.evaluate import evaluate
from planlock.plan.data_schema import Column
from planlock.plan.expressions.syntax import ExpressionError

FRAME = pl.DataFrame(
    {
        "x": [0.5, -2.5, 1000.0, None],
        "hit": pl.Series([1, 0, 0, None], dtype=pl.Int8),
        "side": ["left", "right", "right", None],
        "date": [datetime(2090, 1, day, 20) for day in (1, 2, 3, 4)],
        "end": [1.0, 2.0, 3.0, 4.0],
        "my score": [0.0, 2.675, 125.0, 1.0],
    }
)
TYPES = {"x": "number", "hit": "binary", "side": "text", "date": "datetime", "end": "number", "my score": "number"}
COLUMNS = {name: Column(type=kind) for name, kind in TYPES.items()}


@pytest.mark.parametrize(
    ("sql", "values"),
    [
        ("probit(end / 4)", [pytest.approx(-0.6744898), 0, pytest.approx(0.6744898), None]),  # qnorm(1:4 / 4)
        ("pass_at_k(4, end - 1, 2)", pytest.approx([0, 1 / 2, 5 / 6, 1])),
        ("pass_at_k(end, 1, 3)", [None, None, 1, pytest.approx(0.75)]),
        ("regexp_replace(side, '([eigh])', '\\1$')", ["le$ft", "ri$g$h$t", "ri$g$h$t", None]),
        ("probit(avg(end) / 5) + probit(pass_at_k(2, 1, 1))", pytest.approx([0] * 4)),
        ("round(x)", [1, -3, 1000, None]),
        ('round("my score", 2)', [0, 2.68, 125, 1]),
        ("round(`my score`, -1)", [0, 0, 130, 0]),
        ("log(10, x)", [pytest.approx(-0.30103), None, 3, None]),
        ('ln("my score") < 0', [None, False, False, False]),
        ("exp(x) > 1", [True, False, None, None]),
        ("sqrt(x) > 1", [False, None, True, None]),
        ("end * pow(10, 10) + 2 ^ -1", [1e10 + 0.5, 2e10 + 0.5, 3e10 + 0.5, 4e10 + 0.5]),
        ("hit * 3000000000 * 4000000000", [1.2e19, 0, 0, None]),
        ("cast(end * 1e9 as int) + 1", [1e9 + 1, 2e9 + 1, 3e9 + 1, 4e9 + 1]),
        ("cast(end / 10 as real)", [0.1, 0.2, 0.3, 0.4]),
        ("sum(side = 'left') - sum(side = 'right')", [-1] * 4),
        ("(x > 0) + (x > 1) - ((end > 0) + (end > 0))", [-1, -2, 0, None]),
        ("-sum(x > 0)", [-2] * 4),
        ("count(*) / 8 + end // 2 + 1 / hit", [1.5, None, None, None]),
        ("case when x < 0 then 1 else 2 end", [2, 1, 2, None]),
        ("case when x < 0 then 1 when end = 4 then 3 else 2 end", [2, 1, 2, 3]),
        ("case when x is null then 0 when x < 0 then 1 else end end", [1, 1, 3, 0]),
        ("case side when 'left' then 1 else 2 end", [1, 2, 2, None]),
        ("if(hit, 5, 6)", [5, 6, 6, None]),
        ("hit or x < 0", [True, True, False, None]),
        ("hit is not true", [False, True, True, True]),
        ("date < date '2090-01-03'", [True, True, False, False]),
        ("extract(day from date + interval '5 hours')", [2, 3, 4, 5]),
        ("try_cast(substring(side from 1 for 1) as int) is null", [True] * 4),
        ("side not in ('left') and side like 'r%' and side ~ 't$'", [False, True, True, None]),
        ("side <=> 'a--b; \"c\"'", [False] * 4),
        ("sum(end) filter (where hit = 0)", [5] * 4),
        ("sum(end) over (order by end desc rows between 1 preceding and current row)", [3, 5, 7, 4]),
        ("floor(log10(x))", [-1, None, 3, None]),
        ("corr(x, end) over (partition by side) > 0", [None, True, True, None]),
        ("lag(end) over (order by date)", [None, 1, 2, 3]),
        (" + ".join(["end"] * 600) + " - end" * 300, [300, 600, 900, 1200]),
        (" or ".join(f"end = {value}" for value in range(3, 400)), [False, False, True, True]),
        ("case " + " ".join(f"when end = {k} then {-k}" for k in range(2, 200)) + " else 0 end", [0, -2, -3, -4]),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_a_value_for_each_row(sql, values):
    assert evaluate(sql, FRAME, COLUMNS).to_list() == values


def test_a_difference_of_counts_in_each_group():
    assert evaluate("sum(end > 2) - sum(end > 0)", FRAME, COLUMNS, ["side"]).to_list() == [-1, -1, 0]


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ("log(x)", "ln"),
        ("side = 'left", "never closes"),
        ("x >", "not one SQL expression"),
        ("other.x", "other.x is not a column"),
        ("(" * 400 + "x" + ")" * 400, "nested past the limit"),
        ("ln(" * 30 + "x" + ")" * 30, "nested past the limit"),
        (" / ".join(["x"] * 900), "nested past the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_refusal_names_its_cause(sql, words):
    with pytest.raises(ExpressionError, match=words):
        evaluate(sql, FRAME, COLUMNS)


SUMS = """
import numpy as np, polars as pl
from planlock.data.evaluate import evaluate
from planlock.plan.data_schema import Column
random, columns = np.random.default_rng(0), {"who": Column(type="id"), "x": Column(type="number")}
frame = pl.DataFrame({"who": random.integers(0, 9, 400_000).astype(str), "x": random.normal(size=400_000)})
print([evaluate(sql, frame, columns, by)[:9].to_list() for sql in ("sum(x)", "avg(x)") for by in ([], ["who"])])
"""


def test_sums_do_not_depend_on_threads():
    def printed(threads):
        return subprocess.check_output([sys.executable, "-c", SUMS], env=os.environ | {"POLARS_MAX_THREADS": threads})

    assert printed("1") == printed("16")


def test_further_functions_stand_inside_and_around_an_aggregate():
    sql = "probit(avg(end) / 5) + max(probit(end / 5))"
    # qnorm(c(1, 2.5, 4) / 5) + qnorm(c(1, 3, 4) / 5)
    assert evaluate(sql, FRAME, COLUMNS, ["side"]).to_list() == pytest.approx([-1.6832425, 0.2533471, 1.6832425])
