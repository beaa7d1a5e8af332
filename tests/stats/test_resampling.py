"""Permutation and bootstrap tests against R: by enumeration, or within Monte Carlo error."""

import numpy as np
import pytest
from sacrebleu import corpus_bleu, corpus_chrf
from scipy.stats import trim_mean
from sklearn import metrics

from stats.conftest import reference
from support import analyse, plan_of

R = reference("resampling")
A, B, C, SKEWED, SITES, B_SITES = R["A"], R["B"], R["C"], R["SKEWED"], R["SITES"], R["B_SITES"]
MANY = {"resampling": {"draws": 39_999}}


@pytest.mark.parametrize(
    ("statistic", "alternative", "null", "expected"),
    [
        ("mean", "two_sided", 0, R["mean"]),
        ("mean", "less", 0, R["mean_less"]),
        ("mean", "greater", 0.3, R["mean_shifted"]),
        ("median", "two_sided", 0, R["median"]),
        ("iqm", "greater", 0, R["iqm_greater"]),
    ],
)
def test_exact_permutation(run, holds, statistic, alternative, null, expected):
    found = run({"name": "permutation", "statistic": statistic}, A, B, alternative=alternative, null_value=null)
    holds(found, "p arrangements", [*expected, 2002])


@pytest.mark.parametrize(
    ("hypothesis", "expected"),
    [
        ({}, R["paired"]),
        ({"alternative": "less"}, R["paired_less"]),
        ({"alternative": "greater", "null_value": 0.7}, R["paired_shifted"]),
        ({"cluster": "site"}, R["paired_clusters"]),
    ],
)
def test_exact_paired_permutation(run, holds, hypothesis, expected):
    holds(run("paired_permutation", A, C, paired=True, more={"site": SITES * 2}, **hypothesis), "p", expected)


def test_a_permutation_of_clusters_uses_their_means(run, holds):
    found = run("permutation", A, B, more={"site": SITES + B_SITES}, cluster="site")
    holds(found, "p", R["clusters"])


def test_sampled_permutations_approach_the_exact_ones(run, holds):
    holds(run("permutation", A, C), "p", R["sampled"], rel=0.07)
    found = run("paired_permutation", SKEWED, [1.5] * 16, paired=True)
    holds(found, "p", R["sampled_paired"], rel=0.09)


def test_repeated_rows_are_permuted_like_any_others(run, holds):
    first, second = np.arange(200) < 120, np.arange(200) < 110
    found = run("permutation", first, second, kind="binary", alternative="greater")
    holds(found, "p", R["repeated"], rel=0.09)
    found = run("paired_permutation", first, np.roll(second, 50), kind="binary", paired=True, alternative="greater")
    holds(found, "p", R["repeated_paired"], rel=0.09)


def test_identical_systems_have_a_p_and_no_interval(run):
    found = run("paired_permutation", A, A, paired=True)
    assert (found.p, found.estimate.value, found.estimate.ci) == (1, 0, None)
    assert found.reason


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"expand": False}, R["percentile_ci"]),
        ({"expand": False, "interval": "bca"}, R["bca_ci"]),
        ({}, R["expanded_ci"]),
    ],
)
def test_bootstrap_intervals(run, holds, options, expected):
    holds(run({"name": "bootstrap", **options}, SKEWED, top=MANY), "ci", expected, rel=0.02)


def test_bootstrap_of_two_groups(run, holds):
    found = run({"name": "bootstrap", "expand": False}, A, B, null_value=2, top=MANY)
    holds(found, "se p", R["bootstrap_two_groups"], rel=0.04)


def test_paired_bootstrap(run, holds):
    found = run("paired_bootstrap", A, C, paired=True, top=MANY)
    holds(found, "se", R["bootstrap_paired_se"], rel=0.02)
    assert found.estimate.ci == pytest.approx(R["bootstrap_paired_ci"], abs=0.03)


def test_bootstrap_of_clusters_and_within_strata(run, holds):
    found = run("bootstrap", A, more={"site": SITES}, cluster="site")
    holds(found, "se", R["bootstrap_clusters_se"], rel=0.04)
    found = run("bootstrap", A + B, more={"site": [0] * 9 + [1] * 5}, strata="site")
    holds(found, "se", R["bootstrap_strata_se"], rel=0.04)


def test_bootstrap_of_repeated_rows(run, holds):
    found = run({"name": "bootstrap", "expand": False}, np.arange(400) < 120, kind="binary")
    holds(found, "se ci", R["bootstrap_repeated"], rel=0.03)


def test_a_null_beyond_every_draw_gets_the_floor(run):
    found = run({"name": "bootstrap", "expand": False}, A, top={"resampling": {"draws": 999}})
    assert found.p == found.p_floor == pytest.approx(2 / 1000)


@pytest.mark.parametrize(
    ("statistic", "classes", "library"),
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
def test_statistics_against_the_libraries(run, holds, statistic, classes, library):
    random = np.random.default_rng(3)
    truth = random.integers(max(2, classes - 1), size=62)  # of four classes, one is only ever predicted
    systems = random.integers(classes or 15, size=(2, 62))
    test = {"name": "paired_bootstrap", "statistic": statistic}
    test |= {} if statistic in ("median", "iqm") else {"truth": "truth"}
    kind = "binary" if classes == 2 else "number"
    found = run(test, *systems, kind=kind, paired=True, more={"truth": np.tile(truth, 2)})
    first, second = (library(truth, y) for y in systems)
    holds(found, "values estimate", [first, second, first - second])


@pytest.mark.parametrize(("statistic", "library"), [("bleu", corpus_bleu), ("chrf", corpus_chrf)])
def test_corpus_scores_against_sacrebleu(holds, statistic, library):
    truth = ["the boat left the harbour at dawn", "rain fell on the old roof", "she counted the sheep twice over"]
    outputs = ["the boat left the port at dawn", "rain fell on the roof", "she counted all the sheep twice"]
    test = {"name": "bootstrap", "statistic": statistic, "truth": "truth"}
    plan = plan_of({"y": "text", "truth": "text"}, {"test": test}, resampling={"draws": 999})
    [found] = analyse(plan, {"y": outputs, "truth": truth}).comparisons
    holds(found, "estimate", [library(outputs, [truth]).score])


def test_a_quantile_and_kappa(run):
    y = [1, 2, 2, 3, 5, 8, 13, 21, 34, 55]
    found = run({"name": "bootstrap", "statistic": "quantile", "q": 0.8}, y)
    assert found.estimate.value == pytest.approx(23.6)  # quantile(y, .8)
    said, truth = [1] * 25 + [0] * 25, [1] * 20 + [0] * 5 + [1] * 10 + [0] * 15
    found = run(
        {"name": "bootstrap", "statistic": "kappa", "truth": "truth"}, said, kind="binary", more={"truth": truth}
    )
    assert found.estimate.value == pytest.approx((0.7 - 0.5) / (1 - 0.5))
