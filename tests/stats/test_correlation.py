"""Correlations against R."""

import pytest

from stats.conftest import reference

R = reference("correlation")
X, Y, TIED = R["X"], R["Y"], R["TIED"]
PEARSON, SPEARMAN = ({"name": name, "with": "x"} for name in ("pearson", "spearman"))


def test_pearson(run, holds):
    holds(run(PEARSON, Y, more={"x": X}), "statistic df p ci", R["pearson"])
    holds(run(PEARSON, Y, more={"x": X}, alternative="less"), "p one_sided_bound", R["pearson_less"])


def test_spearman_from_thirty_units(run, holds):
    found = run(SPEARMAN, R["MANY"], more={"x": range(30)})
    holds(found, "p estimate", R["spearman"])
    holds(found, "ci", R["spearman_ci"])


@pytest.mark.parametrize(
    ("y", "alternative", "expected"),
    [
        (Y[:8], "two_sided", R["exact_spearman"]),
        (Y[:8], "less", R["exact_spearman_less"]),
        (TIED, "greater", R["exact_spearman_tied"]),
    ],
)
def test_exact_spearman(run, holds, y, alternative, expected):
    holds(run(SPEARMAN, y, more={"x": X[: len(y)]}, alternative=alternative), "p", expected)


def test_a_perfect_rank_correlation_has_its_exact_chance(run, holds):
    holds(run(SPEARMAN, range(12), more={"x": range(12)}), "estimate p", R["perfect_spearman"])


def test_spearman_is_exact_to_twelve_units_and_permuted_beyond(run, holds):
    holds(run(SPEARMAN, Y, more={"x": [0] * 6 + [1] * 6}), "p", [min(1, *R["twelve_tied"])])
    found = run(SPEARMAN, R["LONG"], more={"x": [0] * 10 + [1] * 10}, top={"resampling": {"draws": 99_999}})
    holds(found, "p", R["twenty_tied"], rel=0.05)
    assert (found.statistic, found.method) == (None, "Spearman correlation with a permutation test")


def test_another_seed_is_another_comparison_only_where_it_matters(run):
    def keys(y):
        return {run(SPEARMAN, y, more={"x": range(len(y))}, top={"resampling": {"seed": seed}}).key for seed in (0, 1)}

    assert (len(keys(Y)), len(keys(R["LONG"]))) == (1, 2)
