"""An estimate in each level of a column, and Cochran's (1954) test that they are equal."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy

from planlock.analysis.decide import CHECK_ALPHA, decided
from planlock.analysis.infer import infer
from planlock.analysis.samples import Sampler
from planlock.analysis.stages import Context, Judged
from planlock.core.results import Comparison, Statistic, passes
from planlock.methods.base import Finding
from planlock.methods.capabilities import HasEstimands, code_reference
from planlock.plan.schema import Plan

METHOD = "Cochran's Q test"


class Subgroups(NamedTuple):
    column: str
    levels: Sequence[Judged]


def of(plan: Plan, whole: Judged) -> Iterator[Subgroups]:
    """By the test that ran for the whole."""
    sampler, question = whole.sampler, whole.question
    functions = {code_reference(whole.test) or "": question.function} if question.function else {}
    question = replace(question, level=plan.confidence, family_size=1, advance=lambda share: None)
    for column in sampler.hypothesis.subgroups:
        within = {
            "role": "estimate",
            "test": whole.test.without(column) if isinstance(whole.test, HasEstimands) else whole.test,
            "for_each": (*sampler.hypothesis.for_each, {column: sampler.expected_levels(column)}),
            "fallback": (),
            "family": None,
            "criterion": None,
        }
        levels = Sampler(sampler.name, sampler.hypothesis.model_copy(update=within), sampler.table)
        yield Subgroups(column, decided(infer(levels, question, Context(functions)), None, more_looks=False))


def planned_test(name: str, outcome: str, column: str) -> Comparison:
    """Before it is computed."""
    return Comparison(
        hypothesis=name,
        outcome=outcome,
        groups=(),
        slice={},
        term=column,
        test="cochran_q",
        role="subgroup",
        subgroup=column,
        method=METHOD,
        null=f"the estimate is the same at every level of {column}",
    )


def heterogeneity(subgroups: Subgroups, key: str) -> Comparison:
    """Levels without rows are passed over."""
    first = subgroups.levels[0]
    levels = [level for level in subgroups.levels if any(level.selection.n)]
    test = planned_test(first.sampler.name, first.planned.outcome, subgroups.column)
    test = test.model_copy(update={"key": key, "n": tuple(sum(level.selection.n) for level in levels)})
    if why := _obstacle(subgroups.column, levels):
        return test.model_copy(update={"reason": why})
    estimates = [level.found.estimate for level in levels if isinstance(level.found, Finding)]
    values, errors = np.array([(estimate.value, estimate.se) for estimate in estimates]).T
    weights = (errors.min() / errors) ** 2
    q = float(np.square((values - np.average(values, weights=weights)) / errors).sum())
    p = max(float(scipy.special.chdtrc(len(levels) - 1, q)), np.finfo(float).tiny)
    statistic = Statistic(name="Q", value=q, df=(len(levels) - 1,))
    verdict = "differs" if passes(p, CHECK_ALPHA) else "no_evidence"
    return test.model_copy(update={"statistic": statistic, "p": float(p), "verdict": verdict})


def _obstacle(column: str, levels: Sequence[Judged]) -> str | None:
    if len(levels) < 2:
        return f"{column} has only one level with rows"
    for level in levels:
        if not (isinstance(level.found, Finding) and level.found.estimate.se):
            return f"level {level.planned.slice[column]} of {column} has no standard error"
    sampler = levels[0].sampler
    shared = {"unit": sampler.units, "cluster": sampler.clusters}
    shared |= {name: sampler.needed[name].array for name in sampler.hypothesis.test.process().groupings}
    for what, codes in shared.items():
        if codes is not None:
            held = [np.unique(np.concatenate([codes[rows] for rows in level.selection.used])) for level in levels]
            if len(np.unique(np.concatenate(held))) < sum(map(len, held)):
                return f"a {what} lies in several levels of {column}, so their estimates are not independent"
    return None
