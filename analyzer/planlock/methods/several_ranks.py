"""Tests on the ranks of several groups."""

import math

import numpy as np
import scipy

from planlock.core.quantities import (
    TYPICAL,
    Kind,
    Quantity,
)
from planlock.core.results import Statistic
from planlock.methods.base import OMNIBUS, Finding, Test
from planlock.methods.designs import Design
from planlock.stats import rank_distributions
from planlock.stats.distributions import chi_square_noncentrality, transformed
from planlock.stats.numeric import ranks
from planlock.stats.question import Question
from planlock.stats.sample import Sample, Undefined

EPSILON_SQUARED = Quantity("epsilon_squared", "epsilon squared", Kind.OMNIBUS, "ε^{2}", bounded=True, subject=TYPICAL)
KENDALLS_W = Quantity("kendalls_w", "Kendall's W", Kind.OMNIBUS, "Kendall's *W*", bounded=True, subject=TYPICAL)


def omnibus_finding(
    quantity: Quantity, symbol: str, statistic: float, df: int, most: int, question: Question
) -> Finding:
    """For a chi-square on ranks whose effect size is its share of the `most` that it could be."""
    interval = transformed(chi_square_noncentrality(statistic, df), lambda end: min(1.0, end / most))
    size = question.estimate(quantity, statistic / most, interval)
    return Finding(size, size, Statistic(name=symbol, value=statistic, df=(df,)), scipy.special.chdtrc(df, statistic))


class KruskalWallis(Test):
    """Do some of several groups tend to have higher values? Gives epsilon squared, H/(n - 1), with an approximate
    interval from the noncentral chi-square.

    Source: Kruskal and Wallis (1952). In R, `kruskal.test`."""

    name: str = "kruskal_wallis"
    label = "Kruskal-Wallis test"
    null = "{outcome} has the same distribution at every level of {by}"
    designs = (Design.SEVERAL,)
    gives = (EPSILON_SQUARED,)
    alternatives = OMNIBUS

    def compute(self, sample: Sample, question: Question) -> Finding:
        sample.require(1)
        ranked, ties = ranks(np.concatenate(sample.ys))
        if len(ties) == 1:
            raise Undefined("every value is the same")
        n, sizes = len(ranked), np.array([len(values) for values in sample.ys])
        ranked -= (n + 1) / 2
        sums = np.add.reduceat(ranked, sizes.cumsum() - sizes)
        h = float((n - 1) * (sums**2 / sizes).sum() / np.square(ranked).sum())
        return omnibus_finding(EPSILON_SQUARED, "H", h, len(sizes) - 1, n - 1, question)


def is_enumerated(conditions: int, units: int, draws: int) -> bool:
    return units * math.lgamma(conditions + 1) <= math.log(draws) + 1e-9


class Friedman(Test):
    """Do the same units rank several conditions consistently? Exact given the ties, while there are no more
    arrangements than draws. Gives Kendall's W, with an approximate interval from the noncentral chi-square.

    Source: Friedman (1937). In R, `friedman.test`."""

    name: str = "friedman"
    label = "Friedman test"
    null = "within a unit, every ordering of the levels of {by} by {outcome} is equally likely"
    designs = (Design.MATCHED,)
    gives = (KENDALLS_W,)
    alternatives = OMNIBUS

    def compute(self, sample: Sample, question: Question) -> Finding:
        sample.require(2)
        k, n = len(sample.groups), len(sample.groups[0].y)
        overall = ranks(np.concatenate(sample.ys))[0].reshape(k, n)
        # Lifting each unit above the one before lets one ranking serve them all.
        lifted = overall + np.arange(n) * (k * n + 1.0)
        centred = ranks(lifted.ravel(), np.zeros(k * n))[0].reshape(k, n) - np.arange(n) * k - (k + 1) / 2
        if not (spread := float(np.square(centred).sum())):
            raise Undefined("no unit differs between the conditions")
        statistic = (k - 1) * float(np.square(centred.sum(axis=1)).sum()) / spread
        found = omnibus_finding(KENDALLS_W, "chi_square", statistic, k - 1, n * (k - 1), question)
        if not is_enumerated(k, n, question.draws):
            return found
        p, floor = rank_distributions.friedman_tail(centred)
        return found._replace(p=p, p_floor=floor, method=f"exact {self.label}").noting({"p_from": "exact"})
