"""Shares work that numpy does without the interpreter's lock among the cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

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
