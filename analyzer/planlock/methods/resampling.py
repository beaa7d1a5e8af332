"""The bootstrap and permutation tests."""

import contextlib
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar, Literal

import numpy as np
from pydantic import field_validator

from planlock.core.errors import suggestion
from planlock.core.fields import ANY_TYPE, NUMERIC, Names, Text, Types
from planlock.core.results import Estimate, Statistic
from planlock.methods.base import ALL_ALTERNATIVES, Finding, Objection, Test
from planlock.methods.means import one_sample, standardised, two_samples
from planlock.stats.inputs import Design, Question, Sample, Setting, Tails, Undefined
from planlock.stats.resampling.bootstrap import BootstrapDistribution, Resampler, distribution
from planlock.stats.resampling.max_t import Member
from planlock.stats.resampling.permutation import Permutation, shuffled_labels, swapped_pairs
from planlock.stats.resampling.schemes import shuffle_arrangements, swap_arrangements
from planlock.stats.resampling.statistics import METRICS, Metric, custom
from planlock.stats.resampling.systems import Systems
from planlock.stats.threads import in_threads

FUNCTION = re.compile(r"(.+\.py):([^\W\d]\w*)")
FEW_UNITS = 30


class Resampled(Test):
    statistic: Text = "mean"
    truth: Text | None = None
    inputs: Names | None = None
    interval: Literal["percentile", "bca"] = "percentile"
    expand: bool = True
    honours = "null_value", "cluster", "strata"

    @field_validator("statistic")
    @classmethod
    def _known(cls, name: str) -> str:
        if name not in METRICS and not FUNCTION.fullmatch(name):
            raise ValueError(f"{suggestion(name, METRICS)} Your own function is written FILE.py:FUNCTION.")
        return name

    @property
    def metric(self) -> Metric:
        own = Metric(self.statistic.rpartition(":")[2], custom, ANY_TYPE, lacking="no finite value of the statistic")
        return METRICS.get(self.statistic, own)

    @property
    def locates(self) -> bool:
        """Whether adding a number to every value adds it to the statistic."""
        return self.statistic in METRICS and not self.metric.truths

    def resamples(self) -> bool:
        return True

    def code_reference(self) -> str | None:
        return None if self.statistic in METRICS else self.statistic

    def truth_column(self) -> str | None:
        return self.truth

    def accepted_outcomes(self) -> Types:
        return self.metric.outcomes

    def null_template(self, design: Design) -> str:
        subject = f"the {self.metric.label} of {{outcome}}"
        return subject + (" is {null}" if design is Design.ONE else " for {first} minus that for {second} is {null}")

    def needs(self) -> Iterator[tuple[str, str, Types]]:
        if self.truth:
            yield "truth", self.truth, self.metric.truths or ANY_TYPE
        yield from (("inputs", name, ANY_TYPE) for name in self.inputs or ())

    def objections(self, setting: Setting) -> Iterator[Objection]:
        if self.metric.truths and not self.truth:
            yield "test", f"{self.statistic} scores the outcome against the right answers. Add truth: COLUMN."
        if self.truth and not self.metric.truths:
            yield (
                "test.truth",
                f"{self.statistic} does not use it. Remove it, or name your function's columns in inputs.",
            )
        if self.inputs and not self.code_reference():
            yield "test.inputs", "Only a function of your own takes inputs. Remove them."
        if self.truth in setting.outcomes:
            yield "test.truth", "This is the outcome itself. Name the column that holds the right answers."
        if self.truth and len({setting.types[name] in NUMERIC for name in (self.truth, *setting.outcomes)}) > 1:
            yield "test.truth", "One of outcome and truth holds numbers and the other labels. Declare them alike."

    def compute_all(self, samples: Sequence[Sample], question: Question) -> list[Finding | Undefined]:
        # Large samples share out their draws instead, and 0/1 scores are too quick to gain from threads.
        ys = [sample.groups[0].y for sample in samples]
        gains = question.function is None and all(len(y) < 5000 for y in ys) and any(len(set(y)) > 2 for y in ys)
        return in_threads(lambda sample: self.attempt(sample, question), samples, worthwhile=gains)

    def systems(self, sample: Sample, question: Question, null: float = 0.0) -> Systems:
        sample.require(1)
        measure = self.metric.measure
        if self.code_reference():
            if question.function is None:
                raise Undefined("your own function is only run on real data")
            measure = partial(custom, question.function)
        systems = Systems.of(sample, self.inputs or [sample.outcome, *filter(None, [self.truth])], measure)
        return systems.shifted(null) if self.locates else systems

    def bootstrap(
        self, sample: Sample, question: Question, share: float
    ) -> tuple[Finding, BootstrapDistribution | Undefined]:
        """A finding that lacks its p, and the distribution behind its interval or the reason that there is none."""
        systems = self.systems(sample, question)
        sign = -1 if systems.backwards else 1
        systems = systems.swapped() if sign < 0 else systems
        if paired_mean := self.statistic == "mean" and sample.matched:
            resampler = Resampler.of(systems.as_differences())
            resampler = replace(resampler, measures=resampler.measures[:1])
        else:
            resampler = Resampler.of(systems)
        values = resampler.values()
        if not np.isfinite(values).all():
            raise Undefined(f"the sample has {self.metric.lacking}")
        value, tolerance = sign * (values[0] - sum(values[1:])), systems.tolerance(values)
        value = value if abs(value) > tolerance else 0.0
        each = [float(y.mean()) for y in sample.ys] if paired_mean else values[::sign]
        details: dict[str, object] = {"metric": self.metric.label, "values": each}
        spread: BootstrapDistribution | Undefined = Undefined("no interval was asked for")
        if share:
            try:
                draws = sign * resampler.draws(question, share)
                spread = distribution(resampler, draws, tolerance, expand=self.expand, lacking=self.metric.lacking)
            except Undefined as why:
                spread = why

        name = "custom" if self.code_reference() else self.statistic
        name += "_difference" * (len(sample.groups) == 2)
        if isinstance(spread, Undefined):
            estimate = question.estimate(name, value, None)
            return Finding(
                estimate, self._effect(sample, estimate, question, resampler), None, 1.0, details=details
            ), spread
        bca = spread.corrected(value, sign * resampler.acceleration(tolerance)) if self.interval == "bca" else None
        details["interval"] = "expanded " * self.expand + ("BCa" if bca else "percentile")
        details["draws"] = question.draws
        spread = bca or spread
        estimate = question.estimate(name, value, spread.interval, float(spread.draws.std(ddof=1)))
        found = Finding(estimate, self._effect(sample, estimate, question, resampler), None, 1.0, details=details)
        found.bound = question.bound(spread.interval)
        if self.interval == "bca" and not bca:
            found.reason = "BCa is undefined for these data, so the percentile interval stands in"
        elif estimate.ci and None in estimate.ci:
            found.reason = "there are too few units or draws to bound the interval at this level"
        return found, spread

    def _effect(self, sample: Sample, estimate: Estimate, question: Question, resampler: Resampler) -> Estimate:
        if self.statistic != "mean":
            return estimate
        name, single = "cohen_dz" if sample.matched else "cohen_d", len(sample.groups) == 1
        with contextlib.suppress(Undefined):
            summary = (
                one_sample(sample, question.null * single)
                if single or sample.matched
                else two_samples(sample, pooled=False)
            )
            if sample.groups[0].cluster is None:
                return standardised(name, [summary], question)[0]
            if estimate.se:
                return standardised(name, [summary._replace(se=estimate.se, df=len(resampler.blocks) - 1)], question)[0]
            return question.estimate(name, (summary.estimate - summary.origin) / summary.sd, None)
        return question.estimate(name, math.nan, None)


