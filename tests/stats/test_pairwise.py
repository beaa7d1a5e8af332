"""Order statistics of pairwise sums against writing them all out."""

import numpy as np
import pytest

from planlock.stats.pairwise import FEW, PairwiseSums

DRAWS = {
    "distinct": lambda random, n: random.normal(size=n),
    "decimals": lambda random, n: random.normal(size=n).round(1),
    "three values": lambda random, n: random.integers(3, size=n) / 10,
    "constant": lambda random, n: np.full(n, 0.1),
    "mostly zero": lambda random, n: random.exponential(size=n) * (random.random(n) < 0.1),
    "heavy tails": lambda random, n: random.standard_cauchy(n) ** 3,
}


@pytest.mark.parametrize("name", DRAWS)
@pytest.mark.parametrize("shape", [(7, 4), (700, 500), (3, 30_000), (30_000, 3), (800,)])
def test_against_brute_force(name, shape):
    random, triangle = np.random.default_rng(1), len(shape) == 1
    x = DRAWS[name](random, shape[0])
    y = x if triangle else DRAWS[name](random, shape[1])
    every = np.add.outer(x, y)
    every = np.sort(every[np.triu_indices(len(x))] if triangle else every.ravel())
    sums = PairwiseSums(x, y, triangle=triangle)
    assert sums.count == len(every)
    assert sums.count > FEW or shape == (7, 4)
    positions = [0, len(every) - 1, *random.integers(len(every), size=8).tolist()]
    assert sums.at(positions) == pytest.approx(every[positions], rel=1e-12)
    assert sums.median() == pytest.approx(np.median(every), rel=1e-12)
    assert sums.without(5) == pytest.approx(every[[5, -6]], rel=1e-12)
