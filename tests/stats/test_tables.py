"""Chi-square tests against R."""

import numpy as np

from stats.conftest import reference

R = reference("tables")
COLOURS = ["red", "green", "blue"]


def rows(*counts):
    return np.repeat(COLOURS, counts).tolist()


def test_fit_to_equal_shares_counts_an_absent_level(run, holds):
    found = run("chi_square_fit", rows(18, 9, 0), kind=COLOURS)
    holds(found, "statistic df p", R["equal_shares"])
    holds(found, "effect effect_ci", R["equal_shares_effect"])


def test_fit_to_expected_shares(run, holds):
    test = {"name": "chi_square_fit", "expected": {"blue": 0.2, "red": 0.5, "green": 0.3}}
    found = run(test, rows(18, 9, 13), kind=COLOURS)
    holds(found, "statistic df p", R["expected_shares"])
    holds(found, "effect effect_ci", R["expected_shares_effect"])


def test_independence(run, holds):
    found = run("chi_square", rows(18, 9, 3), rows(6, 12, 8), rows(4, 5, 15), kind=COLOURS)
    holds(found, "statistic df p", R["independence"])
    holds(found, "effect effect_ci", R["independence_effect"])


def test_independence_leaves_out_an_absent_level(run, holds):
    found = run("chi_square", rows(18, 0, 7), rows(6, 0, 12), kind=COLOURS)
    holds(found, "statistic df p", R["absent_level"])


def test_yates_enters_p_and_not_v(run, holds):
    found = run({"name": "chi_square", "yates": True}, [1] * 18 + [0] * 7, [1] * 6 + [0] * 12, kind="binary")
    holds(found, "statistic df p", R["yates"])
    holds(found, "effect", R["yates_effect"])
