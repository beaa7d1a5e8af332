"""The closed forms against scipy's and statsmodels' own, and the noncentral intervals against R."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats import proportion

from planlock.stats import distributions, two_proportions

COUNTS = [(0, 1), (1, 1), (0, 12), (5, 12), (12, 12), (3, 100_000)]


@pytest.mark.parametrize("counts", COUNTS)
def test_one_proportion(counts):
    successes, n = counts
    reference = stats.binomtest(successes, n)
    assert distributions.clopper_pearson(successes, n)(0.9) == pytest.approx(reference.proportion_ci(0.9))
    assert distributions.wilson(successes / n, n)(0.9) == pytest.approx(reference.proportion_ci(0.9, "wilson"))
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
        # R: ncp_t(0, 5)[-1]
        (0, 5, [-1.959964, 1.959964]),
        # R: ncp_t(-2.5, 3.7)[-1]
        (-2.5, 3.7, [-5.0323132, 0.19632511]),
        # R: ncp_t(3, 1)[-1]
        (3, 1, [-0.92480086, 7.0879378]),
        # R: ncp_t(20, 400)[-1]
        (20, 400, [17.591257, 22.391651]),
        # R: ncp_t(4, 2e6)[-1]
        (4, 2e6, [2.0400316, 5.9599674]),
    ],
)
def test_noncentral_t(t, df, expected):
    ends = distributions.t_noncentrality(np.array([t], dtype=float), np.array([df], dtype=float), 0.95)
    assert ends.ravel().tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("statistic", "df", "expected"),
    [
        # R: ncp_chisq(.01, 4)[-1]
        (0.01, 4, [0, 0]),
        # R: ncp_chisq(3, 1)[-1]
        (3, 1, [0, 13.63097]),
        # R: ncp_chisq(900, 6)[-1]
        (900, 6, [781.40979, 1016.2784]),
        # R: ncp_chisq(2e4, 2)[-1]
        (20_000, 2, [19448.487, 20557.196]),
    ],
)
def test_noncentral_chi_square(statistic, df, expected):
    assert list(distributions.chi_square_noncentrality(statistic, df)(0.95)) == pytest.approx(expected, rel=3e-4)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        # R: eta2(.5, 2, 10)[-1]
        ((0.5, 2, 10), [0, 0.35402172]),
        # R: eta2(40, 1, 2)[-1]
        ((40, 1, 2), [0.0095956531, 0.97466885]),
        # R: eta2(300, 3, 5000)[-1]
        ((300, 3, 5000), [0.13476476, 0.16998582]),
        # R: eta2(15000, 1, 90000)[-1]
        ((15_000, 1, 90_000), [0.13878951, 0.14694719]),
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
    for found, reference in [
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
        holds(found, "p", [reference.pvalue])
