"""Planned looks: the boundaries, the sequential p and the error rate."""

import numpy as np
import pytest
from scipy.special import ndtr

from planlock.stats.looks import Schedule
from stats.conftest import reference
from support import analyse, plan_of

R = reference("looks")
THIRDS = 1 / 3, 2 / 3, 1.0
SCHEDULES = [Schedule(THIRDS, spending, sides) for spending in ("obrien_fleming", "pocock") for sides in (1, 2)]
Y = R["Y"]


def test_three_equal_obrien_fleming_looks():
    assert np.round(Schedule(THIRDS, "obrien_fleming", 2).boundaries(0.05), 2).tolist() == [3.71, 2.51, 1.99]


@pytest.mark.parametrize(
    ("schedule", "expected"),
    [
        (Schedule((0.3, 0.5, 0.9, 1.0), "obrien_fleming", 2), R["obrien_fleming_uneven"]),
        (Schedule(THIRDS, "obrien_fleming", 1), R["obrien_fleming_one_side"]),
        (Schedule(THIRDS, "pocock", 2), R["pocock"]),
        (Schedule((0.1, 0.8, 1.0), "pocock", 1), R["pocock_uneven_one_side"]),
    ],
)
def test_boundaries(schedule, expected):
    assert schedule.boundaries(0.05) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("schedule", SCHEDULES, ids=repr)
@pytest.mark.parametrize("alpha", [0.2, 0.05, 1e-4])
def test_p_on_a_boundary_is_its_alpha(schedule, alpha):
    for look, z in enumerate(schedule.boundaries(alpha)):
        assert schedule.p(look, schedule.sides * ndtr(-z)) == pytest.approx(alpha, rel=1e-3)


@pytest.mark.parametrize("schedule", SCHEDULES, ids=repr)
def test_looks_keep_the_error_rate(schedule):
    walks = np.random.default_rng(0).normal(size=(200_000, 3)).cumsum(axis=1) / np.sqrt([1, 2, 3])
    crossed = (np.abs(walks) if schedule.sides == 2 else walks) >= schedule.boundaries(0.05)
    assert crossed.any(axis=1).mean() == pytest.approx(0.05, abs=0.002)


def test_a_run_uses_the_first_units_up_to_a_look(holds):
    sample = {"looks": [5, 10, 15], "spending": "obrien_fleming", "order_by": "at"}
    plan = plan_of({"y": "number", "at": "number"}, {"test": {"name": "z_test", "sigma": 1}}, sample=sample)
    [found] = analyse(plan, {"y": Y[::-1], "at": list(range(12, 0, -1))}).comparisons
    assert found.verdict == "continue"
    holds(found, "p_nominal ci", R["second_look"])
    holds(found, "p", R["second_look_p"], rel=1e-3)
