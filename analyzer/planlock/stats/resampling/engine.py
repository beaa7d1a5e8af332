"""Runs a statistic over all the draws of a scheme, a few at a time, on every core."""

import math
from collections.abc import Callable

import numpy as np

from planlock.stats.question import Question
from planlock.stats.resampling.schemes import CELLS, Scheme
from planlock.stats.sample import Array
from planlock.stats.threads import in_threads

MERGED_DRAWS = 1 << 14  # counts cost a table for each batch, so their batches are long
WORTH_THREADS = 1 << 22


def over_draws(
    work: Callable[[range], Array], total: int, step: int, question: Question, *, threads: bool, share: float = 1.0
) -> Array:
    def run(draws: range) -> Array:
        values = np.concatenate([work(draws[start : start + step]) for start in range(0, len(draws), step)])
        question.advance(share * len(draws) / total)
        return values

    # Once glibc has freed one large array it keeps smaller ones, and stops faulting in fresh pages for every batch.
    np.empty(16 * CELLS)
    stride = step * max(1, total // step // 64)
    batches = [range(total)[start : start + stride] for start in range(0, total, stride)]
    # A user's function may not be safe to call from two threads.
    return np.concatenate(in_threads(run, batches, worthwhile=threads and question.function is None))


def replicate(
    scheme: Scheme, statistic: Callable[[Array], Array], question: Question, *, width: int = 0, share: float = 1.0
) -> Array:
    """`width` is how many numbers the statistic handles for each draw, where that is more than the blocks."""
    total, size = scheme.arrangements or question.draws, max(len(scheme.blocks), width)
    step = math.ceil(CELLS / size)

    def work(draws: range) -> Array:
        weights = scheme.weights(question.seed, draws)
        return np.concatenate([statistic(weights[start : start + step]) for start in range(0, len(draws), step)])

    batch = MERGED_DRAWS if scheme.blocks.merged and not scheme.arrangements else step
    return over_draws(work, total, batch, question, threads=total * size > WORTH_THREADS, share=share)
