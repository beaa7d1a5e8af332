"""The effect that passes through a mediator."""

from collections.abc import Iterator

import numpy as np

from planlock.core.details import Details
from planlock.core.errors import series
from planlock.core.fields import NUMERIC, Names, Text, Types
from planlock.core.quantities import Kind, Quantity
from planlock.fitting.coding import Coding, Factor, orthonormal
from planlock.methods.base import ALL_ALTERNATIVES, Finding, Naming, Objection, Test
from planlock.methods.capabilities import Resamples
from planlock.methods.designs import Design, Process, Setting
from planlock.methods.models.regression import PREDICTOR
from planlock.methods.resampled import bootstrap_test
from planlock.stats.question import Question
from planlock.stats.resampling.blocks import Blocks
from planlock.stats.resampling.bootstrap import BootstrapDistribution
from planlock.stats.resampling.engine import replicate
from planlock.stats.resampling.schemes import Bootstrap
from planlock.stats.sample import Array, Sample, Undefined

INDIRECT_EFFECT = Quantity("indirect_effect", "indirect effect", Kind.MEDIATED, "*ab*")
MOST_LOST = 0.01  # of the resamples


def _paths(products: Array) -> tuple[Array, Array, Array]:
    """a, b and the total effect, from sums of products of the covariates, treatment, mediator and outcome in turn.

    A covariate that adds nothing, as where a resample lacks one of its levels, is passed over. Where the treatment or
    the mediator adds nothing, the path is NaN.
    """
    products = products.copy()
    slopes = []
    for _ in range(products.shape[1] - 1):  # each column in turn is regressed out of those after it
        slopes.append(products[:, 0, 1:] / np.where(products[:, :1, 0] > 1e-10, products[:, :1, 0], np.nan))
        products = products[:, 1:, 1:] - products[:, 1:, :1] * np.nan_to_num(slopes[-1])[:, None, :]
    on_treatment, on_mediator = slopes[-2:]
    return on_treatment[:, 0], on_mediator[:, 0], on_treatment[:, 1]


class Mediation(Test, Resamples):
    """Does the `treatment` (a number, a binary column, or two levels: the first minus the second) act on the outcome
    through the `mediator`, given any `covariates`? Gives the indirect effect a × b by least squares, with its
    percentile bootstrap interval; p is the level at which that just reaches the null. It is
    causal only if nothing unmeasured drives both the mediator and the outcome.

    Source: Preacher and Hayes (2004)."""

    name: str = "mediation"
    treatment: Text
    mediator: Text
    covariates: Names = ()
    label = "bootstrap test of mediation"
    null = "the indirect effect of {treatment} on {outcome} through {mediator} is {null}"
    designs = (Design.ONE,)
    alternatives = ALL_ALTERNATIVES
    gives = (INDIRECT_EFFECT,)
    honours = "null_value", "cluster"
    lacks = ("statistic",)

    def particulars(self, name: Naming) -> str:
        return f"adjustment for {series(map(name, self.covariates))}" if self.covariates else ""

    def needs(self) -> Iterator[tuple[str, str, Types]]:
        yield "treatment", self.treatment, PREDICTOR
        yield "mediator", self.mediator, NUMERIC
        yield from (("covariates", name, PREDICTOR) for name in self.covariates)

    def process(self) -> Process:
        predictors = self.treatment, *self.covariates
        return Process(predictors=predictors, effects=((self.mediator,),), mediated=(self.treatment, self.mediator))

    def objections(self, setting: Setting) -> Iterator[Objection]:
        named = [self.treatment, self.mediator, *self.covariates, *setting.outcomes]
        if len(set(named)) < len(named):
            yield "test", "The treatment, the mediator, the covariates and the outcome must be different columns."
        if setting.types[self.treatment] == "category" and len(setting.levels[self.treatment]) != 2:
            yield "test.treatment", "It needs two levels. Derive a binary column that says which rows were treated."

    def compute(self, sample: Sample, question: Question) -> Finding:
        sample.require(2)
        [group] = sample.groups
        terms = [(name,) for name in (*self.covariates, self.treatment, self.mediator)]
        coding = Coding.of(terms, group.columns, sample.levels)
        design = coding.matrix(group.columns, len(group.y))
        controls = orthonormal(design)[0][:, :-2]
        chain = np.column_stack([design[:, -2:], group.y])
        chain -= chain.mean(axis=0)
        sizes = np.linalg.norm(chain, axis=0)
        if np.ptp(group.y) == 0:
            raise Undefined("every value is the same")
        values = np.column_stack([controls, chain / sizes])
        width = values.shape[1]
        blocks = Blocks.of([group.y, *(group.columns[name] for name in sorted(group.columns))], group.cluster)
        features = blocks.features((values[:, :, None] * values[:, None, :]).reshape(len(values), -1))

        def indirect(weights: Array) -> Array:
            a, b, _ = _paths((weights @ features).reshape(-1, width, width))
            return np.asarray(a * b * sizes[2] / sizes[0])

        draws = replicate(Bootstrap(blocks), indirect, question, width=width * width)
        if np.isnan(draws).mean() > MOST_LOST:
            raise Undefined("in too many resamples the treatment or the mediator does not vary on its own")
        draws = draws[~np.isnan(draws)]
        tolerance = 1e-12 * sizes[2] / sizes[0]
        if np.ptp(draws) <= tolerance:
            raise Undefined("the bootstrap never varies")
        spread = BootstrapDistribution(np.sort(draws), tolerance, None)
        [a], [b], [total] = _paths((values.T @ values)[None])
        a, b, total = a * sizes[1] / sizes[0], b * sizes[2] / sizes[1], total * sizes[2] / sizes[0]
        estimate = question.estimate(INDIRECT_EFFECT, a * b, spread.interval, float(draws.std(ddof=1)))
        details: Details = {"a": a, "b": b, "direct": total - a * b, "total": total}
        if isinstance(treatment := coding.variables[self.treatment], Factor):
            details["levels"] = {self.treatment: list(treatment.levels)}
        found = Finding(estimate, estimate, None, 1.0, bound=question.bound(spread.interval), details=details)
        return bootstrap_test(found, spread, sample, question).noting({"interval": "percentile", "draws": len(draws)})
