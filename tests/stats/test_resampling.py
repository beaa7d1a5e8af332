"""Permutation and bootstrap tests against R: by enumeration, or within Monte Carlo error.

> dealt <- function(a, b, f) { y <- c(a, b); combn(length(y), length(a), function(i) f(y[i], y[-i])) }
> welch <- function(a, b) t.test(a, b)$statistic
> gap <- function(a, b) median(a) - median(b)
> signs <- function(n) as.matrix(expand.grid(rep(list(c(1, -1)), n)))
> upper <- function(all) mean(all >= all[1] - 1e-9)
> set.seed(1); skewed <- boot::boot(SKEWED, function(x, i) mean(x[i]), 2e5)
> redrawn <- function(x) sample(x, replace = TRUE)
> apart <- replicate(1e5, mean(redrawn(A)) - mean(redrawn(B))); within <- replicate(1e5, mean(redrawn(A - C)))
> widened <- function(a, n) pnorm(sqrt(n / (n - 1)) * qt(a, n - 1))
"""

import numpy as np
import pytest
from sacrebleu import corpus_bleu, corpus_chrf
from scipy.stats import trim_mean
from sklearn import metrics

from support import analyse, plan_of

A = [12.1, 14.3, 11.8, 15.2, 13.9, 12.7, 16.4, 13.3, 14.8]
B = [10.2, 15.9, 7.4, 11.8, 9.6]
C = [11.4, 14.6, 10.2, 13.8, 13.9, 11.1, 15.0, 13.6, 12.9]
SKEWED = [0.4, 1.1, 0.7, 3.9, 0.2, 1.6, 0.9, 7.8, 2.3, 0.5, 1.3, 0.8, 4.6, 1.9, 0.3, 2.8]
SITES = [1, 1, 2, 2, 2, 3, 4, 5, 5]
MANY = {"resampling": {"draws": 39_999}}


@pytest.mark.parametrize(
    ("statistic", "alternative", "null", "expected"),
    [
        # R: upper(abs(dealt(A, B, welch)))
        ("mean", "two_sided", 0, [0.092407592]),
        # R: upper(-dealt(A, B, welch))
        ("mean", "less", 0, [0.96403596]),
        # R: upper(dealt(A - .3, B, welch))
        ("mean", "greater", 0.3, [0.055444555]),
        # R: 2 * upper(dealt(A, B, gap))
        ("median", "two_sided", 0, [0.03996004]),
        # R: upper(dealt(A, B, function(a, b) mean(a, .25) - mean(b, .25)))
        ("iqm", "greater", 0, [0.011488511]),
    ],
)
def test_exact_permutation(run, holds, statistic, alternative, null, expected):
    found = run({"name": "permutation", "statistic": statistic}, A, B, alternative=alternative, null_value=null)
    holds(found, "p arrangements", [*expected, 2002])


@pytest.mark.parametrize(
    ("hypothesis", "expected"),
    [
        # R: 2 * upper(signs(9) %*% (A - C))
        ({}, [0.03125]),
        # R: upper(signs(9) %*% (C - A))
        ({"alternative": "less"}, [0.98828125]),
        # R: upper(signs(9) %*% (A - C - .7))
        ({"alternative": "greater", "null_value": 0.7}, [0.27734375]),
        # R: 2 * upper(signs(5) %*% tapply(A - C, SITES, sum))
        ({"cluster": "site"}, [0.0625]),
    ],
)
def test_exact_paired_permutation(run, holds, hypothesis, expected):
    holds(run("paired_permutation", A, C, paired=True, more={"site": SITES * 2}, **hypothesis), "p", expected)


def test_a_permutation_of_clusters_uses_their_means(run, holds):
    found = run("permutation", A, B, more={"site": [*SITES, 6, 6, 7, 8, 9]}, cluster="site")
    # R: upper(abs(dealt(tapply(A, SITES, mean), tapply(B, c(6, 6, 7, 8, 9), mean), welch)))
    holds(found, "p", [0.031746032])


def test_sampled_permutations_approach_the_exact_ones(run, holds):
    # R: upper(abs(dealt(A, C, welch)))
    holds(run("permutation", A, C), "p", [0.25878239], rel=0.07)
    found = run("paired_permutation", SKEWED, [1.5] * 16, paired=True)
    # R: 2 * upper(signs(16) %*% (SKEWED - 1.5))
    holds(found, "p", [0.44824219], rel=0.09)


def test_repeated_rows_are_permuted_like_any_others(run, holds):
    first, second = np.arange(200) < 120, np.arange(200) < 110
    found = run("permutation", first, second, kind="binary", alternative="greater")
    # R: phyper(119, 230, 170, 200, lower.tail = FALSE)
    holds(found, "p", [0.18134276], rel=0.09)
    found = run("paired_permutation", first, np.roll(second, 50), kind="binary", paired=True, alternative="greater")
    # R: pbinom(49, 90, .5, lower.tail = FALSE)
    holds(found, "p", [0.17141656], rel=0.09)


