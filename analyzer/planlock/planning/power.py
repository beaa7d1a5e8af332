"""Power, sample size and smallest detectable effect: by a test's formula, or by simulating its real analysis."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from planlock.core.errors import UsageError
from planlock.methods.capabilities import PowerFormula
from planlock.methods.designs import Design
from planlock.plan import comparisons
from planlock.plan.expectation import Expectation
from planlock.plan.hypothesis import Hypothesis
from planlock.plan.schema import Family, Plan, SamplePlan
from planlock.planning.layout import Layout, crossing
from planlock.stats.corrections import CORRECTIONS
from planlock.stats.power import Assumption

MOST_UNITS, MOST_SIMULATED_UNITS, LEAST_UNITS = 10**10, 100_000, 2
Curve = Callable[[int], float]


def smallest_n(power_at: Curve, target: float, most: int, precision: float = 0.0, start: int = 4 * LEAST_UNITS) -> int:
    """`precision` is the share of n within which a simulated answer is good enough."""
    low, high = LEAST_UNITS - 1, min(start, most)
    while not power_at(high) >= target:
        if high >= most:
            raise UsageError(
                f"No sample of up to {most:,} reaches {target:.0%} power. Check that the effect is not zero, "
                "lies on the "
                "side that the alternative predicts and, for equivalence, within the margin."
            )
        low, high = high, min(most, high * 3)
    while high - low > max(1, precision * high):
        halfway = (low + high) // 2
        low, high = (low, halfway) if power_at(halfway) >= target else (halfway, high)
    return high


def smallest_effect(power_of: Callable[[float], float], target: float, steps: int) -> float:
    low, high = 0.0, 0.25
    while not power_of(high) >= target:
        if high > 100:
            raise UsageError(f"No effect reaches {target:.0%} power with so few units. Raise --n.")
        low, high = high, high * 2
    for _ in range(steps):
        halfway = (low + high) / 2
        low, high = (low, halfway) if power_of(halfway) >= target else (halfway, high)
    return high


def _resized(sample: SamplePlan, units: int) -> SamplePlan:
    """With its looks at the same shares of another size."""
    if sample.events:  # their share of the units stays
        return sample
    if sample.horizon:
        return sample.model_copy(update={"n": (units, units), "seeds": None})
    looks = dict.fromkeys(max(1, round(look * units / sample.last_look)) for look in sample.planned_looks)
    return sample.model_copy(update={"looks": tuple(looks), "seeds": None})


@dataclass(frozen=True)
class PowerAnalysis:
    """The power of one comparison of a hypothesis, at the alpha that its family leaves it."""

    plan: Plan
    name: str
    most_repeats: int = 1000
    advance: Callable[[float], None] = lambda simulations: None
    _curves: dict[Expectation, Curve] = field(default_factory=dict)

    @property
    def hypothesis(self) -> Hypothesis:
        return self.plan.hypotheses[self.name]

    @property
    def repeats(self) -> int:
        return self.most_repeats // (5 if self.hypothesis.test.iterative else 1)  # a fit takes that much longer

    @cached_property
    def layout(self) -> Layout:
        return Layout.of(self.plan).alone(self.plan, self.hypothesis)

    @cached_property
    def alpha(self) -> float:
        hypothesis = self.hypothesis
        family = self.plan.family_of(hypothesis) or Family()
        if not hypothesis.family:
            return family.alpha
        if CORRECTIONS[family.correction].divides_alpha and not hypothesis.corrects_itself:
            return family.alpha / comparisons.family_sizes(self.plan)[hypothesis.family or ""]
        if family.correction == "fixed_sequence" and hypothesis.require != "all":
            return family.alpha / comparisons.size(hypothesis)
        return family.alpha

    def _assumption(self, n: int, expect: Expectation) -> Assumption:
        hypothesis, outcome = self.hypothesis, self.layout.columns.get(self.hypothesis.outcome[0])
        raw_units = outcome is not None and outcome.type == "number"
        sd = expect.row_sd or hypothesis.test.process().sd or 1.0
        if raw_units and not expect.sd and (hypothesis.margin or (hypothesis.null_value and hypothesis.by)):
            raise UsageError(f"{self.name} has a margin or a null in the outcome's units. Add sd to its expect.")
        null, scale = hypothesis.null_value or 0.0, sd if raw_units else 1.0
        origin = null if hypothesis.design is Design.ONE and (raw_units or not expect.proportions) else 0.0
        margin = hypothesis.bounds and (
            (hypothesis.margin[0] - origin) / scale,
            (hypothesis.margin[1] - origin) / scale,
        )
        effect = hypothesis.expected_size(expect)
        groups = len(hypothesis.compare.levels) or 2 if hypothesis.compare else 2
        categories = max(2, len(outcome.groups)) if outcome else 2
        side = None if hypothesis.direction == "either" else hypothesis.direction  # which takes one of two tails
        return Assumption(
            n,
            self.alpha / 2 if side else self.alpha,
            side or hypothesis.alternative,
            effect,
            expect.proportions or None,
            groups,
            categories,
            (null - origin) / scale,
            margin,
        )

    def by_formula(self, n: int, expect: Expectation) -> float | None:
        """None where the criterion holds more than a formula knows."""
        hypothesis = self.hypothesis
        if hypothesis.design.matched and sum(expect.proportions) > 1:
            raise UsageError("For pairs, the proportions are the two discordant shares, which add up to at most 1.")
        if self.plan.sample.looks or hypothesis.smallest_effect or hypothesis.criterion or len(hypothesis.by) > 1:
            return None
        if expect.ratios or not isinstance(hypothesis.test, PowerFormula):
            return None
        try:
            power = hypothesis.test.power(self._assumption(n, expect))
        except ZeroDivisionError:
            raise UsageError(
                "These proportions leave no variance to test against. Give ones between 0 and 1."
            ) from None
        return 0.0 if power is not None and math.isnan(power) else power

    def _criterion_alone(self) -> str | None:
        """For one comparison without its family, whose correction is then Bonferroni's."""
        if not (criterion := self.hypothesis.criterion):
            return None
        alpha = (self.plan.family_of(self.hypothesis) or Family()).alpha
        criterion = re.sub(r"\bp_adjusted\b", f"least(1.0, p * {alpha / self.alpha})", criterion)
        return re.sub(r"\balpha\b", str(alpha), criterion)

    def by_simulation(self, n: int, expect: Expectation) -> float:
        from planlock.planning.rehearsal import Trial

        hypothesis, plan = self.hypothesis, self.plan
        compare, terms = hypothesis.compare, () if hypothesis.contrasting else hypothesis.terms
        self._require_groups(expect)
        if hypothesis.calls_code:
            raise UsageError(
                f"{self.name} needs your own code. `planlock rehearse --repeat 200` runs that, for its power."
            )
        single = hypothesis.model_copy(
            update={
                "outcome": hypothesis.outcome[:1],
                "for_each": (),
                "where": None,
                "prepare": (),
                "compare": compare
                and compare.model_copy(
                    update={"pairs": compare.pairs[:1], "contrasts": dict(sorted(compare.contrasts.items())[:1])}
                ),
                "at": {name: values[:1] for name, values in hypothesis.at.items()},
                "test": hypothesis.test.model_copy(update={"terms": terms[:1]}) if terms else hypothesis.test,
                "expect": expect,
                "role": "test" if hypothesis.role == "sensitivity" else hypothesis.role,
                "family": None if hypothesis.role == "estimate" else self.name,
                "criterion": self._criterion_alone(),
                "require": "all",
                "only_if": None,
                "of": None,
                "subgroups": (),
                "fallback": tuple(step for step in hypothesis.fallback if not step.condition),
            }
        )
        draws = min(plan.resampling.draws or 0, max(999, round(20 / self.alpha)))
        alone = plan.model_copy(
            update={
                "hypotheses": {self.name: single},
                "conclusions": {},
                "families": {self.name: Family(correction="none", alpha=self.alpha)},
                "resampling": plan.resampling.model_copy(update={"draws": draws}),
            }
        )
        layout = self.layout.alone(plan, single)
        layout = replace(layout, units=n * layout.share(single))
        alone = alone.model_copy(update={"sample": _resized(plan.sample, layout.units)})
        needed = {
            *single.outcome,
            *single.by,
            *layout.unit,
            *(name for test in single.tests for _, name, _ in test.needs()),
            *single.cluster,
            *single.strata,
            plan.sample.order_by,
        }
        layout = replace(layout, columns={name: column for name, column in layout.columns.items() if name in needed})
        self.advance(1)
        tally = Trial(alone, layout).count(range(self.repeats))
        if tally["verdict", self.name, "not_computed"] == self.repeats and n >= self.layout.group_size(hypothesis) > 20:
            raise UsageError(f"{self.name} has no power to give: no made-up study could be analysed. Rehearse it.")
        return tally["verdict", self.name, "supported"] / self.repeats

    def _require_groups(self, expect: Expectation) -> None:
        """Power turns on how many groups cross the units."""
        for name in crossing(self.hypothesis).keys() - expect.groups.keys():
            raise UsageError(
                f"{self.name} needs the number of groups in {name}. Add groups: {{{name}: 24}} to its expect, and "
                f"nested: [{name}] if each unit lies in one of them."
            )

    def simulated(self, expect: Expectation) -> bool:
        return self.by_formula(30, expect) is None

    def curve(self, expect: Expectation) -> Curve:
        if expect not in self._curves:
            simulated = self.simulated(expect)
            self._curves[expect] = cache(
                lambda n: self.by_simulation(n, expect) if simulated else self.by_formula(n, expect) or 0.0
            )
        return self._curves[expect]
