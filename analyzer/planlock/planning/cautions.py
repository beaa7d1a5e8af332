"""Warnings that a plan cannot succeed, or can succeed too easily."""

import math
import re
from collections.abc import Iterator

from planlock.core.errors import PlanlockError
from planlock.methods.capabilities import Cautions, HasFloor, resamples
from planlock.methods.designs import Design
from planlock.plan import comparisons, gate
from planlock.plan.decision_rules import with_columns
from planlock.plan.hypothesis import Hypothesis
from planlock.plan.schema import Plan
from planlock.planning.layout import stacked_factors
from planlock.planning.power import PowerAnalysis

STARTER_TITLE, STARTER_CLAIM = "What this study asks", "What you expect, in words."
DIRECTED = re.compile(
    r"""\b(higher|lower(s|ed)?|greater|larger|bigger|smaller|more|less|fewer|better|worse(ns?)?|faster|slower|longer
    |shorter|stronger|weaker|above|below|superior|inferior|positive(ly)?|negative(ly)?
    |(increas|decreas|reduc|rais|improv|enhanc|ris|declin)(e|es|ed|ing)
    |(outperform|exceed|boost|help|harm|hurt|impair|beat|fall|drop|cut|lift|slow|shorten|lengthen|prevent)(s|ed)?)\b""",
    re.IGNORECASE | re.VERBOSE,
)
WANTED_POWER, QUICK_REPEATS, QUICK_ROWS = 0.8, 300, 5000


def cautions(plan: Plan) -> Iterator[str]:
    if plan.title == STARTER_TITLE or any(hypothesis.claim == STARTER_CLAIM for hypothesis in plan.hypotheses.values()):
        yield "The title or a claim is still the starter's. Write your own: reports quote them."
    for name, hypothesis in plan.hypotheses.items():
        if hypothesis.decides:
            analysis = PowerAnalysis(plan, name, QUICK_REPEATS)
            found = [*_about_pairing(plan, hypothesis)]
            if analysis.layout.size_is_planned(plan, hypothesis):
                found += _about_size(analysis) if hypothesis.family and not hypothesis.criterion else []
                found += _about_power(analysis)
            yield from (f"{name}: {caution}" for caution in found)
    yield from _about_looks(plan)
    yield from _about_directions(plan)
    yield from _about_criteria(plan)
    yield from _about_families(plan)


def _about_pairing(plan: Plan, hypothesis: Hypothesis) -> Iterator[str]:
    stacked = stacked_factors(plan, hypothesis).intersection(hypothesis.by).difference(hypothesis.unit or ())
    if stacked and hypothesis.unit and not (hypothesis.design.matched or hypothesis.cluster):
        yield (
            f"every unit has each level of {min(stacked)}, and {hypothesis.test.name} is for independent groups. "
            "Use a test for pairs, or a mixed model."
        )


def _about_size(analysis: PowerAnalysis) -> Iterator[str]:
    plan, hypothesis, layout = analysis.plan, analysis.hypothesis, analysis.layout
    test, family = hypothesis.test, hypothesis.family or ""
    sizes = [layout.group_size(hypothesis)] * (2 if hypothesis.design is Design.TWO else 1)
    question = comparisons.question(plan, hypothesis, comparisons.family_sizes(plan)[family])
    floor = test.smallest_p(sizes, question) if isinstance(test, HasFloor) else 0.0
    needed = plan.families[family].alpha if plan.families[family].correction == "max_t" else analysis.alpha
    if floor > needed * (1 + 1e-9):
        more = "more units or draws" if resamples(test) else "more units"
        yield (
            f"the smallest p that {test.name} can give here is {floor:.2g}, and a finding needs {needed:.2g} to pass "
            f"on its own. Plan {more}."
        )
    binary = any(name in layout.columns and layout.columns[name].type == "binary" for name in hypothesis.outcome)
    clustered = bool(hypothesis.cluster or hypothesis.strata)
    if isinstance(test, Cautions) and (caution := test.caution(sizes, binary=binary, clustered=clustered)):
        yield caution


def _about_power(analysis: PowerAnalysis) -> Iterator[str]:
    hypothesis, layout = analysis.hypothesis, analysis.layout
    if hypothesis.calls_code or not (expect := hypothesis.expect):
        return
    try:
        slow = layout.rows > QUICK_ROWS or (hypothesis.test.iterative and hypothesis.test.process().groupings)
        if slow and analysis.simulated(expect):
            return
        power = analysis.curve(expect)(layout.group_size(hypothesis))
    except PlanlockError as refusal:
        yield f"its power is unknown. {refusal}"
        return
    error = math.sqrt(power * (1 - power) / analysis.repeats) if analysis.simulated(expect) else 0.0
    if power + 2 * error < WANTED_POWER - 0.005:
        yield (
            f"the expected effect gives {power:.0%} power, under {WANTED_POWER:.0%}. `planlock power` says how many "
            "units it needs."
        )


def _about_looks(plan: Plan) -> Iterator[str]:
    events = (hypothesis.test.process().event for hypothesis in plan.hypotheses.values() if hypothesis.decides)
    if plan.sample.looks and not plan.sample.events and (event := next(filter(None, events), None)):
        yield (
            "The looks count units, so any further follow-up of earlier units will be flagged as changed data. To plan "
            f"them at numbers of events, write `events: {event}` under sample, in place of order_by."
        )


def _about_directions(plan: Plan) -> Iterator[str]:
    for name in gate.without_direction(plan):
        hypothesis = plan.hypotheses[name]
        if hypothesis.decides and (word := DIRECTED.search(hypothesis.claim)):
            yield (
                f"{name}: the claim says '{word[0]}', and a result of either sign would pass. Add direction: greater "
                "or less, about the first group; or direction: either."
            )


def _about_criteria(plan: Plan) -> Iterator[str]:
    if not any(hypothesis.criterion for hypothesis in plan.hypotheses.values()):
        return
    from planlock.planning.foregone import foregone

    for name, (hypothesis, columns) in with_columns(plan).items():
        if hypothesis.criterion and (always := foregone(hypothesis, columns)) is not None:
            yield (
                f"{name}: within the range of its outcome, the criterion {'always' if always else 'never'} holds. "
                "Proportions are written as shares: 90% is 0.9."
            )


def _about_families(plan: Plan) -> Iterator[str]:
    sizes = comparisons.family_sizes(plan)
    for name, family in plan.families.items():
        own_correction = any(
            hypothesis.family == name and hypothesis.corrects_itself for hypothesis in plan.hypotheses.values()
        )
        if family.correction == "none" and sizes[name] > 1 and not own_correction:
            chance = 1 - (1 - family.alpha) ** sizes[name]
            yield (
                f"Family {name} has {sizes[name]:,} comparisons and no correction: if they are independent, the "
                f"chance of a false positive is {chance:.0%}."
            )
