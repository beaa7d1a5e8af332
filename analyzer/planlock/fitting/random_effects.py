"""Which random slopes a mixed model has."""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np

from planlock.fitting.coding import Coding
from planlock.fitting.terms import Term
from planlock.stats.sample import Array


def varies_within(values: Array, group: Array) -> bool:
    """Whether some group has two of the values. Groups are numbered from 0."""
    last = np.empty(int(group.max()) + 1, dtype=values.dtype)
    last[group] = values
    return bool((values != last[group]).any())


def default_slopes(coding: Coding, tested: Sequence[Term], columns: Mapping[str, Array], group: Array) -> list[Term]:
    """A slope for each tested term, and each of its lower terms, whose columns all vary within the groups.

    This is the rule of Barr et al. (2013), for the effects under test. The highest order is dropped until the rows
    outnumber the random effects.
    """
    within = {name for name in coding.variables if varies_within(columns[name], group)}
    wanted = {
        frozenset(lower)
        for term in tested
        for size in range(1, len(term) + 1)
        for lower in itertools.combinations(within.intersection(term), size)
    }
    order = list(coding.variables)
    slopes = [tuple(sorted(term, key=order.index)) for term in wanted]
    slopes.sort(key=lambda term: (len(term), *map(order.index, term)))
    while slopes and len(group) <= (int(group.max()) + 1) * Coding(slopes, coding.variables).width:
        slopes = [term for term in slopes if len(term) < len(slopes[-1])]
    return slopes


def notation(slopes: Sequence[Term], grouping: str) -> str:
    """As lme4 writes it."""
    return f"({' + '.join(['1', *map(':'.join, slopes)])} | {grouping})"
