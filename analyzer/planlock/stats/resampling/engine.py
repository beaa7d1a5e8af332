"""Runs a statistic over all the draws of a scheme, a few at a time, on every core."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from planlock.stats.inputs import Array, Question
from planlock.stats.resampling.schemes import Scheme

CELLS = 1 << 16  # weights at a time: they stay in cache
MERGED_DRAWS = 1 << 14  # counts cost a table for each batch, so their batches are long
WORTH_THREADS = 1 << 22

Item = TypeVar("Item")
Out = TypeVar("Out")


def in_threads(work: Callable[[Item], Out], items: Sequence[Item], *, worthwhile: bool) -> list[Out]:
    def quietly(item: Item) -> Out:
        with np.errstate(all="ignore"):  # each thread has its own setting; callers look for NaN themselves
            return work(item)

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not worthwhile or cores == 1 or len(items) == 1:
        return list(map(quietly, items))
    pool = ThreadPoolExecutor(min(cores, 16))
    try:
        return list(pool.map(quietly, items))
    finally:
        pool.shutdown(cancel_futures=True)


def over_draws(
    work: Callable[[range], Array], total: int, step: int, question: Question, *, threads: bool, share: float = 1.0
) -> Array:
    def run(draws: range) -> Array:
        values = np.concatenate([work(draws[start : start + step]) for start in range(0, len(draws), step)])
        question.advance(share * len(draws) / total)
        return values

    stride = step * max(1, total // step // 64)
    batches = [range(total)[start : start + stride] for start in range(0, total, stride)]
    # A user's function may not be safe to call from two threads.
    return np.concatenate(in_threads(run, batches, worthwhile=threads and question.function is None))


def replicate(
    scheme: Scheme, statistic: Callable[[Array], Array], question: Question, *, width: int = 0, share: float = 1.0
) -> Array:
    """`width` is how many numbers the statistic handles for each draw, where that is more than the blocks."""
    total, size = scheme.arrangements or question.draws, max(len(scheme.blocks), width)
    step = max(1, CELLS // size)

    def work(draws: range) -> Array:
        weights = scheme.weights(question.seed, draws)
        return np.concatenate([statistic(weights[start : start + step]) for start in range(0, len(draws), step)])

    batch = MERGED_DRAWS if scheme.blocks.merged and not scheme.arrangements else step
    return over_draws(work, total, batch, question, threads=total * size > WORTH_THREADS, share=share)
