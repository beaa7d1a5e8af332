"""Mixed models against lmerTest, on sites of unequal size."""

from functools import partial

import numpy as np
import polars as pl
import pytest

from planlock.core.errors import DataError
from stats.conftest import reference

R = reference("mixed")
MODEL = {"name": "mixed_model", "predictors": "arm + x + dose", "groups": "site", "slopes": []}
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


DEFAULT = {"name": "mixed_model", "groups": "site"}


def test_a_tested_term_has_a_slope_by_default(fit, holds):
    holds(fit(DEFAULT | {"predictors": "arm + x + dose", "terms": ["x"]})["x"], FIELDS, R["slopes_x"])


def visits(repeats):
    """Twelve people, each in one arm and at every dose."""
    rows = [(f"p{k}", "ab"[k % 2], dose) for k in range(12) for dose in ("low", "mid", "high") * repeats]
    frame = pl.DataFrame(rows, ["site", "arm", "dose"], orient="row")
    return frame.with_columns(y=np.random.default_rng(1).normal(size=len(rows)), hit=0)


@pytest.mark.parametrize(
    ("terms", "repeats", "structure"),
    [(["arm"], 2, "(1 | site)"), (["arm:dose"], 2, "(1 + dose | site)"), (["dose"], 1, "(1 | site)")],
)
def test_slopes_are_those_that_the_design_can_hold(fit, terms, repeats, structure):
    [found] = fit(DEFAULT | {"predictors": "arm * dose", "terms": terms}, visits(repeats)).values()
    assert found.details["random"] == structure


def test_other_slopes_make_another_comparison(fit):
    alone, beside = (fit(DEFAULT | {"predictors": "arm + x", "terms": terms})["x"] for terms in (["x"], ["x", "arm"]))
    assert alone.key != beside.key


def test_repeated_units_must_be_among_the_groups(fit):
    frame = visits(2).with_columns(clinic=pl.col("site").str.len_chars(), name=pl.col("site") + "!")
    ids = {"clinic": "id", "name": "id"}
    with pytest.raises(DataError, match="make site the model's `groups`"):
        fit(DEFAULT | {"predictors": "dose", "groups": "clinic"}, frame, columns=ids, unit="site")
    assert fit(DEFAULT | {"predictors": "dose", "groups": "name"}, frame, columns=ids, unit="site")["dose"].p
