"""What the bootstrap and permutation tests share: the statistic, its estimate and its bootstrap interval."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar, Literal

import numpy as np
from pydantic import field_validator

from planlock.core.details import Details
from planlock.core.errors import suggestion
from planlock.core.fields import ANY_TYPE, NUMERIC, CodeFiles, Names, Probability, Text, Types, added
from planlock.core.quantities import COHEN_D, COHEN_DZ, MEAN, MEAN_DIFFERENCE, Kind, Quantity
from planlock.core.results import Estimate
from planlock.methods.base import Finding, Objection, Test
from planlock.methods.capabilities import CallsCode, HasFloor, Resamples
from planlock.methods.designs import Design, Process, Setting
from planlock.methods.means import one_sample, standardised, two_samples
from planlock.stats.question import Question
from planlock.stats.resampling import translation
from planlock.stats.resampling.bootstrap import BootstrapDistribution, Resampler, distribution
from planlock.stats.resampling.statistics import METRICS, Metric, custom, quantile
from planlock.stats.resampling.systems import Systems
from planlock.stats.sample import Array, Sample, Undefined
from planlock.stats.threads import in_threads

FUNCTION = re.compile(r"(.+\.py):([^\W\d]\w*)")
CUSTOM = Quantity("custom", "statistic", Kind.LEVEL, subject="{metric}")
STATISTICS = {name: metric.quantity for name, metric in METRICS.items()} | translation.QUANTITIES
DIFFERENCES = {
    level: MEAN_DIFFERENCE if level == MEAN else level.difference() for level in (*STATISTICS.values(), CUSTOM)
}


def _average(values: Array, weights: Array | None = None) -> float:
    return float(np.average(values, weights=weights))


def bootstrap_test(found: Finding, spread: BootstrapDistribution, sample: Sample, question: Question) -> Finding:
    """With the p at which its interval just reaches the null."""
    floors = spread.floors()
    if question.alternative == "two_sided":
        floor = min(1.0, 2 * floors[(found.estimate.value or 0) > question.null])
    else:
        floor = question.p(lambda null: floors)
    basis = f"{question.draws:,} draws"
    if spread.widening and floor > 2.5 / question.draws:
        basis += f" of {spread.widening[0]:,} {'units' if sample.groups[0].cluster is None else 'clusters'}"
    return found._replace(p=question.p(spread.tails), p_floor=floor).noting({"floor_basis": basis})


class Resampled(Test, Resamples, CallsCode, HasFloor):
    statistic: Text = "mean"
    truth: Text | None = None
    inputs: Names | None = None
    interval: Literal["percentile", "bca"] = "percentile"
    expand: bool = True
    tokenize: translation.Tokeniser | None = added(None)
    q: Probability | None = added(None)
    code: CodeFiles = added(())
    gives = (*DIFFERENCES.values(), *DIFFERENCES, COHEN_D, COHEN_DZ)
    honours = "null_value", "cluster", "strata"
    lacks = ("statistic",)
    averages_clusters: ClassVar[bool] = False  # so that each counts once in the mean of its group

    @field_validator("statistic")
    @classmethod
    def _known(cls, name: str) -> str:
        if name not in STATISTICS and not FUNCTION.fullmatch(name):
            raise ValueError(f"{suggestion(name, STATISTICS)} Your own function is written FILE.py:FUNCTION.")
        return name

    @property
    def metric(self) -> Metric:
        if self.statistic in translation.QUANTITIES:
            return translation.metric(self.statistic, self.tokenize)
        if self.statistic == "quantile":
            return replace(METRICS["quantile"], measure=partial(quantile, self.q or 0.5))
        return METRICS.get(self.statistic, Metric(CUSTOM, custom, ANY_TYPE, lacking="no finite value of the statistic"))

    @property
    def metric_name(self) -> str:
        if self.q:
            return f"{self.q:g} quantile"
        return self.statistic.rpartition(":")[2] if self.code_reference() else self.metric.quantity.words

    @property
    def locates(self) -> bool:
        """Whether adding a number to every value adds it to the statistic."""
        return self.metric.quantity.in_units

    def code_reference(self) -> str | None:
        return None if self.statistic in STATISTICS else self.statistic

    def code_files(self) -> tuple[str, ...]:
        return (self.statistic.rpartition(":")[0], *self.code) if self.code_reference() else ()

    def process(self) -> Process:
        return Process(truth=self.truth)

    def accepted_outcomes(self) -> Types:
        return self.metric.outcomes

    def null_template(self, design: Design) -> str:
        subject = f"the {self.metric_name} of {{outcome}}"
        return subject + (" is {null}" if design is Design.ONE else " for {first} minus that for {second} is {null}")

    def needs(self) -> Iterator[tuple[str, str, Types]]:
        if self.truth:
            yield "truth", self.truth, self.metric.truths or ANY_TYPE
        yield from (("inputs", name, ANY_TYPE) for name in self.inputs or ())

    def objections(self, setting: Setting) -> Iterator[Objection]:
        if self.metric.truths and not self.truth:
            yield "test", f"{self.statistic} scores the outcome against the right answers. Add truth: COLUMN."
        if self.truth and not self.metric.truths:
            fix = "Remove it, or name your function's columns in inputs."
            yield "test.truth", f"{self.statistic} does not use it. {fix}"
        for option in ("inputs", "code") if not self.code_reference() else ():
            if getattr(self, option):
                yield f"test.{option}", f"Only a function of your own takes {option}. Remove this."
        if (self.statistic == "quantile") != bool(self.q):
            yield "test.q" if self.q else "test", "statistic: quantile and q, such as 0.95, go together."
        if self.tokenize and self.statistic != "bleu":
            yield "test.tokenize", "Only bleu splits text into words. Remove it."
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
        """The sample as it is resampled. The estimate, its interval and its p all come from this."""
        sample.require(1)
        measure = self.metric.measure
        if self.code_reference():
            if question.function is None:
                raise Undefined("your own function was not run")
            measure = partial(custom, question.function)
        systems = Systems.of(sample, self.inputs or [sample.outcome, *filter(None, [self.truth])], measure)
        if self._compares_means(sample) and systems.clusters and self.averages_clusters:
            systems = systems.as_cluster_means()
        if self._compares_means(sample) and systems.strata:
            systems = systems.weighted_by_strata()
        return systems.shifted(null) if self.locates else systems

    def _compares_means(self, sample: Sample) -> bool:
        """Of two independent groups."""
        return self.statistic == "mean" and len(sample.groups) == 2 and not sample.matched

    def _resampler(self, systems: Systems, sample: Sample) -> Resampler:
        if self.statistic == "mean" and sample.matched:
            of_differences = Resampler.of(systems.as_differences())
            return replace(of_differences, measures=of_differences.measures[:1])
        if self._compares_means(sample) and systems.strata and systems.clusters:
            return Resampler.of(systems.centred_in_strata())
        return Resampler.of(systems)

    def _details(self, sample: Sample, systems: Systems, values: list[float]) -> Details:
        details: Details = {"metric": self.metric_name, "values": list(values)}
        if self.statistic == "mean":
            details["values"] = [_average(*columns) for columns in systems.inputs]
        if self._compares_means(sample) and systems.strata:
            details["averaged_over"] = "strata"
        elif self._compares_means(sample) and self.averages_clusters and sample.groups[0].cluster is not None:
            details["averaged_over"] = "clusters"
        if self.statistic in translation.QUANTITIES:
            details["signature"] = translation.signature(self.statistic, self.tokenize)
        return details

    def bootstrap(
        self, sample: Sample, question: Question, share: float
    ) -> tuple[Finding, BootstrapDistribution | Undefined]:
        """A finding that lacks its p, and the distribution behind its interval or the reason that there is none."""
        systems = self.systems(sample, question)
        sign = -1 if systems.backwards else 1
        resampler = self._resampler(systems.swapped() if sign < 0 else systems, sample)
        values = resampler.values()
        if not np.isfinite(values).all():
            raise Undefined(f"the sample has {self.metric.lacking}")
        tolerance = systems.tolerance(values)
        value = sign * (values[0] - sum(values[1:]))
        value = value if abs(value) > tolerance else 0.0
        quantity = DIFFERENCES[self.metric.quantity] if len(sample.groups) == 2 else self.metric.quantity

        def finding(estimate: Estimate) -> Finding:
            effect = self._effect(sample, estimate, question, len(resampler.blocks))
            # A user's code can read more than its own file.
            variant = f"{estimate.value:.9g}" if self.code_reference() else ""
            details = self._details(sample, systems, values[::sign])
            return Finding(estimate, effect, None, 1.0, details=details, variant=variant)

        try:
            if not share:
                raise Undefined("no interval was asked for")
            draws = sign * resampler.draws(question, share)
            spread = distribution(resampler, draws, tolerance, expand=self.expand, lacking=self.metric.lacking)
        except Undefined as why:
            return finding(question.estimate(quantity, value, None)), why
        bca = spread.corrected(value, sign * resampler.acceleration(tolerance)) if self.interval == "bca" else None
        spread = bca or spread
        estimate = question.estimate(quantity, value, spread.interval, float(spread.draws.std(ddof=1)))
        found = finding(estimate)._replace(bound=question.bound(spread.interval))
        if self.interval == "bca" and not bca:
            found = found._replace(reason="BCa is undefined for these data, so the percentile interval stands in")
        elif estimate.ci and None in estimate.ci:
            found = found._replace(reason="there are too few units or draws to bound the interval at this level")
        kind = "BCa" if bca else "percentile"
        return found.noting({"interval": f"expanded {kind}" if self.expand else kind, "draws": question.draws}), spread

    def _effect(self, sample: Sample, estimate: Estimate, question: Question, blocks: int) -> Estimate:
        """For a mean, the estimate in standard deviations of the rows."""
        if self.statistic != "mean":
            return estimate
        quantity = COHEN_DZ if sample.matched else COHEN_D
        try:
            if self._compares_means(sample):
                summary = two_samples(sample, pooled=False)._replace(estimate=estimate.value or 0.0)
            else:
                summary = one_sample(sample, 0.0 if sample.matched else question.null)
        except Undefined:
            return question.estimate(quantity, math.nan, None)
        if sample.groups[0].cluster is None:
            return standardised(quantity, [summary], question)[0]
        if estimate.se:
            return standardised(quantity, [summary._replace(se=estimate.se, df=blocks - 1)], question)[0]
        return question.estimate(quantity, (summary.estimate - summary.origin) / summary.sd, None)
