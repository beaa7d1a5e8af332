"""Cox's model and the log-rank test against survival, on whole days with many ties."""

from pathlib import Path

import polars as pl
import pytest

from stats.conftest import TRIAL_COLUMNS, reference
from support import analyse, plan_of

R = reference("survival")
PATIENTS = pl.read_csv(Path(__file__).with_name("made_up_patients.csv")).with_columns(y="days")
ONLY_A_DIES = PATIENTS.with_columns(pl.col("died") * (pl.col("arm") == "a"))
COLUMNS = TRIAL_COLUMNS | {"x": "number", "y": "number", "died": "binary"}
COX = {"name": "cox_model", "predictors": "arm + x + dose", "event": "died"}
LOG_RANK = {"name": "log_rank", "event": "died"}
FIELDS = "estimate se p effect effect_ci"


def compared(test, frame=PATIENTS, **hypothesis):
    return analyse(plan_of(COLUMNS, {"test": test, **hypothesis}), frame).comparisons


@pytest.mark.parametrize(
    ("name", "test", "more"),
    [
        ("cox", COX, {}),
        ("cox_strata", COX, {"strata": "site"}),
        ("cox_cluster", COX | {"se": "cluster"}, {"cluster": "site"}),
    ],
)
def test_cox(holds, name, test, more):
    arm, x, dose = compared(test, **more)
    holds(arm, FIELDS, R[name][:6])
    holds(x, FIELDS, R[name][6:12])
    holds(dose, "statistic p", R[name][12:])
    assert (arm.estimate.name, arm.effect.name) == ("log_hazard_ratio", "hazard_ratio")


@pytest.mark.parametrize("x", [pl.col("x") * 1e6, pl.col("x") + 1e6])
def test_a_predictors_units_change_no_test(holds, x):
    arm, slope, _ = compared(COX, PATIENTS.with_columns(x))
    holds(arm, FIELDS, R["cox"][:6])
    assert slope.p == pytest.approx(R["cox"][8])


def test_a_simple_effect_has_a_ratio_and_no_means(holds):
    [found] = compared(COX | {"predictors": "arm * x"}, by="arm", at={"x": "6"})
    holds(found, FIELDS, R["cox_arm_at_6"])
    assert not found.marginal_means


@pytest.mark.parametrize(("name", "more"), [("log_rank", {}), ("log_rank_strata", {"strata": "site"})])
def test_log_rank(holds, name, more):
    [found] = compared(LOG_RANK, by="arm", **more)
    holds(found, "statistic df p estimate se effect effect_ci", R[name])
    holds(found, "medians events", R["medians_events"])


def test_greater_means_that_the_event_comes_sooner(holds):
    [found] = compared(LOG_RANK, by="arm", alternative="greater")
    assert found.effect.value > 1
    holds(found, "p", [R["log_rank"][2] / 2])


def test_a_curve_that_rests_at_one_half_has_its_median_midway(run, holds):
    holds(run(LOG_RANK, R["FLAT"][:4], R["FLAT"][4:], more={"died": [True] * 8}), "medians", R["flat_medians"])


def test_log_rank_keeps_its_p_where_an_arm_has_no_events(holds):
    [found] = compared(LOG_RANK, ONLY_A_DIES, by="arm")
    holds(found, "statistic df p", R["no_events"])
    assert (found.estimate.value, found.effect.value) == (None, None)
    assert (found.details["medians"][1], found.details["events"][1]) == (None, 0)


@pytest.mark.parametrize(
    ("frame", "words"),
    [
        (ONLY_A_DIES, "no finite estimate"),
        (PATIENTS.with_columns(x=(pl.col("y") < 5).cast(int)), "no finite estimate"),
        (PATIENTS.with_columns(x=-pl.col("y")).unique("y", keep="first"), "no finite estimate"),
        (PATIENTS.with_columns(died=0), "event"),
    ],
)
def test_no_fit_has_a_reason(frame, words):
    found = compared(COX, frame)
    assert {each.verdict for each in found} == {"not_computed"}
    assert words in found[0].reason
