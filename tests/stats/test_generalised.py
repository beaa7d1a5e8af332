"""Robust logistic, count and ordinal models against sandwich, MASS and ordinal."""

from functools import partial
from pathlib import Path

import polars as pl
import pytest

from stats.conftest import TRIAL_COLUMNS, reference
from support import analyse, plan_of

R = reference("generalised")
PATIENTS = pl.read_csv(Path(__file__).with_name("made_up_patients.csv"))
GRADES = ["poor", "fair", "good", "best"]
COLUMNS = TRIAL_COLUMNS | dict.fromkeys(["x", "y", "weeks", "falls"], "number") | {"grade": GRADES}
LOGISTIC = {"name": "logistic_model", "predictors": "arm + x + dose"}
COUNT = LOGISTIC | {"name": "count_model"}
RATES = COUNT | {"exposure": "weeks"}
ORDINAL = LOGISTIC | {"name": "ordinal_model"}
FIELDS = "estimate se p effect effect_ci"


def compared(test, outcome, frame=PATIENTS, columns=COLUMNS, **hypothesis):
    return analyse(plan_of(columns, {"test": test, "outcome": outcome, **hypothesis}), frame).comparisons


@pytest.fixture
def holds(holds):
    return partial(holds, rel=1e-4)


@pytest.mark.parametrize(
    ("name", "test", "outcome", "more", "ratio"),
    [
        ("hc0", LOGISTIC | {"se": "hc0"}, "hit", {}, "odds_ratio"),
        ("cluster", LOGISTIC | {"se": "cluster"}, "hit", {"cluster": "site"}, "odds_ratio"),
        ("poisson", RATES | {"family": "poisson"}, "falls", {}, "rate_ratio"),
        ("negative_binomial", RATES, "falls", {}, "rate_ratio"),
        ("no_exposure", COUNT, "falls", {}, "rate_ratio"),
        ("underdispersed", COUNT, "weeks", {}, "rate_ratio"),
        ("ordinal", ORDINAL, "grade", {}, "odds_ratio"),
    ],
)
def test_terms(holds, name, test, outcome, more, ratio):
    arm, x, dose = compared(test, outcome, **more)
    holds(arm, FIELDS, R[name][:6])
    holds(x, FIELDS, R[name][6:12])
    holds(dose, "statistic p", R[name][12:])
    assert (arm.estimate.name, arm.effect.name) == (f"log_{ratio}", ratio)


@pytest.mark.parametrize("x", [pl.col("x") * 1e6, pl.col("x") + 1e6])
@pytest.mark.parametrize(
    ("name", "test", "outcome"), [("negative_binomial", RATES, "falls"), ("ordinal", ORDINAL, "grade")]
)
def test_a_predictors_units_change_no_test(holds, name, test, outcome, x):
    arm, slope, _ = compared(test, outcome, PATIENTS.with_columns(x))
    holds(arm, FIELDS, R[name][:6])
    assert slope.p == pytest.approx(R[name][8], rel=1e-4)


def test_an_ordinal_number_counts_only_by_its_order(holds):
    frame = PATIENTS.with_columns(y=pl.col("grade").replace_strict(GRADES, [-3, 0, 1, 50]))
    holds(compared(ORDINAL, "y", frame)[0], FIELDS, R["ordinal"][:6])


def test_levels_declared_in_reverse_turn_the_sign(holds):
    arm, *_ = compared(ORDINAL, "grade", columns=COLUMNS | {"grade": GRADES[::-1]})
    holds(arm, "estimate se", [-R["ordinal"][0], R["ordinal"][1]])


def test_an_ordinal_pair_has_a_ratio_and_no_means(holds):
    [found] = compared(ORDINAL, "grade", by="dose", compare=["low", "high"])
    holds(found, FIELDS, R["ordinal_low_high"])
    assert not found.marginal_means


@pytest.mark.parametrize(
    ("name", "test", "outcome"), [("logistic_means", LOGISTIC, "hit"), ("count_means", RATES, "falls")]
)
def test_marginal_means_are_on_the_outcomes_scale(name, test, outcome):
    [found] = compared(test, outcome, by="arm")
    means = [number for mean in found.marginal_means for number in (mean.value, mean.se, *mean.ci)]
    assert means == pytest.approx(R[name], rel=1e-4)


@pytest.mark.parametrize(
    ("name", "test", "outcome"), [("risk_difference", LOGISTIC, "hit"), ("rate_difference", RATES, "falls")]
)
def test_the_response_scale_averages_predictions(name, test, outcome):
    [found] = compared(test, outcome, by="arm", scale="response")
    numbers = [number for each in (found.estimate, *found.marginal_means) for number in (each.value, each.se)]
    assert numbers == pytest.approx(R[name], rel=1e-4)
    assert found.estimate.name == name


def test_a_slope_on_the_response_scale_is_for_one_more_unit(holds):
    [found] = compared(LOGISTIC, "hit", by="x", scale="response")
    holds(found, "estimate se", R["risk_per_x"])


IN_A = pl.col("arm") == "a"


@pytest.mark.parametrize(
    ("test", "outcome", "change", "words"),
    [
        (LOGISTIC | {"se": "hc0"}, "hit", pl.col("hit") * IN_A, "separate"),
        (RATES, "falls", pl.col("falls") * IN_A, "separate"),
        (ORDINAL, "grade", pl.when(IN_A).then("grade").otherwise(pl.lit("poor")), "separate"),
        (RATES, "falls", pl.col("falls") + 0.5, "not a count"),
        (RATES, "falls", pl.col("weeks") - 1, "no positive weeks"),
    ],
)
def test_no_fit_has_a_reason(test, outcome, change, words):
    found = compared(test, outcome, PATIENTS.with_columns(change))
    assert {each.verdict for each in found} == {"not_computed"}
    assert words in found[0].reason
