"""Linear models against R."""

import pytest

from stats.conftest import reference

R = reference("linear")
MODEL = {"name": "linear_model", "predictors": "arm * x + dose"}
FIELDS = "estimate se statistic p ci"


def test_classical_errors(fit, holds):
    found = fit(MODEL)
    holds(found["arm"], FIELDS, R["arm"])
    holds(found["x"], FIELDS, R["x"])
    holds(found["arm:x"], FIELDS, R["interaction"])
    holds(found["dose"], "statistic df p", R["dose"])
    holds(found["x"], "effect effect_ci", R["x_effect"])
    holds(found["dose"], "effect effect_ci", R["dose_effect"])


def test_hc3_errors(fit, holds):
    found = fit(MODEL | {"se": "hc3"})
    holds(found["x"], FIELDS, R["hc3_x"])
    holds(found["dose"], "statistic df p", R["hc3_dose"])


def test_clustered_errors(fit, holds):
    found = fit(MODEL | {"se": "cr1"}, cluster="site")
    holds(found["x"], FIELDS, R["clustered_x"])
    holds(found["dose"], "statistic df p", R["clustered_dose"])


def test_clustered_errors_are_cr2(fit, holds):
    found = fit(MODEL | {"se": "cluster"}, cluster="site")
    holds(found["x"], "estimate se statistic df p", R["cr2_x"])
    holds(found["x"], "ci", R["cr2_x_ci"])
    holds(found["dose"], "statistic df p", R["cr2_dose"])


def test_cr2_beside_a_coefficient_for_each_cluster(fit, holds, trial):
    sites = {"plot": sorted(set(map(str, trial["site"])))}
    test = {"name": "linear_model", "predictors": "x + plot", "se": "cr2"}
    found = fit(test, trial.with_columns(plot=trial["site"]), columns=sites, cluster="site")
    holds(found["x"], "se df", R["cr2_within"])
    assert "lies in one cluster" in found["plot"].reason


@pytest.mark.parametrize("se", ["cr2", "cr1"])
def test_a_clustered_effect_size_is_as_unsure_as_its_test(fit, trial, se):
    by_site = trial.with_columns(x=trial["site"].rank("dense") % 2)
    found = fit({"name": "linear_model", "predictors": "x", "se": se}, by_site, cluster="site")["x"]
    assert found.p > 0.05
    assert found.effect.ci[0] == 0 < found.effect.value < found.effect.ci[1]


def test_a_lower_term_holds_at_the_average_unless_the_plan_says_otherwise(fit, holds):
    holds(fit(MODEL | {"centre": False})["arm"], "estimate se statistic p", R["arm_at_zero"])
    holds(fit(MODEL | {"predictors": "arm * hit"})["arm"], "estimate se p", R["arm_over_binary"])


@pytest.mark.parametrize(
    ("hypothesis", "expected"),
    [
        ({}, R["bootstrap_se"]),
        ({"cluster": "site"}, R["cluster_bootstrap_se"]),
    ],
)
def test_bootstrapped_errors(fit, holds, hypothesis, expected):
    holds(fit(MODEL | {"predictors": "x", "se": "bootstrap"}, **hypothesis)["x"], "se", expected, rel=0.04)


def test_a_coefficient_away_from_zero(fit, holds):
    test = MODEL | {"terms": ["x"]}
    found = fit(test, alternative="less", null_value=1.5)["x"]
    holds(found, "p", R["x_less"])
    found = fit(test, alternative="equivalent", margin=[0.2, 2])["x"]
    holds(found, "p ci", R["x_equivalent"])


def test_a_large_offset_costs_no_digits(fit, holds, trial):
    moved = trial.with_columns(x=trial["x"] + 1e7, y=trial["y"] + 1e7)
    holds(
        fit(MODEL | {"predictors": "x"}, moved)["x"],
        "estimate se statistic p",
        R["x_alone"],
    )
