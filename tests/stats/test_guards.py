"""Inputs at the edge of what can be computed."""

import numpy as np
import pytest
import scipy

import planlock
from planlock.core.errors import PlanError
from planlock.methods.two_proportions import conditional_odds_ratio


@pytest.mark.parametrize("scale", [1e160, 1e-160])
@pytest.mark.parametrize("test", ["student_t", "welch_anova", "permutation"])
def test_values_that_cannot_be_squared_are_not_computed(run, test, scale):
    found = run(test, np.array([1, 2, 4]) * scale, np.array([3, 5, 9]) * scale)
    assert (found.verdict, "rescale" in found.reason) == ("not_computed", True)


def test_large_whole_numbers_do_not_tie(run):
    first = np.arange(10) * 10 + 1.7e15
    assert run("mann_whitney", first, first + 100).p == pytest.approx(2 / 184756)  # 2 / choose(20, 10)


def test_an_interval_without_width_or_bounds_says_why(run):
    assert "tied" in run("mann_whitney", [1] * 14 + [2] * 6, [1] * 20).reason
    assert "cannot bound" in run("mann_whitney", [1, 2, 3], [4, 5]).reason


def test_an_interaction_with_a_factor_needs_its_lower_term(fit):
    with pytest.raises(PlanError, match="dose:x needs x"):
        fit({"name": "linear_model", "predictors": "dose + dose:x"})


def test_looks_that_are_too_close_are_refused(fit):
    with pytest.raises(PlanError, match="too close"):
        fit("one_sample_t", top={"sample": {"looks": [5000, 5002, 10000], "spending": "pocock", "order_by": "x"}})


def test_a_correlation_past_one_has_no_power():
    with pytest.raises(planlock.UsageError, match="between -1 and 1"):
        planlock.power("pearson", effect=1.5, n=10)


@pytest.mark.parametrize("table", [[[3, 9], [8, 2]], [[0, 7], [4, 5]], [[5, 0], [1, 6]], [[400, 600], [350, 700]]])
def test_the_conditional_odds_ratio_is_scipys(table):
    expected = scipy.stats.contingency.odds_ratio(table)
    ratio, interval = conditional_odds_ratio(*((row[0], sum(row)) for row in table))
    assert (ratio, *interval(0.9)) == pytest.approx((expected.statistic, *expected.confidence_interval(0.9)), rel=1e-7)
