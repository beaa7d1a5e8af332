"""The real analysis on made-up data, many times over."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from planlock.analysis import facts
from planlock.analysis.stages import Judged
from planlock.core.deviations import Frozen
from planlock.core.notebook import Shown
from planlock.core.results import UNDETERMINED, passes
from planlock.methods.base import Finding
from planlock.plan.schema import Plan
from planlock.planning.layout import Layout
from planlock.planning.scenario import NO_CODE, Functions, Scenario
from planlock.stats.anytime import LEAST_MONITORED

BINS = 20
Tally = Counter[tuple[str | int, ...]]  # how often each thing happened, such as ("verdict", "H1", "supported")


class HypothesisRate(Frozen):
    id: str
    supported: float
    supported_se: float
    not_supported: float
    opposite: float
    not_tested: float
    not_computed: float


class ConclusionRates(Frozen):
    id: str
    rates: dict[str, float]  # by what was concluded


class FamilyRate(Frozen):
    name: str
    any_supported: float
    any_supported_se: float
    any_unadjusted: float
    any_unadjusted_se: float
    any_peeking: float | None = None
    any_peeking_se: float | None = None


class Characteristics(Shown, Frozen):
    repeats: int
    null: bool
    units: int
    hypotheses: tuple[HypothesisRate, ...]
    families: tuple[FamilyRate, ...]
    conclusions: tuple[ConclusionRates, ...] = ()
    p_histogram: tuple[int, ...]
    figure: str | None = None
    simulated: bool = True


@dataclass(frozen=True)
class Trial:
    """Repeat r draws from its own stream, so any split of the repeats among workers gives the same counts."""

    plan: Plan
    layout: Layout
    null: bool = False
    peek_every: int | None = None
    seed: int = 0

    @property
    def tested(self) -> list[str]:
        return [name for name, hypothesis in self.plan.hypotheses.items() if hypothesis.is_judged]

    def count(self, repeats: range, functions: Functions = NO_CODE) -> Tally:
        plan, scenario, tally = self.plan, Scenario(self.plan, self.layout, functions, null=self.null), Tally()
        # Only a rule of the plan's own can read an interval.
        intervals = bool(plan.conclusions) or any(
            each.criterion or each.conditions for each in plan.hypotheses.values()
        )
        for repeat in repeats:
            frames = scenario.draw(self.seed, repeat)
            _, judged = scenario.judge(frames, intervals=intervals)
            tally.update(("verdict", name, facts.verdict_of(plan, name, judged.get(name, ()))) for name in self.tested)
            tally.update(("conclusion", drawn.id, drawn.then) for drawn in facts.conclusions(plan, judged))
            families = self._by_family(judged)
            finding = peeked = _with_findings(families)
            for units in self._peeks():
                if len(peeked) < len(families):
                    _, so_far = scenario.judge(frames, intervals=intervals, peek_at=units)
                    peeked = peeked | _with_findings(self._by_family(so_far))
            tally.update([*(("any_supported", name) for name in finding), *(("any_peeking", name) for name in peeked)])
            for name, members in families.items():
                plain = _plain_p_values(members)
                tally["any_unadjusted", name] += passes(min(plain, default=1.0), plan.families[name].alpha)
                tally.update(("p", min(int(p * BINS), BINS - 1)) for p in plain)
        return tally

    def _peeks(self) -> list[int]:
        """The units at each peek. Without planned looks, one at the end is the analysis itself."""
        if not self.peek_every:
            return []
        peeks = list(range(self.peek_every, self.layout.units, self.peek_every))
        if self.plan.sample.horizon:
            return [units for units in peeks if units >= LEAST_MONITORED]
        return [*peeks, self.layout.units] if self.plan.sample.looks else peeks

    def _by_family(self, judged: Mapping[str, Sequence[Judged]]) -> dict[str, list[Judged]]:
        families: dict[str, list[Judged]] = {name: [] for name in self.plan.families}
        for name, members in judged.items():
            if family := self.plan.hypotheses[name].family:
                families[family] += members
        return families

    def characteristics(self, tally: Tally, repeats: int) -> Characteristics:
        def with_error(field: str, count: int) -> dict[str, float]:
            return {field: count / repeats, f"{field}_se": math.sqrt(count * (repeats - count) / repeats**3)}

        def of_hypothesis(name: str) -> HypothesisRate:
            others = "not_supported", "opposite", "not_tested", "not_computed"
            rates = {verdict: tally["verdict", name, verdict] / repeats for verdict in others}
            return HypothesisRate(id=name, **with_error("supported", tally["verdict", name, "supported"]), **rates)

        def of_family(name: str) -> FamilyRate:
            fields = ["any_supported", "any_unadjusted", *(["any_peeking"] if self.peek_every else [])]
            rates = {key: rate for field in fields for key, rate in with_error(field, tally[field, name]).items()}
            return FamilyRate(name=name, **rates)

        def of_conclusion(name: str) -> ConclusionRates:
            endings = [*(line.then for line in self.plan.conclusions[name]), UNDETERMINED]
            return ConclusionRates(id=name, rates={then: tally["conclusion", name, then] / repeats for then in endings})

        return Characteristics(
            repeats=repeats,
            null=self.null,
            units=self.layout.units,
            hypotheses=tuple(map(of_hypothesis, self.tested)),
            families=tuple(map(of_family, self.plan.families)),
            conclusions=tuple(map(of_conclusion, self.plan.conclusions)),
            p_histogram=tuple(tally["p", index] for index in range(BINS)),
        )


def _with_findings(families: Mapping[str, Sequence[Judged]]) -> set[str]:
    return {name for name, members in families.items() if any(member.verdict == "supported" for member in members)}


def _plain_p_values(members: Sequence[Judged]) -> list[float]:
    findings = (member.found for member in members)
    return [found.details.get("p_nominal", found.p) for found in findings if isinstance(found, Finding) and found.has_p]
