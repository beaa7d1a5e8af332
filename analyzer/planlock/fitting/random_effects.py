"""Which random effects a mixed model has, and lme4's notation for them."""

import itertools
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from planlock.fitting.coding import Coding
from planlock.fitting.terms import Term, parse_predictors, split_term
from planlock.stats.sample import Array

PART = re.compile(r"\(([^()|]*)(\|\|?)([^()|]*)\)")


class RandomTerm(NamedTuple):
    """An intercept and these slopes, all correlated, for each group."""

    slopes: Sequence[Term]
    grouping: Term  # the columns that name a group together

    def __str__(self) -> str:
        return f"({' + '.join(['1', *map(':'.join, self.slopes)])} | {':'.join(self.grouping)})"


def notation(terms: Sequence[RandomTerm]) -> str:
    return " + ".join(map(str, terms))


def parse_random(text: str) -> list[RandomTerm]:
    """`(1 | a/b)` is short for `(1 | a) + (1 | a:b)`."""
    parts = PART.findall(text)
    if not parts or PART.sub("()", text).replace(" ", "") != "+".join(["()"] * len(parts)):
        raise ValueError("Write it as lme4 does, such as (1 + a | person) + (1 | item).")
    terms = []
    for effects, bar, grouping in parts:
        summands = [summand.strip() for summand in effects.split("+")]
        if bar == "||" or "0" in summands or re.search(r"-\s*1\b", effects):
            raise ValueError(
                "planlock cannot fit uncorrelated random effects, or a slope without its intercept. Write "
                "(1 + a | person), and plan a fallback with when: singular_fit."
            )
        slopes = [summand for summand in summands if summand != "1"]
        nested = list(itertools.accumulate(map(split_term, grouping.split("/"))))
        terms += [RandomTerm(parse_predictors("+".join(slopes)) if slopes else [], each) for each in nested]
    if any("" in term.grouping for term in terms):
        raise ValueError("A column name is missing after a |.")
    if len({frozenset(term.grouping) for term in terms}) < len(terms):
        raise ValueError("A grouping appears twice. Give all its effects in one bracket.")
    return terms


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
    slopes = [tuple(sorted(term, key=order.index)) for term in wanted & coding.spans.keys()]
    slopes.sort(key=lambda term: (len(term), *map(order.index, term)))
    while slopes and len(group) <= (int(group.max()) + 1) * Coding(slopes, coding.variables).width:
        slopes = [term for term in slopes if len(term) < len(slopes[-1])]
    return slopes
