"""Logistic models against R."""

import pytest

from stats.conftest import reference

R = reference("logistic")
MODEL = {"name": "logistic_model", "predictors": "arm + x + dose"}


def test_wald(fit, holds):
    found = fit(MODEL, outcome="hit")
    holds(found["arm"], "estimate se statistic p", R["wald_arm"])
    holds(found["x"], "effect effect_ci", R["odds_ratio_x"])
    holds(found["dose"], "df statistic p", R["wald_dose"])


@pytest.mark.parametrize(
    ("method", "term", "expected"),
    [
        ("likelihood_ratio", "x", R["likelihood_ratio_x"]),
        ("likelihood_ratio", "dose", R["likelihood_ratio_dose"]),
        ("score", "x", R["score_x"]),
        ("score", "dose", R["score_dose"]),
    ],
)
def test_other_methods(fit, holds, method, term, expected):
    holds(fit(MODEL | {"method": method, "terms": [term]}, outcome="hit")[term], "p", expected, rel=1e-5)


def test_likelihood_ratio_away_from_zero(fit, holds):
    test = MODEL | {"method": "likelihood_ratio", "terms": ["x"]}
    found = fit(test, outcome="hit", alternative="less", null_value=1.5)["x"]
    holds(found, "p", R["likelihood_ratio_x_less"])


@pytest.mark.parametrize("method", ["likelihood_ratio", "score"])
def test_the_interval_inverts_the_planned_test(fit, holds, method):
    holds(fit(MODEL | {"method": method, "terms": ["x"]}, outcome="hit")["x"], "ci", R[f"{method}_ci"], rel=1e-5)
