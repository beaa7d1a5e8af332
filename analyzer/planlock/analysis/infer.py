"""Selects the rows of each comparison of a hypothesis, and computes its test or its planned fallback."""

import math
import sys
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from planlock.analysis.samples import Sampler, values_of
from planlock.analysis.stages import Context, Inferred
from planlock.core.details import Details
from planlock.methods.base import Finding, Test
from planlock.methods.capabilities import ExpectsCounts, code_reference, resamples
from planlock.plan import comparisons, conditions
from planlock.plan.hypothesis import Fallback
from planlock.stats.numeric import is_under
from planlock.stats.question import Question
from planlock.stats.sample import Array, Sample, Undefined

SMALL_COUNT = 5
OUT_OF_REACH = Undefined("the values are too large or too small to compute with: rescale them in a derive step")


def infer(sampler: Sampler, question: Question, context: Context) -> list[Inferred]:
    hypothesis = sampler.hypothesis
    planned = list(comparisons.expand(hypothesis))
    selections = list(map(sampler.selection, planned))
    samples = list(map(sampler.sample, planned, selections))

    test, asked = hypothesis.test, _asked_of(hypothesis.test, question, context)
    usable = {
        outcome: sampler.external or _within_reach(values_of(sampler.table, outcome).array)
        for outcome in hypothesis.outcome
    }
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
    if math.isnan(found.p) or (found.estimate.value is None and not found.sign) or infinite_statistic:
        return Undefined("the values are too extreme to compute with")
    p = min(1.0, max(float(found.p), sys.float_info.min))
    floor = None if found.p_floor is None else min(p, max(float(found.p_floor), sys.float_info.min))
    return found._replace(p=p, p_floor=floor, reason=found.reason or _gap(found))


def _gap(found: Finding) -> str | None:
    """Why a part of the result is missing, where the test did not say."""
    if found.estimate.ci == (None, None):
        return "so few units cannot bound the interval at this level"
    return "the effect size has no finite value" if found.effect.value is None else None


def _falling_back(member: Inferred, steps: Sequence[Fallback], context: Context) -> Inferred:
    """Each step is judged on the latest result."""
    planned, reasons = member.test.method_name(member.question), list[str]()
    for step in steps:
        if member.found is not OUT_OF_REACH and (why := _fallback_reason(step, member, context)):
            reasons.append(f"with {member.test.method_name(member.question)}, {why}" if reasons else why)
            asked = _asked_of(step.test, member.question, context)
            [found] = _computed(step.test, [member.sample], asked)
            member = member._replace(test=step.test, question=asked, found=found)
    if not (reasons and isinstance(member.found, Finding)):
        return member
    fallback: Details = {"fallback": {"from": planned, "because": ", and ".join(reasons)}}
    return member._replace(found=member.found.noting(fallback))


def _fallback_reason(fallback: Fallback, member: Inferred, context: Context) -> str | None:
    """None where the step does not fire."""
    found = member.found
    if fallback.condition:
        return conditions.in_words(fallback.condition) if fallback.condition in context.held else None
    if fallback.when == "not_computable":
        return str(found) if isinstance(found, Undefined) else None
    if fallback.when == "singular_fit":
        return "the fit was singular" if isinstance(found, Finding) and found.details.get("singular_fit") else None
    if not (all(member.selection.n) and isinstance(member.test, ExpectsCounts)):
        return None
    smallest = member.test.smallest_expected_count(member.sample, member.question)
    return f"an expected count was below {SMALL_COUNT}" if is_under(smallest, SMALL_COUNT) else None
