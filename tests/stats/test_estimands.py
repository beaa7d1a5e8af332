"""Contrasts of marginal means against emmeans, and joint terms, fits and mediation against lm."""

from pathlib import Path

import polars as pl
import pytest

from stats.conftest import TRIAL_COLUMNS, reference
from support import analyse, plan_of

R = reference("estimands")
PATIENTS = pl.read_csv(Path(__file__).with_name("made_up_patients.csv"))
COLUMNS = TRIAL_COLUMNS | dict.fromkeys(["x", "m", "y"], "number")
CELLS = {"name": "linear_model", "predictors": "arm * dose + x + hit", "se": "classical"}
LINES = CELLS | {"predictors": "arm * x + dose"}
ADDITIVE = CELLS | {"predictors": "arm + x + m"}


def analysed(test, frame=PATIENTS, **hypothesis):
    return analyse(plan_of(COLUMNS, {"test": test, **hypothesis}), frame)


def compared(test, frame=PATIENTS, **hypothesis):
    return analysed(test, frame, **hypothesis).comparisons


def numbers(comparisons):
    rows = [(c.estimate.value, c.estimate.se, *c.statistic.df, *c.estimate.ci, c.p) for c in comparisons]
    return pytest.approx([number for row in rows for number in row], rel=1e-6, abs=0)


def test_all_pairs():
    found = compared(CELLS, by="dose")
    assert [each.groups for each in found] == [("low", "mid"), ("low", "high"), ("mid", "high")]
    assert numbers(found) == R["dose_pairs"]
    assert {each.estimate.name for each in found} == {"mean_difference"}


def test_a_pair_is_the_first_minus_the_second():
    [found] = compared(CELLS, by="dose", compare=["high", "low"])
    assert -found.estimate.value == pytest.approx(R["dose_pairs"][6])


def test_marginal_means_weigh_levels_equally():
    [found] = compared(CELLS, by="arm")
    means = found.marginal_means
    assert [mean.group for mean in means] == ["a", "b"]
    assert [number for mean in means for number in (mean.value, mean.se, *mean.ci)] == pytest.approx(R["arm_means"])


def test_named_contrasts():
    found = compared(CELLS, by="dose", compare={"contrasts": {"linear": [-1, 0, 1], "square": [1, -2, 1]}})
    assert [(each.term, each.estimate.name) for each in found] == [("linear", "contrast"), ("square", "contrast")]
    assert numbers(found) == R["trends"]


def test_weights_that_are_not_named_are_zero():
    found = compared(CELLS, by="dose", compare={"contrasts": {"linear": {"high": 1, "low": -1}}})
    assert numbers(found) == R["trends"][:6]


@pytest.mark.parametrize("weights", [[-1, 0, 1, 1, 0, -1], {"a, high": 1, "a, low": -1, "b, high": -1, "b, low": 1}])
def test_a_contrast_of_the_cells_of_two_columns(weights):
    assert numbers(compared(CELLS, by=["arm", "dose"], compare={"contrasts": {"gap": weights}})) == R["gap"]


@pytest.mark.parametrize(
    ("test", "column", "values", "name"),
    [
        (CELLS, "dose", ["low", "mid", "high"], "arm_at_doses"),
        (LINES, "x", ["3", "6.5"], "arm_at_numbers"),
        (LINES, "x", ["mean - sd", "mean", "mean + sd"], "arm_at_spread"),
    ],
)
def test_simple_effects(test, column, values, name):
    found = compared(test, by="arm", at={column: values})
    assert [each.slice for each in found] == [{column: value} for value in values]
    assert numbers(found) == R[name]


@pytest.mark.parametrize(
    ("predictors", "at", "name"),
    [("arm * x + dose", {"arm": ["a", "b"]}, "x_in_arms"), ("x * m", {"m": ["mean - sd", "mean + sd"]}, "x_at_m")],
)
def test_simple_slopes(predictors, at, name):
    found = compared(LINES | {"predictors": predictors}, by="x", at=at)
    assert {(each.term, each.estimate.name) for each in found} == {("x", "coefficient")}
    assert numbers(found) == R[name]


@pytest.mark.parametrize(("centre", "name"), [(True, "arm_at_mean"), (False, "arm_at_zero")])
def test_centring_moves_a_lower_term_and_no_marginal_mean(centre, name):
    assert numbers(compared(LINES | {"centre": centre, "terms": ["arm"]})) == R[name]
    assert numbers(compared(LINES | {"centre": centre}, by="arm")) == R["arm_at_mean"]


@pytest.mark.parametrize("x", [pl.col("x") * 1e6, pl.col("x") + 1e6])
def test_a_predictors_units_change_no_simple_effect(x):
    found = compared(LINES, PATIENTS.with_columns(x), by="arm", at={"x": ["mean - sd", "mean", "mean + sd"]})
    assert numbers(found) == R["arm_at_spread"]


def test_a_sum_of_terms_is_one_test(holds):
    [found] = compared(ADDITIVE | {"terms": ["x + m"]})
    holds(found, "statistic df p r2_change", R["joint"])


def test_a_fit_is_reported_once_for_all_its_comparisons():
    [fit] = analysed(ADDITIVE).fits
    assert (fit.hypothesis, fit.outcome, fit.rows) == ("H1", "y", 90)
    assert [each.term for each in fit.coefficients] == ["intercept", "arm (a minus b)", "x", "m"]
    assert [number for each in fit.coefficients for number in (each.estimate, each.se)] == pytest.approx(
        R["coefficients"]
    )
    assert [fit.r2] == pytest.approx(R["r2"])


@pytest.mark.parametrize(("treatment", "covariates"), [("arm", ["x", "dose"]), ("x", []), ("hit", ["x"])])
def test_the_paths_of_a_mediation(holds, treatment, covariates):
    [found] = compared({"name": "mediation", "treatment": treatment, "mediator": "m", "covariates": covariates})
    holds(found, "estimate a b direct total", R[f"paths_{treatment}"])
