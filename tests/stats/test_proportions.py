"""Proportions against R. The score tests away from zero maximise the restricted likelihood numerically.

> h <- function(p, q) 2 * asin(sqrt(p)) - 2 * asin(sqrt(q))
> wilson <- function(x, n) prop.test(x, n, correct = FALSE)$conf.int
> newcombe <- function(x, m, y, n) x / m - y / n +
>   c(-1, 1) * sqrt((wilson(x, m) - x / m)^2 + (rev(wilson(y, n)) - y / n)^2)
> inside <- function(low, high) c(low + 1e-12, high - 1e-12)
> manning <- function(x, m, y, n, gap) {
>   q <- root(function(q) x / (q + gap) - (m - x) / (1 - q - gap) + y / q - (n - y) / (1 - q),
>     inside(max(0, -gap), min(1, 1 - gap)))
>   (x / m - y / n - gap) / sqrt((q + gap) * (1 - q - gap) / m + q * (1 - q) / n) }
> tango <- function(b, c, n, gap) {
>   q <- root(function(q) b / (q + gap) + c / q - 2 * (n - b - c) / (1 - 2 * q - gap),
>     inside(max(0, -gap), (1 - gap) / 2))
>   (b - c - n * gap) / sqrt(n * (2 * q + gap * (1 - gap))) }
"""

from functools import partial

import pytest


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
        # R: report(binom.test(17, 24))[3:5]
        (17, 0.5, "two_sided", [0.063914657, 0.48905219, 0.87384791]),
        # R: report(binom.test(3, 24, .3))[3:5]
        (3, 0.3, "two_sided", [0.073791195, 0.026559315, 0.32361136]),
        # R: report(binom.test(0, 24, .1))[3:5]
        (0, 0.1, "two_sided", [0.16484133, 0, 0.1424736]),
        # R: report(binom.test(24, 24, .01))[3:5]
        (24, 0.01, "two_sided", [1e-48, 0.8575264, 1]),
        # R: c(binom.test(17, 24, .6, "greater")$p.value, binom.test(17, 24)$conf.int)
        (17, 0.6, "greater", [0.19194524, 0.48905219, 0.87384791]),
        # R: c(binom.test(17, 24, .6, "less")$p.value, binom.test(17, 24)$conf.int)
        (17, 0.6, "less", [0.90403853, 0.48905219, 0.87384791]),
    ],
)
def test_binomial(run, holds, successes, null, alternative, expected):
    holds(run("binomial", hits(successes, 24), null_value=null, alternative=alternative), "p ci", expected)


def test_cohens_h_is_measured_from_the_null(run, holds):
    found = run("binomial", hits(17, 24), null_value=0.6)
    # R: h(c(17 / 24, binom.test(17, 24)$conf.int), .6)
    holds(found, "effect effect_ci", [0.22841751, -0.2232553, 0.64322742])


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        # R: r <- prop.test(9, 40, .4, correct = FALSE); c(-sqrt(r$statistic), r$p.value)
        ("score", [-2.2592403, 0.023868442]),
        # R: z <- (9 / 40 - .4) / sqrt(9 * 31 / 40^3); c(z, 2 * pnorm(z))
        ("wald", [-2.6504886, 0.0080375449]),
        # R: z <- -sqrt(2 * diff(dbinom(9, 40, c(.4, 9 / 40), TRUE))); c(z, 2 * pnorm(z))
        ("likelihood_ratio", [-2.3476189, 0.018893841]),
    ],
)
def test_proportion(run, holds, method, expected):
    found = run({"name": "proportion", "method": method}, hits(9, 40), null_value=0.4)
    holds(found, "statistic p", expected)
    # R: wilson(9, 40)
    holds(found, "ci", [0.12316091, 0.37503097])


def test_two_proportion_z(run, holds):
    found = run("two_proportion_z", hits(31, 45), hits(14, 32))
    # R: r <- prop.test(c(31, 14), c(45, 32), correct = FALSE); c(sqrt(r$statistic), r$p.value)
    holds(found, "statistic p", [2.2059285, 0.027389003])
    # R: c(newcombe(31, 45, 14, 32), h(31 / 45, 14 / 32))
    holds(found, "ci effect", [0.028174723, 0.44556257, 0.51272287])
    # R: 31 / 45 / (14 / 32) * exp(c(0, -1, 1) * qnorm(.975) * sqrt(1 / 31 - 1 / 45 + 1 / 14 - 1 / 32))
    expected = [1.5746032, 1.0149134, 2.4429425]
    holds(found, "risk_ratio risk_ratio_ci", expected)


