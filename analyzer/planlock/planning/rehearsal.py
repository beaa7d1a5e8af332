"""The real analysis on made-up data, many times over."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from planlock.analysis.stages import Judged
from planlock.core.deviations import Frozen
from planlock.core.results import overall, passes
from planlock.methods.base import Finding
from planlock.plan.schema import Plan
from planlock.planning.layout import Layout
from planlock.planning.scenario import Scenario
from planlock.stats.sample import Array

BINS = 20


class HypothesisRate(Frozen):
    id: str
    supported: float
    supported_se: float
    not_computed: float


class FamilyRate(Frozen):
    name: str
    any_supported: float
    any_supported_se: float
    any_unadjusted: float
    any_unadjusted_se: float
    any_peeking: float | None = None
    any_peeking_se: float | None = None


class Characteristics(Frozen):
    repeats: int
    null: bool
    units: int
    hypotheses: tuple[HypothesisRate, ...]
    families: tuple[FamilyRate, ...]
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
        return [name for name, hypothesis in self.plan.hypotheses.items() if hypothesis.role == "test"]

    def count(self, repeats: range) -> Array:
        """Two counts for each hypothesis, three for each family, and then the histogram of p."""
        scenario = Scenario(self.plan, self.layout, null=self.null)
        rows, p_values = [], []
        for repeat in repeats:
            frames = scenario.draw(self.seed, repeat)
            _, judged = scenario.judge(frames, intervals=False)
            verdicts = [
                overall((member.verdict for member in judged[name]), self.plan.hypotheses[name].require)
                for name in self.tested
            ]
            families = self._by_family(judged)
            supported = peeked = _any_supported(families)
            for units in self._peeks():
                if not peeked.all():
                    _, so_far = scenario.judge(frames, intervals=False, peek_at=units)
                    peeked = peeked | _any_supported(self._by_family(so_far))
            raw = list(map(_plain_p_values, families))
            alphas = (family.alpha for family in self.plan.families.values())
            unadjusted = [passes(min(some, default=1.0), alpha) for some, alpha in zip(raw, alphas, strict=True)]
            by_hypothesis = [verdict == wanted for wanted in ("supported", "not_computed") for verdict in verdicts]
            rows.append([*by_hypothesis, *supported, *unadjusted, *peeked])
            p_values += [p for some in raw for p in some]
        return np.append(np.sum(rows, axis=0), np.histogram(p_values, BINS, (0, 1))[0])

    def _peeks(self) -> list[int]:
        """The units at each peek. Without planned looks, one at the end is the analysis itself."""
        if not self.peek_every:
            return []
        peeks = list(range(self.peek_every, self.layout.units, self.peek_every))
        return [*peeks, self.layout.units] if self.plan.sample.looks else peeks

    def _by_family(self, judged: dict[str, list[Judged]]) -> list[list[Judged]]:
        return [
            [member for name in self.tested if self.plan.hypotheses[name].family == family for member in judged[name]]
            for family in self.plan.families
        ]

    def characteristics(self, counts: Array, repeats: int) -> Characteristics:
        def rate(name: str, count: int) -> dict[str, float]:
            return {name: count / repeats, f"{name}_se": math.sqrt(count * (repeats - count) / repeats**3)}

        each, families = (
            counts[: 2 * len(self.tested)].reshape(2, -1),
            counts[2 * len(self.tested) : -BINS].reshape(3, -1),
        )
        return Characteristics(
            repeats=repeats,
            null=self.null,
            units=self.layout.units,
            hypotheses=tuple(
                HypothesisRate(id=name, **rate("supported", supported), not_computed=absent / repeats)
                for name, (supported, absent) in zip(self.tested, each.T.tolist(), strict=True)
            ),
            families=tuple(
                FamilyRate(
                    name=name,
                    **rate("any_supported", corrected),
                    **rate("any_unadjusted", raw),
                    **(rate("any_peeking", peeked) if self.peek_every else {}),
                )
                for name, (corrected, raw, peeked) in zip(self.plan.families, families.T.tolist(), strict=True)
            ),
            p_histogram=tuple(counts[-BINS:].tolist()),
        )


def _any_supported(families: Sequence[Sequence[Judged]]) -> Array:
    return np.array([any(member.verdict == "supported" for member in members) for members in families])


def _plain_p_values(members: Sequence[Judged]) -> list[float]:
    findings = (member.found for member in members)
    return [found.details.get("p_nominal", found.p) for found in findings if isinstance(found, Finding)]
