"""Holds `expect` to the hypothesis's test, so that no key of it is silently without effect."""

from collections.abc import Iterator

from planlock.core.errors import suggestion
from planlock.methods.base import OMNIBUS
from planlock.methods.capabilities import External
from planlock.methods.designs import Response
from planlock.plan.hypothesis import Hypothesis
from planlock.plan.steps import Catalog, Misfit

RATIO_OF = {
    Response.SUCCESSES: "odds_ratio",
    Response.ORDERED: "odds_ratio",
    Response.COUNT: "rate_ratio",
    Response.OVERDISPERSED_COUNT: "rate_ratio",
    Response.TIME: "hazard_ratio",
}


def misfits(hypothesis: Hypothesis, columns: Catalog) -> Iterator[Misfit]:
    if not (expect := hypothesis.expect):
        return
    test, process = hypothesis.test, hypothesis.test.process()
    binary = columns[hypothesis.outcome[0]].type == "binary" and not (hypothesis.design.matched or process.truth)
    own = RATIO_OF[process.response] if process.response else None
    own = own or ("odds_ratio" if binary and (hypothesis.by or process.effects) else None)
    for name in expect.ratios.keys() - {own}:
        yield Misfit(f"expect.{name}", f"{test.name} gives no such ratio here. Write {own or 'effect'}.")
    if len(expect.proportions) == 1 and hypothesis.by and test.alternatives != OMNIBUS:
        yield Misfit("expect.proportions", "Give a proportion for each of the two groups.")
    if expect.proportions and process.response and not binary:
        yield Misfit("expect.proportions", f"The outcome is not binary. Write {own}.")
    if expect.events and not process.event:
        yield Misfit("expect.events", "Only a time to an event has them. Remove it.")
    if expect.mean and (own in (None, "hazard_ratio") or (own == "odds_ratio" and expect.mean >= 1)):
        yield Misfit("expect.mean", "It is the baseline of a count, or a chance below 1 beside odds_ratio.")
    groupings = (*process.groupings, *hypothesis.cluster, *(test.columns() if isinstance(test, External) else ()))
    counted = None if process.runs else hypothesis.unit  # the sample may count runs, items or both
    for key, names in ("groups", expect.groups), ("nested", expect.nested):
        for name in (name for name in names if name not in groupings or (name,) == counted):
            yield Misfit(f"expect.{key}", f"{name} is no grouping beside the unit, whose number is the sample's.")
    if expect.spreads:
        yield from _spreads(hypothesis, on_logs=bool(process.response))


def _spreads(hypothesis: Hypothesis, *, on_logs: bool) -> Iterator[Misfit]:
    assert hypothesis.expect
    process, spreads = hypothesis.test.process(), hypothesis.expect.spreads
    needed = [*process.groupings, *([] if on_logs else ["residual"])]
    for names in spreads:
        slope = names - set(needed)
        if len(names - slope) != 1 or not slope <= set(process.predictors):
            hint = suggestion(":".join(sorted(names)), needed)
            yield Misfit("expect.sd", f"Name a grouping, a slope as GROUPING:COLUMN, or residual. {hint}")
    if absent := [name for name in needed if frozenset([name]) not in spreads]:
        yield Misfit("expect.sd", f"Give the standard deviation of {absent[0]} too.")