def test_two_proportions_away_from_zero(run, holds):
    groups = hits(31, 45), hits(21, 32)
    found = run("two_proportion_z", *groups, alternative="greater", null_value=-0.1)
    # R: z <- manning(31, 45, 21, 32, -.1); c(z, pnorm(-z))
    holds(found, "statistic p", [1.2437931, 0.10678786])
    found = run("two_proportion_z", *groups, alternative="equivalent", margin=0.2)
    # R: max(pnorm(c(-manning(31, 45, 21, 32, -.2), manning(31, 45, 21, 32, .2))))
    holds(found, "p", [0.062758011])


@pytest.mark.parametrize(
    ("alternative", "expected"),
    [
        # R: fisher.test(rbind(c(9, 3), c(2, 6)))$p.value
        ("two_sided", [0.064777328]),
        # R: fisher.test(rbind(c(9, 3), c(2, 6)), alternative = "greater")$p.value
        ("greater", [0.03989045]),
        # R: fisher.test(rbind(c(9, 3), c(2, 6)), alternative = "less")$p.value
        ("less", [0.99678495]),
    ],
)
def test_fisher_exact(run, holds, alternative, expected):
    found = run("fisher_exact", hits(9, 12), hits(2, 8), alternative=alternative)
    holds(found, "p", expected)
    # R: newcombe(9, 12, 2, 8)
    holds(found, "ci", [0.057518888, 0.74043597])
    # R finds these roots to a few digits only.
    # R: fisher.test(rbind(c(9, 3), c(2, 6)))[c("estimate", "conf.int")]
    holds(found, "effect effect_ci", [7.8758672, 0.83485932, 123.79224], rel=5e-3)


def test_fisher_exact_with_an_empty_cell(run, holds):
    found = run("fisher_exact", hits(7, 7), hits(2, 8))
    # R: fisher.test(rbind(c(7, 0), c(2, 6)))[c("p.value", "estimate", "conf.int")]
    expected = [0.006993007, None, 1.8128245, None]
    holds(found, "p effect effect_ci", expected, rel=1e-4)


@pytest.mark.parametrize(
    ("method", "alternative", "expected"),
    [
        # R: binom.test(11, 14)$p.value
        ("exact", "two_sided", [0.057373047]),
        # R: binom.test(11, 14, alternative = "less")$p.value
        ("exact", "less", [0.99353027]),
        # R: 2 * pbinom(3, 14, .5) - dbinom(3, 14, .5)
        ("mid_p", "two_sided", [0.03515625]),
        # R: mcnemar.test(rbind(c(20, 11), c(3, 6)), correct = FALSE)$p.value
        ("chi_square", "two_sided", [0.032509445]),
        # R: pnorm(-8 / sqrt(14))
        ("chi_square", "greater", [0.016254722]),
    ],
)
def test_mcnemar(run, holds, method, alternative, expected):
    found = run({"name": "mcnemar", "method": method}, *pairs(20, 11, 3, 6), paired=True, alternative=alternative)
    holds(found, "p", expected)
    # R: sapply(qnorm(c(.975, .025)), function(z) root(function(g) tango(11, 3, 40, g) - z, c(-.9, .9)))
    holds(found, "ci", [0.018436262, 0.3753038])
    # R: exp(qlogis(c(11 / 14, binom.test(11, 14)$conf.int)))
    holds(found, "effect effect_ci", [3.6666667, 0.96859819, 20.46877])


def test_mcnemar_away_from_zero(run, holds):
    found = run("mcnemar", *pairs(20, 5, 4, 11), paired=True, alternative="greater", null_value=-0.1)
    # R: z <- tango(5, 4, 40, -.1); c(z, pnorm(-z))
    holds(found, "statistic p", [1.5758801, 0.057526717])
    found = run("mcnemar", *pairs(20, 5, 4, 11), paired=True, alternative="equivalent", margin=0.15)
    # R: max(pnorm(c(-tango(5, 4, 40, -.15), tango(5, 4, 40, .15))))
    holds(found, "p", [0.05890109])


def test_mcnemar_without_discordant_pairs(run):
    found = run("mcnemar", *pairs(6, 0, 0, 4), paired=True)
    assert (found.p, found.effect.value, found.effect.ci) == (1, None, None)
    assert found.reason
