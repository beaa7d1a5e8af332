"""Proportions against R."""

from functools import partial

import pytest

from stats.conftest import reference

R = reference("proportions")


def hits(successes, n):
    return [1] * successes + [0] * (n - successes)


def pairs(both, wins, losses, neither):
    return hits(both + wins, both + wins + losses + neither), hits(both, both + wins) + hits(losses, losses + neither)


@pytest.fixture
def run(run):
    return partial(run, kind="binary")


@pytest.mark.parametrize(
    ("successes", "null", "alternative", "expected"),
    [
        (17, 0.5, "two_sided", R["binomial"]),
        (3, 0.3, "two_sided", R["binomial_uneven"]),
        (0, 0.1, "two_sided", R["binomial_none"]),
        (24, 0.01, "two_sided", R["binomial_all"]),
        (17, 0.6, "greater", R["binomial_greater"]),
        (17, 0.6, "less", R["binomial_less"]),
    ],
)
def test_binomial(run, holds, successes, null, alternative, expected):
    holds(run("binomial", hits(successes, 24), null_value=null, alternative=alternative), "p ci", expected)


def test_cohens_h_is_measured_from_the_null(run, holds):
    found = run("binomial", hits(17, 24), null_value=0.6)
    holds(found, "effect effect_ci", R["cohens_h"])


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("score", R["score"]),
        ("wald", R["wald"]),
        ("likelihood_ratio", R["likelihood_ratio"]),
    ],
)
def test_proportion(run, holds, method, expected):
    found = run({"name": "proportion", "method": method}, hits(9, 40), null_value=0.4)
    holds(found, "statistic p", expected)
    holds(found, "ci", R["wilson"])


def test_two_proportion_z(run, holds):
    found = run("two_proportion_z", hits(31, 45), hits(14, 32))
    holds(found, "statistic p", R["two_z"])
    holds(found, "ci effect", R["two_z_ci_and_effect"])
    holds(found, "risk_ratio risk_ratio_ci", R["risk_ratio"])


def test_two_proportions_away_from_zero(run, holds):
    groups = hits(31, 45), hits(21, 32)
    found = run("two_proportion_z", *groups, alternative="greater", null_value=-0.1)
    holds(found, "statistic p", R["two_z_greater"])
    found = run("two_proportion_z", *groups, alternative="equivalent", margin=0.2)
    holds(found, "p", R["two_z_equivalent"])


@pytest.mark.parametrize(
    ("alternative", "expected"),
    [
        ("two_sided", R["fisher"]),
        ("greater", R["fisher_greater"]),
        ("less", R["fisher_less"]),
    ],
)
def test_fisher_exact(run, holds, alternative, expected):
    found = run("fisher_exact", hits(9, 12), hits(2, 8), alternative=alternative)
    holds(found, "p", expected)
    holds(found, "ci", R["fisher_ci"])
    # R finds these roots to a few digits only.
    holds(found, "effect effect_ci", R["fisher_effect"], rel=5e-3)


def test_fisher_exact_with_an_empty_cell(run, holds):
    found = run("fisher_exact", hits(7, 7), hits(2, 8))
    holds(found, "p effect effect_ci", R["fisher_empty_cell"], rel=1e-4)


@pytest.mark.parametrize(
    ("method", "alternative", "expected"),
    [
        ("exact", "two_sided", R["mcnemar_exact"]),
        ("exact", "less", R["mcnemar_exact_less"]),
        ("mid_p", "two_sided", R["mcnemar_mid_p"]),
        ("chi_square", "two_sided", R["mcnemar_chi_square"]),
        ("chi_square", "greater", R["mcnemar_chi_square_greater"]),
    ],
)
def test_mcnemar(run, holds, method, alternative, expected):
    found = run({"name": "mcnemar", "method": method}, *pairs(20, 11, 3, 6), paired=True, alternative=alternative)
    holds(found, "p", expected)
    holds(found, "ci", R["mcnemar_ci"])
    holds(found, "effect effect_ci", R["mcnemar_effect"])


def test_mcnemar_away_from_zero(run, holds):
    found = run("mcnemar", *pairs(20, 5, 4, 11), paired=True, alternative="greater", null_value=-0.1)
    holds(found, "statistic p", R["mcnemar_greater"])
    found = run("mcnemar", *pairs(20, 5, 4, 11), paired=True, alternative="equivalent", margin=0.15)
    holds(found, "p", R["mcnemar_equivalent"])


def test_mcnemar_without_discordant_pairs(run):
    found = run("mcnemar", *pairs(6, 0, 0, 4), paired=True)
    assert (found.p, found.effect.value, found.effect.ci) == (1, None, None)
    assert found.reason
