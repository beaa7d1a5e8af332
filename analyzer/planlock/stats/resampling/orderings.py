"""Random reorderings of one column against another, for the classical tests in small samples."""

from dataclasses import replace

import numpy as np
import scipy

from planlock.stats.question import Question, Tails
from planlock.stats.resampling import streams
from planlock.stats.resampling.engine import over_draws
from planlock.stats.resampling.schemes import CELLS
from planlock.stats.sample import Array

ORDERINGS, TABLES = 5, 6  # their streams


def permuted_products(x: Array, y: Array, question: Question) -> Tails:
    """Of the sum of products of two sets of ranks. Only their sorted values meet the draws, so no order matters."""
    first, second = sorted([np.sort(x), np.sort(y)], key=tuple)

    def sums(draws: range) -> Array:
        orders = np.argsort(streams.words(question.seed, ORDERINGS, draws, len(x)), axis=1)
        return np.asarray(second[orders] @ first)

    quiet = replace(question, advance=lambda share: None)
    drawn = over_draws(sums, question.draws, CELLS // len(x), quiet, threads=False)
    observed = x @ y  # in quarters, so there is no rounding error
    return Tails(*((np.count_nonzero(side) + 1) / (len(drawn) + 1) for side in (drawn <= observed, drawn >= observed)))


def permuted_chi_square(table: Array, question: Question) -> float:
    """The p of Pearson's statistic among tables with these margins, drawn by Patefield's (1981) algorithm."""
    rows, columns = np.sort(table.sum(axis=1)), np.sort(table.sum(axis=0))
    observed = (np.square(table) / np.outer(table.sum(axis=1), table.sum(axis=0))).sum()
    tables = scipy.stats.random_table(rows, columns)
    random = np.random.Generator(np.random.PCG64(np.random.SeedSequence([question.seed, TABLES])))
    reached, step = 0, max(1, CELLS // table.size)
    for start in range(0, question.draws, step):
        drawn = tables.rvs(min(step, question.draws - start), method="patefield", random_state=random)
        statistics = (np.square(drawn) / np.outer(rows, columns)).sum(axis=(1, 2))
        reached += int(np.count_nonzero(statistics >= observed * (1 - 1e-12)))
    return (reached + 1) / (question.draws + 1)
