"""The closed forms against scipy's and statsmodels' own, and the noncentral intervals against R."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats import proportion

from planlock.methods import two_proportions
from planlock.stats import distributions
from stats.conftest import reference

R = reference("distributions")
COUNTS = [(0, 1), (1, 1), (0, 12), (5, 12), (12, 12), (3, 100_000)]


@pytest.mark.parametrize("counts", COUNTS)
def test_one_proportion(counts):
    successes, n = counts
    expected = stats.binomtest(successes, n)
    assert distributions.clopper_pearson(successes, n)(0.9) == pytest.approx(expected.proportion_ci(0.9))
    assert distributions.wilson(successes / n, n)(0.9) == pytest.approx(expected.proportion_ci(0.9, "wilson"))
    tails = stats.binom.cdf(successes, n, 0.002), stats.binom.sf(successes - 1, n, 0.002)
    assert distributions.binomial_tails(successes, n, 0.002) == pytest.approx(tails, rel=1e-9, abs=0)


@pytest.mark.parametrize("first", COUNTS)
@pytest.mark.parametrize("second", [(0, 9), (4, 9), (9, 9)])
def test_two_proportions(first, second):
    expected = proportion.confint_proportions_2indep(*first, *second, method="newcomb")
    assert two_proportions.newcombe(first, second)(0.95) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("t", "df", "expected"),
    [
        (0, 5, R["t_zero"]),
        (-2.5, 3.7, R["t_fractional_df"]),
        (3, 1, R["t_one_df"]),
        (20, 400, R["t_large"]),
        (4, 2e6, R["t_many_df"]),
    ],
)
def test_noncentral_t(t, df, expected):
    ends = distributions.t_noncentrality(np.array([t], dtype=float), np.array([df], dtype=float), 0.95)
    assert ends.ravel().tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("statistic", "df", "expected"),
    [
        (0.01, 4, R["chi_square_tiny"]),
        (3, 1, R["chi_square_small"]),
        (900, 6, R["chi_square_large"]),
        (20_000, 2, R["chi_square_huge"]),
    ],
)
def test_noncentral_chi_square(statistic, df, expected):
    assert list(distributions.chi_square_noncentrality(statistic, df)(0.95)) == pytest.approx(expected, rel=3e-4)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((0.5, 2, 10), R["f_small"]),
        ((40, 1, 2), R["f_few_df"]),
        ((300, 3, 5000), R["f_large"]),
        ((15_000, 1, 90_000), R["f_huge"]),
    ],
)
def test_noncentral_f(arguments, expected):
    assert distributions.variance_share(*arguments)(0.95) == pytest.approx(expected, rel=3e-4)


@pytest.mark.parametrize("seed", range(5))
def test_tests_against_scipy_on_unequal_groups(run, holds, seed):
    random = np.random.default_rng(seed)
    a, b, c = (random.normal(0, random.uniform(0.5, 3), random.integers(3, 70)) for _ in range(3))
    tied = [values.round() for values in (a, b, c)]
    blocks = [values[:3].tolist() + random.integers(3, size=9).tolist() for values in tied]
    for found, expected in [
        (run("welch_t", a, b), stats.ttest_ind(a, b, equal_var=False)),
        (run("student_t", a, b), stats.ttest_ind(a, b)),
        (run("anova", a, b, c), stats.f_oneway(a, b, c)),
        (run("welch_anova", a, b, c), stats.f_oneway(a, b, c, equal_var=False)),
        (run("ks", a, b), stats.ks_2samp(a, b, method="exact")),
        (run("mann_whitney", a[:20], b[:30]), stats.mannwhitneyu(a[:20], b[:30], method="exact")),
        (run("wilcoxon", a), stats.wilcoxon(a, method="exact")),
        (run("kruskal_wallis", *tied), stats.kruskal(*tied)),
        (run("friedman", *blocks, paired=True), stats.friedmanchisquare(*blocks)),
    ]:
        holds(found, "p", [expected.pvalue])
