"""Warnings that a plan cannot succeed, or can succeed too easily."""

from collections.abc import Iterator

from planlock.errors import PlanlockError
from planlock.plan import comparisons
from planlock.plan.schema import Plan
from planlock.planning.layout import stacked_factors
from planlock.planning.power import Outlook
from planlock.stats.inputs import Design

STARTER_TITLE, STARTER_CLAIM = "What this study asks", "What you expect, in words."
WANTED_POWER, QUICK_REPEATS, QUICK_ROWS = 0.8, 300, 5000


def cautions(plan: Plan) -> Iterator[str]:
    sizes = comparisons.family_sizes(plan)
    if plan.title == STARTER_TITLE or any(one.claim == STARTER_CLAIM for one in plan.hypotheses.values()):
        yield "The title or a claim is still the starter's. Write your own: reports quote them."
    for name, hypothesis in plan.hypotheses.items():
        if not hypothesis.family:
            continue
        test, outlook = hypothesis.test, Outlook(plan, name, QUICK_REPEATS)
        layout, size = outlook.layout, outlook.layout.group_size(hypothesis)
        stacked = stacked_factors(plan, hypothesis).intersection(hypothesis.by).difference(hypothesis.unit or ())
        if stacked and hypothesis.unit and not (hypothesis.design.matched or hypothesis.cluster):
            yield (
                f"{name}: every unit has each level of {min(stacked)}, and {test.name} is for independent groups. "
                "Use a test for pairs, or a mixed model."
            )
        groups = [size] * (2 if hypothesis.design is Design.TWO else 1)
        floor = test.smallest_p(groups, comparisons.question(plan, hypothesis, sizes[hypothesis.family]))
        family = plan.families[hypothesis.family]
        if floor > (needed := family.alpha if family.correction == "max_t" else outlook.alpha) * (1 + 1e-9):
            more = "more units or draws" if test.resamples() else "more units"
            yield (
                f"{name}: the smallest p that {test.name} can give here is {floor:.2g}, and a finding needs "
                f"{needed:.2g} to pass on its own. Plan {more}."
            )
        binary = any(
            outcome in layout.columns and layout.columns[outcome].type == "binary" for outcome in hypothesis.outcome
        )
        if caution := test.caution(groups, binary):
            yield f"{name}: {caution}"
        if hypothesis.expect:
            try:
                slow = outlook.simulated(hypothesis.expect) and layout.rows > QUICK_ROWS
                if not slow and (power := outlook.curve(hypothesis.expect)(size)) < WANTED_POWER - 0.005:
                    yield (
                        f"{name}: the expected effect gives {power:.0%} power, under {WANTED_POWER:.0%}. `planlock "
                        "power` says how many units it needs."
                    )
            except PlanlockError as error:
                yield f"{name}: its power is unknown. {error}"
    for name, family in plan.families.items():
        own_correction = any(one.family == name and one.test.corrects_itself for one in plan.hypotheses.values())
        if family.correction == "none" and sizes[name] > 1 and not own_correction:
            chance = 1 - (1 - family.alpha) ** sizes[name]
            yield (
                f"Family {name} has {sizes[name]:,} comparisons and no correction: if they are independent, the "
                f"chance of a false positive is {chance:.0%}."
            )
