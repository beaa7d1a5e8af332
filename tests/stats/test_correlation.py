"""Correlations against R."""

import pytest

from stats.conftest import reference

R = reference("correlation")
X, Y, TIED = R["X"], R["Y"], R["TIED"]
PEARSON, SPEARMAN = ({"name": name, "with": "x"} for name in ("pearson", "spearman"))


def test_pearson(run, holds):
    holds(run(PEARSON, Y, more={"x": X}), "statistic df p ci", R["pearson"])
    holds(run(PEARSON, Y, more={"x": X}, alternative="less"), "p one_sided_bound", R["pearson_less"])


def test_spearman_beyond_nine_units(run, holds):
    found = run(SPEARMAN, Y, more={"x": X})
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
