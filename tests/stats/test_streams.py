"""Stored results depend on these streams. A value here may never change."""

import numpy as np
import pytest
import scipy

from planlock.stats.resampling import engine, streams
from planlock.stats.resampling.blocks import Blocks
from planlock.stats.resampling.schemes import Bootstrap, Shuffle, Swap

DISTINCT, REPEATED = np.arange(6.0), np.repeat([0.0, 1.0, 2.0], [500, 120, 380])
STRATA = np.array([0, 0, 0, 1, 1, 1])
SCHEMES = {
    "bootstrap": lambda: Bootstrap(Blocks.of([DISTINCT], None)),
    "bootstrap within strata": lambda: Bootstrap(Blocks.of([DISTINCT], None, STRATA)),
    "bootstrap of counts": lambda: Bootstrap(Blocks.of([REPEATED], None)),
    "swap": lambda: Swap(Blocks.of([DISTINCT], None)),
    "swap of counts": lambda: Swap(Blocks.of([REPEATED], None)),
    "shuffle": lambda: Shuffle(Blocks.of([DISTINCT], None), np.array([1, 1, 0, 1, 0, 0]), 0),
    "shuffle within strata": lambda: Shuffle(Blocks.of([DISTINCT], None, STRATA), np.array([1, 1, 0, 1, 0, 0]), 0),
    "shuffle of counts": lambda: Shuffle(Blocks.of([REPEATED], None), np.array([200, 50, 150]), 0),
}
GOLDEN = {
    "bootstrap": [[1, 1, 3, 1, 0, 0], [2, 0, 0, 2, 0, 2]],
    "bootstrap within strata": [[1, 2, 0, 1, 2, 0], [2, 0, 1, 0, 2, 1]],
    "bootstrap of counts": [[505, 118, 377], [498, 121, 381]],
    "swap": [[0, 0, 1, 1, 1, 0], [1, 0, 0, 0, 0, 1]],
    "swap of counts": [[231, 70, 193], [250, 56, 186]],
    "shuffle": [[0, 1, 0, 1, 0, 1], [1, 0, 0, 1, 1, 0]],
    "shuffle within strata": [[0, 1, 1, 0, 0, 1], [1, 1, 0, 0, 1, 0]],
    "shuffle of counts": [[205, 54, 141], [196, 41, 163]],
}


@pytest.mark.parametrize("name", SCHEMES)
def test_draws_1000_and_1001_of_seed_7(name):
    assert SCHEMES[name]().weights(7, range(1000, 1002)).tolist() == GOLDEN[name]


@pytest.mark.parametrize("name", SCHEMES)
def test_a_draw_is_the_same_in_any_batch(name):
    assert SCHEMES[name]().weights(7, range(990, 1100))[10:12].tolist() == GOLDEN[name]


def test_results_do_not_depend_on_batches_or_threads(run, monkeypatch):
    first, second = np.random.default_rng(1).normal(size=(2, 700))
    usual = run({"name": "paired_permutation", "statistic": "median"}, first, second, paired=True)
    monkeypatch.setattr(engine, "CELLS", 5000)
    monkeypatch.setattr(engine, "WORTH_THREADS", 10**18)
    other = run({"name": "paired_permutation", "statistic": "median"}, first, second, paired=True)
    assert (other.p, *other.estimate.ci) == pytest.approx((usual.p, *usual.estimate.ci), rel=1e-12)


@pytest.mark.parametrize("most", [3, 40, 1_000_000])
def test_counts_are_scipys_quantiles(most):
    random = streams.words(0, 0, range(300), 1)[:, 0]
    uniform, trials = (random >> np.uint64(24)) / 2.0**40, most - np.arange(300) % min(most, 200)
    assert (streams.binomial(random, trials, 0.3, most) == scipy.stats.binom.ppf(uniform, trials, 0.3)).all()
    good, bad = min(most, 3000), 2 * min(most, 3000)
    taken = trials % (good + bad)
    expected = scipy.stats.hypergeom.ppf(uniform, good + bad, good, taken)
    assert (streams.hypergeometric(random, taken, good, bad) == expected).all()