class BootstrapTest(Resampled):
    """Is a `statistic` of one sample, or its difference between two groups, a given value? p is the level at which
    the bootstrap interval (`percentile` or `bca`, widened for small samples if `expand`) just reaches the null. The
    effect size is Cohen's d for a mean, and otherwise the estimate."""

    name: str = "bootstrap"
    label = "bootstrap test"
    null = "the statistic, or its difference between the groups, is {null}"
    designs: ClassVar[tuple[Design, ...]] = Design.TWO, Design.ONE
    alternatives = ALL_ALTERNATIVES

    def compute(self, sample: Sample, question: Question) -> Finding:
        found, spread = self.bootstrap(sample, question, 1.0)
        if isinstance(spread, Undefined):
            raise spread
        found.p, floors = question.p(spread.tails), spread.floors()
        if question.alternative == "two_sided":
            found.p_floor = min(1.0, 2 * floors[(found.estimate.value or 0) > question.null])
        else:
            found.p_floor = question.p(lambda null: floors)
        found.details["floor_basis"] = f"{question.draws:,} draws"
        if spread.widening and found.p_floor > 2.5 / question.draws:
            found.details["floor_basis"] += (
                f" of {spread.widening[0]:,} {'units' if sample.groups[0].cluster is None else 'clusters'}"
            )
        return found

    def smallest_p(self, sizes: Sequence[int], question: Question) -> float:
        widening = (min(sizes), 1) if self.expand and min(sizes) > 1 else None
        floors = BootstrapDistribution(np.zeros(question.draws), 0.0, widening).floors()
        return float(question.p(lambda null: floors))

    def caution(self, sizes: Sequence[int], *, binary: bool, clustered: bool) -> str | None:
        if clustered:  # the exact tests take no clusters, and the plan does not say how many there are
            return None
        if Design.PAIRS in self.designs:
            exact, permuted = "mcnemar", "paired_permutation"
        else:
            exact, permuted = ("fisher_exact", "permutation") if len(sizes) == 2 else ("binomial", "wilcoxon")
        if binary and self.statistic == "mean":
            return f"A bootstrap p on a binary outcome is only approximate; {exact} is exact."
        if min(sizes) < FEW_UNITS:
            return f"A bootstrap p on under {FEW_UNITS} units can reject too often; {permuted} holds its level."
        return None


