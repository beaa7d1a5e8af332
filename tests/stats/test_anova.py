"""Analysis of variance against R, on unbalanced cells."""

import pytest

from stats.conftest import reference

R = reference("anova")
A, B, C = R["A"], R["B"], R["C"]


def test_one_way(run, holds):
    found = run("anova", A, B, C)
    holds(found, "statistic df p", R["one_way"])
    holds(found, "effect effect_ci", R["one_way_effect"])


def test_welch_anova(run, holds):
    found = run("welch_anova", A, B, C)
    holds(found, "statistic df p", R["welch"])
    holds(found, "effect", R["welch_effect"])


@pytest.mark.parametrize(
    ("ss_type", "term", "expected"),
    [
        (3, "arm", R["type3_arm"]),
        (3, "dose", R["type3_dose"]),
        (3, "arm:dose", R["type3_interaction"]),
        (3, "x", R["type3_x"]),
        (2, "arm", R["type2_arm"]),
        (2, "dose", R["type2_dose"]),
    ],
)
def test_two_factors_and_a_covariate(fit, holds, ss_type, term, expected):
    test = {"name": "anova", "ss_type": ss_type, "covariates": ["x"], "terms": [term]}
    holds(fit(test, by=["arm", "dose"])[term], "statistic df p", expected)


def test_adjusted_means(fit):
    means = fit({"name": "anova", "covariates": ["x"]}, by="dose")["dose"].details["adjusted_means"]
    assert [means[level] for level in ("low", "mid", "high")] == pytest.approx(R["adjusted_means"])


def test_tukey_corrects_over_all_levels_whichever_are_reported(run_all, holds):
    top = {"families": {"main": {"correction": "none"}}}
    every = run_all("tukey_hsd", A, B, C, top=top)
    assert [found.groups for found in every] == [("a", "b"), ("a", "c"), ("b", "c")]
    [found] = run_all("tukey_hsd", A, B, C, compare=["b", "a"], top=top)
    holds(found, "estimate ci p_adjusted", R["tukey"], rel=1e-5)
    holds(found, "p", R["tukey_unadjusted_p"])
    holds(found, "effect effect_ci", R["tukey_effect"])
