"""Rank tests against R. With ties, the exact references are coin's.

> suppressMessages(library(coin))
> tied <- function(a, b, ...) pvalue(wilcox_test(c(a, b) ~ factor(rep(1:2, lengths(list(a, b)))),
>   distribution = "exact", ...))
> signed <- function(x, ...) pvalue(wilcoxsign_test(x ~ rep(0, length(x)), distribution = "exact",
>   zero.method = "Wilcoxon", ...))
> newcombe <- function(auc, m, n) { se <- function(a)
>   sqrt(a * (1 - a) * (1 + ((m + n) / 2 - 1) * ((1 - a) / (2 - a) + a / (1 + a))) / (m * n))
>   c(auc, sapply(qnorm(c(.025, .975)), function(z) root(function(a) a - auc - z * se(a), c(1e-9, 1 - 1e-9)))) }
"""

import pytest

A = [12.1, 14.3, 11.8, 15.2, 13.9, 12.7, 16.4, 13.3, 14.8]
B = [10.2, 15.9, 7.4, 11.1, 9.6, 12.3]
C = [11.4, 14.6, 10.2, 13.8, 14.0, 11.5, 14.4, 13.8, 12.9]
HIGH = [3, 5, 4, 4, 2, 5, 3, 4, 5]
LOW = [2, 3, 1, 3, 4, 2, 3, 1, 2]
MIDDLE = [3, 4, 4, 2, 2, 5, 1, 3, 3]


def test_mann_whitney(run, holds):
    found = run("mann_whitney", A, B)
    # R: r <- wilcox.test(A, B, conf.int = TRUE); c(report(r), r$estimate)
    holds(found, "statistic p ci estimate", [44, 0.04955045, 0.4, 5.3, 3])
    # R: 2 * newcombe(mean(outer(A, B, ">")), 9, 6) - 1
    holds(found, "effect effect_ci", [0.62962963, 0.013741027, 0.8888526])
    # R: 2 / choose(15, 6)
    holds(found, "p_floor", [0.0003996004])


def test_mann_whitney_one_sided_from_a_shift(run, holds):
    found = run("mann_whitney", A, B, alternative="greater", null_value=0.55)
    # R: report(wilcox.test(A, B, "greater", .55, conf.int = TRUE))[1:3]
    holds(found, "statistic p one_sided_bound", [42, 0.043956044, 0.7])


@pytest.mark.parametrize(
    ("alternative", "limit", "expected"),
    [
        # R: tied(HIGH, LOW[1:6], alternative = "greater")
        ("greater", 100, [0.024975025]),
        # R: tied(HIGH, LOW[1:6], alternative = "less")
        ("less", 100, [0.99180819]),
        # R: 2 * tied(HIGH, LOW[1:6], alternative = "greater")
        ("two_sided", 100, [0.04995005]),
        # R: wilcox.test(HIGH, LOW[1:6], exact = FALSE)$p.value
        ("two_sided", 14, [0.039829188]),
        # R: wilcox.test(HIGH, LOW[1:6], "less", exact = FALSE)$p.value
        ("less", 0, [0.98523839]),
    ],
)
def test_mann_whitney_with_ties(run, holds, alternative, limit, expected):
    holds(run({"name": "mann_whitney", "exact_up_to": limit}, HIGH, LOW[:6], alternative=alternative), "p", expected)


def test_exact_far_tails(run, holds):
    # R: 2 / choose(100, 50)
    holds(run("mann_whitney", range(50), range(50, 100)), "p", [1.9823306e-29])
    # R: 2 / 2^100
    holds(run("wilcoxon", range(1, 101)), "p", [1.5777218e-30])


def test_wilcoxon(run, holds):
    found = run("wilcoxon", A, C, paired=True)
    # R: r <- wilcox.test(A - C, conf.int = TRUE); c(report(r), r$estimate)
    holds(found, "statistic p ci estimate", [39, 0.0546875, -0.1, 1.7, 0.85])
    # R: sum(sign(A - C) * rank(abs(A - C))) / 45
    holds(found, "effect", [0.73333333])


def test_wilcoxon_of_one_sample_adds_the_null_back(run, holds):
    # R: r <- wilcox.test(A, mu = 12.02, conf.int = TRUE); c(report(r), r$estimate)
    expected = [43, 0.01171875, 12.55, 15.15, 13.8]
    holds(run("wilcoxon", A, null_value=12.02), "statistic p ci estimate", expected)


@pytest.mark.parametrize(
    ("alternative", "limit", "expected"),
    [
        # R: signed(HIGH - LOW)
        ("two_sided", 100, [0.046875]),
        # R: signed(HIGH - LOW, alternative = "less")
        ("less", 100, [0.984375]),
        # R: wilcox.test(HIGH - LOW, exact = FALSE)$p.value
        ("two_sided", 7, [0.046604888]),
        # R: wilcox.test(HIGH - LOW, alternative = "greater", exact = FALSE)$p.value
        ("greater", 0, [0.023302444]),
    ],
)
def test_wilcoxon_with_ties_and_a_zero(run, holds, alternative, limit, expected):
    found = run({"name": "wilcoxon", "exact_up_to": limit}, HIGH, LOW, paired=True, alternative=alternative)
    holds(found, "p", expected)


def test_ties_are_judged_as_typed(run, holds):
    found = run("wilcoxon", [4.2, 4.2, 7.3, 1.5, 9.9], [3.3, 5.1, 6.4, 1.3, 7.7], paired=True)
    # R: x <- c(9, -9, 9, 2, 22); c(wilcox.test(x)$statistic, signed(x))
    holds(found, "statistic p", [12, 0.3125])


def test_kruskal_wallis(run, holds):
    found = run("kruskal_wallis", HIGH, LOW[:6], MIDDLE)
    # R: report(r <- kruskal.test(list(HIGH, LOW[1:6], MIDDLE)))
    holds(found, "statistic df p", [5.0794307, 2, 0.078888853])
    # R: ncp_chisq(r$statistic, 2) / 23
    holds(found, "effect effect_ci", [0.22084481, 0, 0.71214205])


def test_friedman(run, holds):
    found = run("friedman", HIGH, LOW, MIDDLE, paired=True)
    # R: report(r <- friedman.test(cbind(HIGH, LOW, MIDDLE)))
    holds(found, "statistic df p", [6.6451613, 2, 0.036059654])
    # R: pmin(1, ncp_chisq(r$statistic, 2) / 18)
    holds(found, "effect effect_ci", [0.36917563, 0, 1])