class PairedBootstrap(BootstrapTest):
    """Does a `statistic` differ between two systems on the same units? As `bootstrap`, drawing each unit for both
    systems at once. The effect size is Cohen's dz for a mean, and otherwise the estimate."""

    name: str = "paired_bootstrap"
    label = "paired bootstrap test"
    designs = (Design.PAIRS,)


class PermutationTest(Resampled):
    """Does a `statistic` differ between two groups? p comes from shuffling the labels (of Welch's t, for a mean), and
    is exact where there are no more arrangements than draws. The interval is the bootstrap's."""

    name: str = "permutation"
    label = "permutation test"
    null = "{outcome} has the same distribution for {first} and {second}"
    designs: ClassVar[tuple[Design, ...]] = (Design.TWO,)

    def null_template(self, design: Design) -> str:
        if self.statistic == "mean" and design is Design.TWO:
            return super().null_template(design)
        return self.null + ", but for a shift of {null}" * self.locates

    def objections(self, setting: Setting) -> Iterator[Objection]:
        yield from super().objections(setting)
        if setting.null and not self.locates:
            yield (
                "null_value",
                f"A permutation of {self.statistic} can only test 0. Use the bootstrap for other values.",
            )

    def _permutation(self, systems: Systems, question: Question, *, merge: bool = True) -> Permutation:
        of_means = self.statistic == "mean"
        if not systems.matched:
            return shuffled_labels(systems, question.draws, of_means=of_means, merge=merge)
        return swapped_pairs(
            systems.as_differences() if of_means else systems, question.draws, of_means=of_means, merge=merge
        )

    def compute(self, sample: Sample, question: Question) -> Finding:
        found, spread = self.bootstrap(sample, question, 0.7 * question.intervals)
        systems = self.systems(sample, question, question.null)
        backwards = systems.backwards
        permutation = self._permutation(systems.swapped() if backwards else systems, question)
        found.p, found.p_floor = permutation.test(question, 0.3, backwards=backwards, lacking=self.metric.lacking)
        if isinstance(spread, Undefined):
            found.reason = f"there is no interval, because {spread}"
        if permutation.studentized and abs(permutation.observed) < 1e8:
            found.statistic = Statistic(name="permuted_t", value=permutation.observed * (1 - 2 * backwards))
        if exact := permutation.scheme.arrangements:
            found.method, found.details["arrangements"] = f"exact {self.label}", exact
        if not exact or sample.groups[0].cluster is not None or found.p_floor > 2 / exact:
            found.details["floor_basis"] = "the rearrangements of these data" if exact else f"{question.draws:,} draws"
        return found

    def family_member(self, sample: Sample, question: Question) -> Member:
        systems = self.systems(sample, question, question.null)
        permutation = self._permutation(systems, question, merge=False)
        names = systems.joined([group.unit for group in sample.groups if group.unit is not None])
        assert names is not None
        order = np.argsort(names)
        first = np.unique(permutation.scheme.blocks.index[order], return_index=True)[1]
        return Member(permutation, names[order][first], question.alternative)

    def smallest_p(self, sizes: Sequence[int], question: Question) -> float:
        if Design.PAIRS in self.designs:
            exact, single = swap_arrangements(sizes[0], question.draws), False
        else:
            exact = shuffle_arrangements([sum(sizes)], sizes[:1], question.draws)
            single = self.statistic == "mean" and not (exact and sizes[0] == sizes[1])
        chance = 1 / (exact or question.draws + 1)
        return chance if single else float(question.side(Tails(chance, chance)))


class PairedPermutation(PermutationTest):
    """Does a `statistic` differ between two systems on the same units? p comes from swapping the systems within
    pairs, and is exact where there are no more arrangements than draws. The interval is the paired bootstrap's."""

    name: str = "paired_permutation"
    label = "paired permutation test"
    null = "within a pair, {outcome} is exchangeable between {first} and {second}"
    designs = (Design.PAIRS,)
