"""The Kolmogorov-Smirnov test."""

import math
from collections.abc import Iterator
from typing import Any, Literal, Self

import numpy as np
import scipy
from pydantic import model_validator

from planlock.core.fields import Positive, Strict
from planlock.core.quantities import (
    Kind,
    Quantity,
)
from planlock.core.results import Statistic
from planlock.methods.base import Finding, Naming, Objection, Test
from planlock.methods.designs import Design, Process, Setting
from planlock.stats.numeric import ranks
from planlock.stats.question import Question
from planlock.stats.sample import Array, Sample

PARAMETERS = {"normal": {"mean": 0, "sd": 1}, "uniform": {"min": 0, "max": 1}, "exponential": {"rate": 1}}
KS_DISTANCE = Quantity("ks_distance", "largest distance between the distributions", Kind.DISTANCE, "*D*", bounded=True)
EXACT_UNITS, EXACT_PAIRS = 100, 10_000  # as in R


class Distribution(Strict):
    name: Literal["normal", "uniform", "exponential"]
    mean: float | None = None
    sd: Positive | None = None
    min: float | None = None
    max: float | None = None
    rate: Positive | None = None

    @classmethod
    def longhand(cls, given: Any) -> Any:
        given = {"name": given} if isinstance(given, str) else given
        return PARAMETERS.get(str(given.get("name")), {}) | given if isinstance(given, dict) else given

    @model_validator(mode="after")
    def _own_parameters(self) -> Self:
        if self.model_fields_set - {"name", *PARAMETERS[self.name]}:
            raise ValueError(f"The {self.name} distribution takes only {' and '.join(PARAMETERS[self.name])}.")
        if self.min is not None and self.max is not None and self.min >= self.max:
            raise ValueError("min must be below max.")
        return self

    def quantile(self, shares: Array) -> Any:
        if self.mean is not None and self.sd is not None:
            return self.mean + self.sd * scipy.special.ndtri(shares)
        if self.min is not None and self.max is not None:
            return self.min + shares * (self.max - self.min)
        return -np.log1p(-shares) / (self.rate or 1)

    def cdf(self, values: Array) -> Any:
        if self.mean is not None and self.sd is not None:
            return scipy.special.ndtr((values - self.mean) / self.sd)
        if self.min is not None and self.max is not None:
            return np.clip((values - self.min) / (self.max - self.min), 0, 1)
        return -np.expm1(-np.maximum(values, 0) * (self.rate or 1))


def distance(shortfall: Any, question: Question) -> Any:
    """`shortfall` is how far the first group's CDF lies below the other: positive where its values are higher."""
    if question.one_sided:
        return shortfall if question.alternative == "greater" else -shortfall
    return np.abs(shortfall)


def exact_two_sample(d: float, n1: int, n2: int, run_ends: Array, question: Question) -> float:
    """The chance that a random ordering strays as far, judged only where a run of ties ends."""
    taken, judged = np.arange(n1 + 1), set(run_ends.tolist())
    chances, strayed = np.append(1.0, np.zeros(n1)), 0.0
    for step in range(1, n1 + n2 + 1):
        moved = chances * (n1 - taken) / (n1 + n2 - step + 1)
        chances = chances * np.maximum(n2 - (step - 1 - taken), 0) / (n1 + n2 - step + 1)
        chances[1:] += moved[:-1]
        if step in judged:
            outside = distance((step - taken) / n2 - taken / n1, question) >= d - 1e-9
            strayed += float(chances[outside].sum())
            chances[outside] = 0
    return min(1.0, strayed)


class KolmogorovSmirnov(Test):
    """Do two groups differ anywhere in their distributions, or one sample from a fixed `distribution` (normal with
    mean and sd, uniform with min and max, exponential with rate)? Exact below 100 units in one sample, or 10,000
    pairs across two. Gives the largest distance D, with the conservative Dvoretzky-Kiefer-Wolfowitz interval.

    Source: Conover (1971). In R, `ks.test`."""

    name: str = "ks"
    distribution: Distribution | None = None
    label = "Kolmogorov-Smirnov test"
    null = "{outcome} has the same distribution for {first} and {second}"
    designs = Design.TWO, Design.ONE
    gives = (KS_DISTANCE,)

    def null_template(self, design: Design) -> str:
        return self.null if design is Design.TWO else "{outcome} follows the planned distribution"

    def particulars(self, name: Naming) -> str:
        if not (planned := self.distribution):
            return ""
        values = " and ".join(f"{name} {getattr(planned, name):g}" for name in PARAMETERS[planned.name])
        return f"the {planned.name} distribution with {values} as its reference"

    def objections(self, setting: Setting) -> Iterator[Objection]:
        if setting.by and self.distribution:
            yield "test.distribution", "Two groups are compared with each other. Remove distribution, or by."
        if not setting.by and not self.distribution:
            yield "test", "One sample needs a distribution, such as {name: normal, mean: 0, sd: 1}. Or add by."

    def process(self) -> Process:
        return Process(quantile=self.distribution.quantile if self.distribution else None)

    def compute(self, sample: Sample, question: Question) -> Finding:
        sample.require(1)
        sizes = [len(values) for values in sample.ys]
        if self.distribution:
            [n] = sizes
            expected = self.distribution.cdf(np.sort(sample.groups[0].y))
            shortfall = np.concatenate([expected - np.arange(n) / n, expected - np.arange(1, n + 1) / n])
            d, exact = max(0.0, float(distance(shortfall, question).max())), n < EXACT_UNITS
            if exact:
                p = scipy.special.smirnov(n, d) if question.one_sided else scipy.stats.kstwo.sf(d, n)
        else:
            n1, n2 = sizes
            ranked, ties = ranks(np.concatenate(sample.ys))
            ends = ties.cumsum()
            first = np.searchsorted(np.sort(ranked[:n1]), ends, side="right")
            d = max(0.0, float(distance((ends - first) / n2 - first / n1, question).max()))
            if exact := n1 * n2 < EXACT_PAIRS:
                p = exact_two_sample(d, n1, n2, ends, question)
        effective = 1 / sum(1 / n for n in sizes)
        if not exact:
            p = math.exp(-2 * effective * d * d) if question.one_sided else scipy.special.kolmogorov(d * effective**0.5)

        def interval(level: float) -> tuple[float, float]:
            reach = sum(math.sqrt(math.log(2 * len(sizes) / (1 - level)) / (2 * n)) for n in sizes)
            return max(0.0, d - reach), min(1.0, d + reach)

        size = question.estimate(KS_DISTANCE, d, interval)
        method = f"{'exact' if exact else 'asymptotic'} {self.label}"
        return Finding(size, size, Statistic(name="D", value=d), p, method=method)