def test_identical_systems_have_a_p_and_no_interval(run):
    found = run("paired_permutation", A, A, paired=True)
    assert (found.p, found.estimate.value, found.estimate.ci) == (1, 0, None)
    assert found.reason


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        # R: boot::boot.ci(skewed, type = "perc")$percent[4:5]
        ({"expand": False}, [1.1, 2.99375]),
        # R: boot::boot.ci(skewed, type = "bca")$bca[4:5]
        ({"expand": False, "interval": "bca"}, [1.225, 3.3]),
        # R: quantile(skewed$t, widened(c(.025, .975), 16))
        ({}, [1.025, 3.1375]),
    ],
)
def test_bootstrap_intervals(run, holds, options, expected):
    holds(run({"name": "bootstrap", **options}, SKEWED, top=MANY), "ci", expected, rel=0.02)


def test_bootstrap_of_two_groups(run, holds):
    found = run({"name": "bootstrap", "expand": False}, A, B, null_value=2, top=MANY)
    # R: c(sd(apart), 2 * mean(apart <= 2))
    holds(found, "se p", [1.355067, 0.51786], rel=0.04)


def test_paired_bootstrap(run, holds):
    found = run("paired_bootstrap", A, C, paired=True, top=MANY)
    # R: sd(within)
    holds(found, "se", [0.27693115], rel=0.02)
    # R: quantile(within, widened(c(.025, .975), 9))
    assert found.estimate.ci == pytest.approx([0.2, 1.5222222], abs=0.03)


def test_bootstrap_of_clusters_and_within_strata(run, holds):
    found = run("bootstrap", A, more={"site": SITES}, cluster="site")
    # R: sd(replicate(5e4, mean(unlist(redrawn(split(A, SITES))))))
    holds(found, "se", [0.39956819], rel=0.04)
    found = run("bootstrap", A + B, more={"site": [0] * 9 + [1] * 5}, strata="site")
    # R: sqrt(8 * var(A) + 4 * var(B)) / 14
    holds(found, "se", [0.54645425], rel=0.04)


def test_bootstrap_of_repeated_rows(run, holds):
    found = run({"name": "bootstrap", "expand": False}, np.arange(400) < 120, kind="binary")
    # R: c(sqrt(.3 * .7 / 400), qbinom(c(.025, .975), 400, .3) / 400)
    holds(found, "se ci", [0.022912878, 0.255, 0.345], rel=0.03)


def test_a_null_beyond_every_draw_gets_the_floor(run):
    found = run({"name": "bootstrap", "expand": False}, A, top={"resampling": {"draws": 999}})
    assert found.p == found.p_floor == pytest.approx(2 / 1000)


@pytest.mark.parametrize(
    ("statistic", "classes", "reference"),
    [
        ("median", 0, lambda _, y: np.median(y)),
        ("iqm", 0, lambda _, y: trim_mean(y, 0.25)),
        ("auc", 0, metrics.roc_auc_score),
        ("accuracy", 4, metrics.accuracy_score),
        ("f1", 2, metrics.f1_score),
        ("macro_f1", 4, lambda truth, y: metrics.f1_score(truth, y, average="macro")),
        ("weighted_f1", 4, lambda truth, y: metrics.f1_score(truth, y, average="weighted")),
    ],
)
def test_statistics_against_the_libraries(run, holds, statistic, classes, reference):
    random = np.random.default_rng(3)
    truth = random.integers(max(2, classes - 1), size=62)  # of four classes, one is only ever predicted
    systems = random.integers(classes or 15, size=(2, 62))
    test = {"name": "paired_bootstrap", "statistic": statistic}
    test |= {} if statistic in ("median", "iqm") else {"truth": "truth"}
    kind = "binary" if classes == 2 else "number"
    found = run(test, *systems, kind=kind, paired=True, more={"truth": np.tile(truth, 2)})
    first, second = (reference(truth, y) for y in systems)
    holds(found, "values estimate", [first, second, first - second])


@pytest.mark.parametrize(("statistic", "reference"), [("bleu", corpus_bleu), ("chrf", corpus_chrf)])
def test_corpus_scores_against_sacrebleu(holds, statistic, reference):
    truth = ["the boat left the harbour at dawn", "rain fell on the old roof", "she counted the sheep twice over"]
    outputs = ["the boat left the port at dawn", "rain fell on the roof", "she counted all the sheep twice"]
    test = {"name": "bootstrap", "statistic": statistic, "truth": "truth"}
    plan = plan_of({"y": "text", "truth": "text"}, {"test": test}, resampling={"draws": 999})
    [found] = analyse(plan, {"y": outputs, "truth": truth}).comparisons
    holds(found, "estimate", [reference(outputs, [truth]).score])
