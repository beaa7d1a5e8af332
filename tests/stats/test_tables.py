"""Chi-square tests against R."""

import numpy as np

COLOURS = ["red", "green", "blue"]


def rows(*counts):
    return np.repeat(COLOURS, counts).tolist()


def test_fit_to_equal_shares_counts_an_absent_level(run, holds):
    found = run("chi_square_fit", rows(18, 9, 0), kind=COLOURS)
    # R: report(r <- chisq.test(c(18, 9, 0)))
    holds(found, "statistic df p", [18, 2, 0.0001234098])
    # R: sqrt(ncp_chisq(r$statistic, 2) / 27)
    holds(found, "effect effect_ci", [0.81649658, 0.40726623, 1.1747586])


def test_fit_to_expected_shares(run, holds):
    test = {"name": "chi_square_fit", "expected": {"blue": 0.2, "red": 0.5, "green": 0.3}}
    found = run(test, rows(18, 9, 13), kind=COLOURS)
    # R: report(r <- chisq.test(c(18, 9, 13), p = c(.5, .3, .2)))
    holds(found, "statistic df p", [4.075, 2, 0.13035419])
    # R: sqrt(ncp_chisq(r$statistic, 2) / 40)
    holds(found, "effect effect_ci", [0.31917863, 0, 0.60028414])


def test_independence(run, holds):
    found = run("chi_square", rows(18, 9, 3), rows(6, 12, 8), rows(4, 5, 15), kind=COLOURS)
    # R: report(r <- chisq.test(rbind(c(18, 9, 3), c(6, 12, 8), c(4, 5, 15))))
    holds(found, "statistic df p", [22.615385, 4, 0.00015111524])
    # R: sqrt(ncp_chisq(r$statistic, 4) / 80 / 2)
    holds(found, "effect effect_ci", [0.37596031, 0.18590482, 0.50944028])


def test_independence_leaves_out_an_absent_level(run, holds):
    found = run("chi_square", rows(18, 0, 7), rows(6, 0, 12), kind=COLOURS)
    # R: report(chisq.test(rbind(c(18, 7), c(6, 12)), correct = FALSE))
    holds(found, "statistic df p", [6.344386, 1, 0.011775336])


def test_yates_enters_p_and_not_v(run, holds):
    found = run({"name": "chi_square", "yates": True}, [1] * 18 + [0] * 7, [1] * 6 + [0] * 12, kind="binary")
    # R: report(chisq.test(rbind(c(18, 7), c(6, 12))))
    holds(found, "statistic df p", [4.8733857, 1, 0.02727394])
    # R: sqrt(chisq.test(rbind(c(18, 7), c(6, 12)), correct = FALSE)$statistic / 43)
    holds(found, "effect", [0.38411438])
