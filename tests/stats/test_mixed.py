"""Mixed models against lmerTest, on sites of unequal size."""

from functools import partial

import pytest

from stats.conftest import reference

R = reference("mixed")
MODEL = {"name": "mixed_model", "predictors": "arm + x + dose", "groups": "site"}
FIELDS = "estimate se df statistic p"


@pytest.fixture
def holds(holds):
    return partial(holds, rel=1e-4)


def test_random_intercepts(fit, holds):
    found = fit(MODEL)
    holds(found["arm"], FIELDS, R["intercepts_arm"])
    holds(found["x"], "ci", R["intercepts_x_ci"])
    holds(found["x"], "effect", R["intercepts_x_effect"])
    holds(found["dose"], "df statistic p", R["intercepts_dose"])
    assert found["x"].details["singular_fit"] is False


def test_random_slopes(fit, holds):
    found = fit(MODEL | {"slopes": ["x"]})
    holds(found["x"], FIELDS, R["slopes_x"])
    holds(found["arm"], FIELDS, R["slopes_arm"])
    holds(found["dose"], "df statistic p", R["slopes_dose"])


def test_a_singular_fit(fit, holds):
    found = fit(MODEL | {"predictors": "x"}, outcome="flat")["x"]
    holds(found, FIELDS, R["singular_x"])
    assert found.details["singular_fit"] is True


def test_the_slope_of_a_factor(fit, holds):
    found = fit(MODEL | {"predictors": "arm + x", "slopes": ["arm"]})["arm"]
    holds(found, FIELDS, R["factor_slope_arm"])
