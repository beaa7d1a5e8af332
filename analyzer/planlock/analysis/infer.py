"""Selects the rows of each comparison of a hypothesis, and computes its test or its planned fallback."""

import math
import sys
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from planlock.analysis.samples import Sampler, values_of
from planlock.analysis.stages import Context, Inferred
from planlock.analysis.table import narrowed
from planlock.data.prepare import Prepared
from planlock.methods.base import Finding, Test
from planlock.methods.capabilities import ExpectsCounts, code_reference, resamples
from planlock.methods.two_proportions import is_under
from planlock.plan import comparisons
from planlock.plan.schema import Fallback, Plan
from planlock.stats.question import Question
from planlock.stats.sample import Array, Sample, Undefined

SMALL_COUNT = 5
OUT_OF_REACH = Undefined("the values are too large or too small to compute with: rescale them in a derive step")


def infer(plan: Plan, name: str, table: Prepared, question: Question, context: Context) -> list[Inferred]:
    hypothesis = plan.hypotheses[name]
    family = plan.families.get(hypothesis.family or "")
    jointly = bool(family and family.correction == "max_t")
    sampler = Sampler(name, hypothesis, narrowed(table, hypothesis), name_units=jointly, release=context.release)
    planned = list(comparisons.expand(hypothesis))
    selections = list(map(sampler.selection, planned))
    samples = list(map(sampler.sample, planned, selections))

    test, asked = hypothesis.test, _asked_of(hypothesis.test, question, context)
    usable = {outcome: _within_reach(values_of(sampler.table, outcome).array) for outcome in hypothesis.outcome}
    computed = iter(_computed(test, [sample for sample in samples if usable[sample.outcome]], asked))
    inferred = [
        Inferred(sampler, *selected, test, asked, next(computed) if usable[selected[0].outcome] else OUT_OF_REACH)
        for selected in zip(planned, selections, samples, strict=True)
    ]
    if hypothesis.fallback:
        inferred = [_falling_back(member, hypothesis.fallback, context) for member in inferred]
    if not resamples(test):
        context.advance(len(inferred))
    return inferred


def _asked_of(test: Test, question: Question, context: Context) -> Question:
    return replace(question, function=context.functions.get(code_reference(test) or ""))


def _computed(test: Test, samples: Sequence[Sample], question: Question) -> list[Finding | Undefined]:
    with np.errstate(all="ignore"):  # an overflow or 0/0 shows in the numbers, which `_sound` then refuses
        return list(map(_sound, test.compute_all(samples, question)))


def _within_reach(values: Array) -> bool:
    """Whether the values can be squared."""
    size = max(float(np.fmax.reduce(values, initial=0)), -float(np.fmin.reduce(values, initial=0)))
    return not size or 1e-70 < size < 1e70


def _sound(found: Finding | Undefined) -> Finding | Undefined:
    """The last guard against NaN and p = 0."""
    if isinstance(found, Undefined):
        return found
    infinite_statistic = found.statistic and not math.isfinite(found.statistic.value)
    if math.isnan(found.p) or found.estimate.value is None or infinite_statistic:
        return Undefined("the values are too extreme to compute with")
    p = min(1.0, max(float(found.p), sys.float_info.min))
    floor = None if found.p_floor is None else min(p, max(float(found.p_floor), sys.float_info.min))
    return found._replace(p=p, p_floor=floor, reason=found.reason or _gap(found))


def _gap(found: Finding) -> str | None:
    """Why a part of the result is missing, where the test did not say."""
    if found.estimate.ci == (None, None):
        return "so few units cannot bound the interval at this level"
    return "the effect size has no finite value" if found.effect.value is None else None


def _falling_back(member: Inferred, fallback: Fallback, context: Context) -> Inferred:
    if member.found is OUT_OF_REACH or not (why := _fallback_reason(fallback.when, member)):
        return member
    asked = _asked_of(fallback.test, member.question, context)
    [found] = _computed(fallback.test, [member.sample], asked)
    if isinstance(found, Finding):
        found = found.noting({"fallback": {"from": member.test.method_name(member.question), "because": why}})
    return member._replace(test=fallback.test, question=asked, found=found)


def _fallback_reason(when: str, member: Inferred) -> str | None:
    if when == "not_computable":
        return str(member.found) if isinstance(member.found, Undefined) else None
    if not (all(member.selection.n) and isinstance(member.test, ExpectsCounts)):
        return None
    smallest = member.test.smallest_expected_count(member.sample, member.question)
    return f"an expected count was below {SMALL_COUNT}" if is_under(smallest, SMALL_COUNT) else None
