"""Repeated-measures analysis of variance against afex, on arms of unequal size."""

from pathlib import Path

import polars as pl
import pytest

from planlock.core.errors import DataError
from stats.conftest import TRIAL_COLUMNS, reference
from support import analyse, plan_of

R = reference("repeated")
VISITS = pl.read_csv(Path(__file__).with_name("made_up_visits.csv"))
COLUMNS = TRIAL_COLUMNS | {"person": "id", "hand": ["left", "right"], "y": "number"}
MODEL = {"name": "rm_anova", "within": ["dose", "hand"], "between": "arm"}
TERMS = ["arm", "dose", "arm:dose", "hand", "arm:hand", "dose:hand", "arm:dose:hand"]  # in afex's order


def compared(test, frame=VISITS, missing="drop", **hypothesis):
    plan = plan_of(COLUMNS, {"test": test, **hypothesis}, data={"unit": "person", "missing": missing})
    return analyse(plan, frame).comparisons


def table(comparisons):
    ordered = sorted(comparisons, key=lambda found: TERMS.index(found.term))
    rows = [(found.statistic.value, *found.statistic.df, found.p, found.estimate.value) for found in ordered]
    return pytest.approx([number for row in rows for number in row], rel=1e-6, abs=0)


@pytest.mark.parametrize("sphericity", ["greenhouse_geisser", "huynh_feldt", "none"])
def test_every_term(sphericity):
    assert table(compared(MODEL | {"sphericity": sphericity})) == R[sphericity]


def test_epsilon_is_greenhouse_and_geissers_by_default(holds):
    for options, epsilon in zip([{}, {"sphericity": "huynh_feldt"}], R["epsilons"], strict=True):
        [found] = compared(MODEL | {"terms": ["dose"]} | options)
        holds(found, "epsilon", [epsilon])
        assert found.details["epsilon"] < 1


def test_one_factor_within():
    assert table(compared({"name": "rm_anova", "within": "dose"}, VISITS.filter(hand="left"))) == R["within_only"]


def test_the_order_of_rows_and_an_offset_change_nothing():
    assert table(compared(MODEL, VISITS.sort("y").with_columns(pl.col("y") + 1e6))) == R["greenhouse_geisser"]


def test_contrasts_come_from_the_multivariate_model(holds):
    for index, found in enumerate(compared(MODEL, by="dose")):
        holds(found, "estimate se df p", R["dose_pairs"][4 * index : 4 * index + 4])
    [found] = compared(MODEL, by="arm", at={"dose": "high"})
    holds(found, "estimate se df p", R["arm_at_high"])


@pytest.mark.parametrize("frame", [VISITS[1:], VISITS.with_columns(pl.when(pl.int_range(pl.len()) > 0).then("y"))])
def test_a_unit_that_lacks_a_cell_is_missing(frame):
    found = compared(MODEL, frame)
    assert table(found) == R["lacking"]
    assert found[0].n == (21,)


def test_two_rows_in_a_cell_are_refused():
    with pytest.raises(DataError, match="p01"):
        compared(MODEL, pl.concat([VISITS, VISITS[:1].with_columns(y=3.0)]))


def test_a_factor_between_units_cannot_vary_within_one():
    frame = VISITS.with_columns(arm=pl.when(hand="left", person="p01").then(pl.lit("b")).otherwise("arm"))
    found, *_ = compared(MODEL, frame)
    assert found.verdict == "not_computed"
    assert "varies within" in found.reason
