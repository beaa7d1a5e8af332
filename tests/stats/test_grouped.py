"""Crossed, nested and generalised mixed models against lme4, and mmrm against nlme."""

from functools import partial
from pathlib import Path

import polars as pl
import pytest

from stats.conftest import TRIAL_COLUMNS, reference
from support import analyse, plan_of

R = reference("grouped")
VISITS = pl.read_csv(Path(__file__).with_name("made_up_visits.csv"))
COLUMNS = TRIAL_COLUMNS | dict.fromkeys(["seat", "person", "item"], "id") | {"hand": ["left", "right"]}
COLUMNS |= dict.fromkeys(["x", "y", "tries", "wins", "slips"], "number")
CROSSED = {"name": "mixed_model", "predictors": "arm * hand + dose", "random": "(1 + hand | person) + (1 | item)"}
ADDITIVE = {"name": "mixed_model", "predictors": "arm + hand"}
INTERCEPTS = ADDITIVE | {"groups": "person", "slopes": []}
MMRM = {"name": "mmrm", "predictors": "arm * dose + x", "groups": "person", "visit": "dose"}
FIELDS = "estimate se df statistic p"


def analysed(test, frame=VISITS, **hypothesis):
    return analyse(plan_of(COLUMNS, {"test": test, **hypothesis}, data={"unit": "person"}), frame)


def compared(test, frame=VISITS, **hypothesis):
    return analysed(test, frame, **hypothesis).comparisons


@pytest.fixture
def holds(holds):
    return partial(holds, rel=1e-4)


def test_crossed_groupings(holds):
    analysis = analysed(CROSSED | {"terms": ["hand", "dose"]})
    (hand, dose), [fit] = analysis.comparisons, analysis.fits
    holds(hand, FIELDS, R["crossed_hand"])
    holds(dose, "df statistic p", R["crossed_dose"])
    assert (fit.random, fit.singular, list(fit.variances)) == (CROSSED["random"], False, ["person", "item", "residual"])
    variances = [variance for effects in fit.variances.values() for variance in effects.values()]
    assert variances == pytest.approx(R["crossed_variances"], rel=1e-4)


def test_a_simple_effect_and_its_means(holds):
    [found] = compared(CROSSED, by="arm", at={"hand": "right"})
    holds(found, FIELDS, R["crossed_arm_at_right"])
    means = [number for mean in found.marginal_means for number in (mean.value, mean.se, *mean.ci)]
    assert means == pytest.approx(R["crossed_means"], rel=1e-4)


@pytest.mark.parametrize("structure", [{"random": "(1 | site/seat)"}, {"groups": ["site", "person"], "slopes": []}])
def test_nested_groupings(holds, structure):
    """Every site numbers its seats from 1, and a person has one seat."""
    arm, _ = analyse(plan_of(COLUMNS, {"test": ADDITIVE | structure}), VISITS).comparisons
    holds(arm, FIELDS, R["nested_arm"])


@pytest.mark.parametrize(
    ("name", "options", "outcome", "ratio"),
    [
        ("binary", {}, "hit", "odds_ratio"),
        ("trials", {"trials": "tries", "groups": ["person", "item"]}, "wins", "odds_ratio"),
        ("poisson", {"family": "poisson"}, "slips", "rate_ratio"),
    ],
)
def test_generalised_families(holds, name, options, outcome, ratio):
    arm, hand = compared(INTERCEPTS | options, outcome=outcome)
    holds(arm, "estimate se p", R[name][:3])
    holds(hand, "estimate se p", R[name][3:])
    assert (arm.statistic.name, arm.effect.name) == ("z", ratio)


@pytest.mark.parametrize(
    ("options", "outcome", "change", "words"),
    [
        ({}, "hit", pl.col("hit") * (pl.col("arm") == "a"), "separate"),
        ({"trials": "tries"}, "wins", pl.col("wins") + 9, "more successes than trials"),
        ({"family": "poisson"}, "slips", pl.col("slips") - 1, "not a count"),
    ],
)
def test_no_fit_has_a_reason(options, outcome, change, words):
    found, _ = compared(INTERCEPTS | options, VISITS.with_columns(change), outcome=outcome)
    assert found.verdict == "not_computed"
    assert words in found.reason


def test_mmrm_uses_every_visit_that_a_patient_has(holds):
    missed = pl.when(dose="high").then(pl.col("seat") == "n1").when(dose="mid").then(pl.col("site") == "s2")
    frame = VISITS.filter(~missed.otherwise(False), hand="left")
    [slope], [pair] = compared(MMRM | {"terms": ["x"]}, frame), compared(MMRM, frame, by="arm", at={"dose": "high"})
    holds(slope, "estimate se", R["mmrm_x"])
    holds(pair, "estimate se", R["mmrm_arm_at_high"])
    assert pair.details["observations"] == 56


def test_mmrm_on_complete_visits_is_students_test_at_each(holds):
    [found] = compared(MMRM | {"predictors": "arm * dose"}, VISITS.filter(hand="left"), by="arm", at={"dose": "high"})
    holds(found, "estimate se df p", R["mmrm_complete"])
