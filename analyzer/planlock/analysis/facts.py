"""The values that criteria and conditions are judged on, and their judging."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np
import polars as pl

from planlock.analysis.stages import Inferred, Judged
from planlock.core.quantities import TYPICAL
from planlock.core.results import UNDETERMINED, Conclusion, Estimate, Verdict, overall
from planlock.methods.base import Finding
from planlock.methods.registry import quantity
from planlock.plan import conditions
from planlock.plan.conditions import Reference
from planlock.plan.dtypes import DTYPES
from planlock.plan.schema import Plan
from planlock.plan.steps import Catalog

Fact = float | str | None  # None where it is unknown
Outcome = Callable[[str], Sequence[Judged]]  # a hypothesis's comparisons; none, where it was not tested


def _ends(estimate: Estimate) -> tuple[Fact, Fact]:
    """An unbounded end is infinite."""
    if not estimate.ci:
        return None, None
    low, high = estimate.ci
    return -math.inf if low is None else low, math.inf if high is None else high


def _value(estimate: Estimate) -> Fact:
    """One without a finite value is infinite where its interval shows that."""
    low, high = estimate.ci or (None, None)
    return math.inf if estimate.value is None and low and high is None else estimate.value


def _groups(member: Inferred | Judged, found: Finding) -> dict[str, Fact]:
    """Each group's own value of the statistic: its median, for a test on ranks."""
    sample = member.sample
    if sample.table:
        return {}
    if sample.estimand:
        return dict(zip(("first", "second"), (mean.value for mean in found.marginal_means), strict=False))
    ys = [sample.ys[index] for index in sample.pair] if member.sampler.hypothesis.corrects_itself else sample.ys
    typical = np.median if quantity(found.estimate.name).subject == TYPICAL else np.mean
    values = found.details.get("values") or [float(typical(y)) for y in ys]
    sds = [float(y.std(ddof=1)) if len(y) > 1 else None for y in ys]
    return {
        **dict(zip(("first", "second"), values, strict=False)),
        **dict(zip(("first_sd", "second_sd"), sds, strict=False)),
    }


def of_comparison(member: Inferred | Judged, p_adjusted: float | None) -> dict[str, Fact]:
    """By the names of `conditions.NAMES`. Outside a family, the adjusted p is the p."""
    if not isinstance(found := member.found, Finding):
        return {}
    hypothesis, sizes = member.sampler.hypothesis, found.n or member.selection.n
    if hypothesis.corrects_itself:
        sizes = tuple(sizes[index] for index in member.sample.pair)
    return {
        "estimate": found.estimate.value,
        "se": found.estimate.se,
        **dict(zip(("ci_low", "ci_high"), _ends(found.estimate), strict=True)),
        "effect": _value(found.effect),
        **dict(zip(("effect_low", "effect_high"), _ends(found.effect), strict=True)),
        "p": found.p if found.has_p else None,
        "p_adjusted": (p_adjusted or found.p_corrected or found.p) if found.has_p else None,
        "alpha": member.question.alpha,
        "bf10": found.bf10,
        "bf01": found.bf10 and 1 / found.bf10,
        "statistic": found.statistic.value if found.statistic else None,
        "n": sizes[0] if hypothesis.design.matched else sum(sizes),
        **_groups(member, found),
    }


def holds(sql: str, columns: Catalog, rows: Sequence[Mapping[str, Fact]]) -> list[bool | None]:
    """For each row; None where it is unknown. Numbers are taken to 12 digits, so that 0.95 - 0.8 reaches 0.15."""
    from planlock.data.evaluate import evaluate

    def typed(fact: Fact) -> Fact:
        return fact if fact is None or isinstance(fact, str) else float(f"{fact:.12g}")

    cells = [pl.Series(name, [typed(row.get(name)) for row in rows], DTYPES[columns[name].type]) for name in columns]
    return evaluate(sql, pl.DataFrame(cells), columns).to_list()


def verdict_of(plan: Plan, name: str, members: Sequence[Judged]) -> Verdict:
    return overall((member.verdict for member in members), plan.hypotheses[name].require) if members else "not_tested"


def _referred(plan: Plan, reference: Reference, members: Sequence[Judged], pending: Collection[Verdict]) -> Fact:
    name, verdict = reference.name, verdict_of(plan, reference.hypothesis, members)
    if reference.pick and members:
        members = [members[place] for place in reference.places(plan.hypotheses[reference.hypothesis])]
        verdict = members[0].verdict
    if verdict in pending:
        return None
    if name == "verdict":
        return verdict
    if name == "n_supported":
        verdicts = [member.verdict for member in members]
        unknown = "continue" in verdicts or set(verdicts) == {"not_computed"}
        return None if unknown else verdicts.count("supported")
    if name in ("supported", "passed"):
        return None if verdict in ("not_computed", "continue") else float(verdict == name)
    return of_comparison(members[0], members[0].p_adjusted).get(name) if members else None


def condition_holds(plan: Plan, text: str, outcome: Outcome, *, unfinished: bool) -> bool | None:
    """While more data are to come, what they may yet change is unknown, unless the condition asks just that."""
    condition = conditions.parsed(text)
    pending: list[Verdict] = ["estimated", "not_tested"] if unfinished else []
    pending += [] if "'continue'" in text else ["continue"]
    facts = {str(each): _referred(plan, each, outcome(each.hypothesis), pending) for each in condition.references}
    return holds(condition.sql, condition.columns, [facts])[0]


def conclusions(
    plan: Plan, judged: Mapping[str, Sequence[Judged]], *, unfinished: bool = False
) -> tuple[Conclusion, ...]:
    """The first line that holds decides, and one that is unknown ends the search."""

    def outcome(name: str) -> Sequence[Judged]:
        return judged.get(name, ())

    drawn = []
    for name, lines in plan.conclusions.items():
        for line in lines:
            held = condition_holds(plan, line.when, outcome, unfinished=unfinished) if line.when else True
            if held is not False:
                drawn.append(Conclusion(id=name, then=line.then if held else UNDETERMINED))
                break
    return tuple(drawn)
