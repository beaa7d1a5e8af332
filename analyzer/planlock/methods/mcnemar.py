"""The proportions of the same units under two conditions."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np

from planlock.core.results import Statistic
from planlock.methods.base import ALL_ALTERNATIVES, Finding
from planlock.methods.two_proportions import ProportionDifference
from planlock.stats.distributions import (
    binomial_tails,
    clopper_pearson,
    normal_power,
    normal_tails,
    transformed,
    z_critical,
)
from planlock.stats.inputs import (
    Assumption,
    Design,
    Question,
    Sample,
    Tails,
)
from planlock.stats.numeric import crossing


def odds(share: float) -> float:
    return share / (1 - share) if share < 1 else math.inf


def tango(wins: float, losses: float, n: float, gap: float) -> float:
    """Tango's score statistic for a difference of paired proportions."""
    linear = (2 * n - wins + losses) * gap - wins - losses
    losing = (math.sqrt(max(0.0, linear**2 + 8 * n * losses * gap * (1 - gap))) - linear) / (4 * n)
    excess, variance = wins - losses - n * gap, n * (2 * losing + gap * (1 - gap))
    return excess / math.sqrt(max(variance, 1e-300))


class McNemar(ProportionDifference):
    """Are the same units right more often under one condition than the other? Tests the discordant pairs by
    `method`; away from zero it is Tango's score test. Gives the difference with Tango's interval, and the odds ratio
    of the discordant pairs with its exact interval."""

    name: str = "mcnemar"
    method: Literal["exact", "mid_p", "chi_square"] = "exact"
    label = "McNemar test"
    designs = (Design.PAIRS,)
    alternatives = ALL_ALTERNATIVES
    honours = ("null_value",)

    def method_name(self) -> str:
        return f"{self.method.replace('_', '-')} {self.label}"

    def planned_method(self, question: Question) -> str:
        return "Tango's score test" if question.null or question.margin else self.method_name()

    def compute(self, sample: Sample, question: Question) -> Finding:
        sample.require(1)
        differences = sample.differences
        wins, losses, n = int((differences > 0).sum()), int((differences < 0).sum()), len(differences)
        gap, discordant = (wins - losses) / n, wins + losses

        def interval(level: float) -> tuple[float, float]:
            z = z_critical(level)
            low = crossing(lambda end: z - tango(wins, losses, n, end), -1.0, gap)
            return low, crossing(lambda end: -z - tango(wins, losses, n, end), gap, 1.0)

        ratio = transformed(clopper_pearson(wins, discordant), odds) if discordant else None
        found = Finding(
            question.estimate("risk_difference", gap, interval, math.sqrt(max(0, discordant - n * gap**2)) / n),
            question.estimate("odds_ratio", odds(wins / discordant) if discordant else math.nan, ratio),
            None,
            1.0,
            bound=question.bound(interval),
            details={"discordant": [wins, losses]},
            reason=None if losses else "the odds ratio has no finite value without discordant pairs of both kinds",
        )
        if question.null or question.margin:
            found.statistic = Statistic(name="z", value=tango(wins, losses, n, float(question.tested_null(gap))))
            found.p = question.p(lambda null: normal_tails(tango(wins, losses, n, null)))
        elif discordant:
            found.p = question.side(self._tails(wins, discordant))
            if self.method == "chi_square":
                found.statistic = Statistic(name="chi_square", value=(wins - losses) ** 2 / discordant, df=(1,))
            else:
                found.p_floor = self.smallest_p([discordant], question)
                found.details["floor_basis"] = f"{discordant:,} discordant pair{'s' * (discordant != 1)}"
        return found

    def _tails(self, wins: int, discordant: int) -> Tails:
        if self.method == "chi_square":
            return normal_tails((2 * wins - discordant) / math.sqrt(discordant))
        tails = binomial_tails(wins, discordant, 0.5)
        if self.method == "exact":
            return tails
        fewer = binomial_tails(wins - 1, discordant, 0.5).less if wins else 0.0
        more = binomial_tails(wins + 1, discordant, 0.5).greater if wins < discordant else 0.0
        return Tails((tails.less + fewer) / 2, (tails.greater + more) / 2)

    def smallest_p(self, sizes: Sequence[int], question: Question) -> float:
        if question.null or question.margin:
            return 0.0
        return float(min(question.side(self._tails(wins, sizes[0])) for wins in (0, sizes[0])))

    def smallest_expected_count(self, sample: Sample, question: Question) -> float:
        return int(np.count_nonzero(sample.differences)) / 2

    def power(self, assumed: Assumption) -> float | None:
        if not assumed.proportions:
            return None
        wins, losses = assumed.proportions
        se = math.sqrt((wins + losses - (wins - losses) ** 2) / assumed.n)
        # Connor's formula.
        return normal_power(assumed, wins - losses, se, math.sqrt((wins + losses) / assumed.n))
