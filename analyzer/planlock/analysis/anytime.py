"""Looks at any time: this look's findings, with a p and an interval that hold however often the data are looked at."""

import math
import sys
from dataclasses import replace

import scipy

from planlock.analysis.infer import infer
from planlock.analysis.samples import Sampler
from planlock.analysis.stages import Context, Inferred
from planlock.methods.base import Finding
from planlock.methods.capabilities import Monitored
from planlock.plan.schema import Plan
from planlock.stats.anytime import Mixture
from planlock.stats.question import Question
from planlock.stats.sample import Undefined

LEAST_DF = 20  # of a comparison that has only a few of the units; under it, t is not yet normal


def at_any_time(plan: Plan, sampler: Sampler, units: int, question: Question, context: Context) -> list[Inferred]:
    """`units` are those of the whole study so far."""
    mixture = Mixture.at(units, plan.sample.last_look, 1 - plan.confidence)
    # The p is two-sided at either margin, so the interval that agrees with it is not the usual narrower one.
    level = (1 + question.level) / 2 if question.margin else question.level
    widened = min(1 - 2 * float(scipy.special.ndtr(-mixture.reach(1 - level))), 1 - 1e-15)
    members = []
    for place, member in enumerate(infer(sampler, replace(question, level=widened), context)):
        found = _always_valid(member, mixture, replace(question, level=level))
        if isinstance(found, Finding):
            found = found.noting({"units": units})
            if earlier := context.decided.get((sampler.name, place)):
                found = found.noting({"decided": earlier})
        members.append(member._replace(found=found))
    return members


def _always_valid(member: Inferred, mixture: Mixture, question: Question) -> Finding | Undefined:
    found, test = member.found, member.test
    if isinstance(found, Undefined):
        return found
    assert isinstance(test, Monitored)
    value, se = found.estimate.value, test.unpooled_se(member.sample, found)
    if value is None or se is None:
        return Undefined("its estimate has no standard error")
    settled = se > 0 and min((found.statistic and found.statistic.df) or [math.inf]) >= LEAST_DF
    reach = se * mixture.reach(1 - question.level)
    ci = (value - reach, value + reach) if settled else (None, None)
    effect = found.effect.model_copy(update={"level": question.level, "ci": found.effect.ci if settled else None})
    estimate = found.estimate.model_copy(update={"level": question.level, "ci": ci, "se": se})
    return found._replace(
        estimate=estimate,
        effect=estimate if found.effect == found.estimate else effect,
        p=max(_p(value, se, mixture, question), sys.float_info.min) if settled else 1.0,
        p_floor=None,
        bound=None,
        reason=found.reason if settled else "too few units, or too little variation, to judge it yet",
    ).noting({"p_nominal": found.p})


def _p(value: float, se: float, mixture: Mixture, question: Question) -> float:
    """1, where the estimate lies on the side of the null hypothesis."""
    z = (value - float(question.tested_null(value))) / se
    if question.margin:
        beyond = question.margin[0] < value < question.margin[1]
    else:
        beyond = {"greater": z > 0, "less": z < 0}.get(question.alternative, True)
    return mixture.p(z) if beyond else 1.0
