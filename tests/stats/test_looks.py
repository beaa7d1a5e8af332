"""Planned looks: the boundaries, the sequential p and the error rate.

> crossed <- function(z, t, sides) 1 - mvtnorm::pmvnorm(if (sides == 2) -z else rep(-30, length(z)), z,
>   sigma = sqrt(outer(t, t, pmin) / outer(t, t, pmax)), algorithm = mvtnorm::Miwa(1024))[1]
> bounds <- function(t, spent, sides) { z <- qnorm(1 - spent[1] / sides)
>   for (k in 2:length(t)) z[k] <- root(function(b) crossed(c(z, b), t[1:k], sides) - spent[k], c(1, 6)); z }
> obf <- function(t, a, sides) bounds(t, sides * 2 * pnorm(qnorm(a / sides / 2) / sqrt(t)), sides)
> pocock <- function(t, a, sides) bounds(t, a * log(1 + (exp(1) - 1) * t), sides)
"""

import numpy as np
import pytest
from scipy.special import ndtr

from planlock.stats.looks import Schedule
from support import analyse, plan_of

THIRDS = 1 / 3, 2 / 3, 1.0
SCHEDULES = [Schedule(THIRDS, spending, sides) for spending in ("obrien_fleming", "pocock") for sides in (1, 2)]
Y = [0.9, -0.4, 1.3, 0.2, 0.8, 1.1, -0.6, 0.7, 1.5, 0.3, 0.4, -0.1]


def test_three_equal_obrien_fleming_looks():
    assert np.round(Schedule(THIRDS, "obrien_fleming", 2).boundaries(0.05), 2).tolist() == [3.71, 2.51, 1.99]


@pytest.mark.parametrize(
    ("schedule", "expected"),
    [
        # R: obf(c(.3, .5, .9, 1), .05, 2)
        (Schedule((0.3, 0.5, 0.9, 1.0), "obrien_fleming", 2), [3.9285725, 2.9656182, 2.1050206, 2.0572619]),
        # R: obf(1:3 / 3, .05, 1)
        (Schedule(THIRDS, "obrien_fleming", 1), [3.200102, 2.1408152, 1.694812]),
        # R: pocock(1:3 / 3, .05, 2)
        (Schedule(THIRDS, "pocock", 2), [2.2794282, 2.2949111, 2.2959384]),
        # R: pocock(c(.1, .8, 1), .05, 1)
        (Schedule((0.1, 0.8, 1.0), "pocock", 1), [2.4122017, 1.7886251, 1.9745081]),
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
    # R: m <- mean(Y[1:10]); c(2 * pnorm(-m * 10^.5), m + c(-1, 1) * obf(1:3 / 3, .05, 2)[2] / 10^.5)
    holds(found, "p_nominal ci", [0.066636028, -0.2141831, 1.3741831])
    # R: root(function(a) obf(1:2 / 3, a, 2)[2] - m * 10^.5, c(.05, .3))
    holds(found, "p", [0.16759198], rel=1e-3)
