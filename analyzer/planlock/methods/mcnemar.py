"""The proportions of the same units under two conditions."""

import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from planlock.core.errors import counted
from planlock.core.quantities import (
    ODDS_RATIO,
    RISK_DIFFERENCE,
)
from planlock.core.results import Statistic
from planlock.methods.base import ALL_ALTERNATIVES, Finding
from planlock.methods.capabilities import (
    ExpectsCounts,
    HasFloor,
    Monitored,
    PowerFormula,
)
from planlock.methods.designs import Design
from planlock.methods.two_proportions import ProportionDifference
from planlock.stats.distributions import binomial_tails, clopper_pearson, normal_tails, transformed, z_critical
from planlock.stats.numeric import crossing
from planlock.stats.power import Assumption, normal_power
from planlock.stats.question import Question, Tails
from planlock.stats.sample import Array, Sample


def odds(share: float) -> float:
    return share / (1 - share) if share < 1 else math.inf


def tango(wins: float, losses: float, n: float, gap: float) -> float:
    """Tango's score statistic for a difference of paired proportions."""
    linear = (2 * n - wins + losses) * gap - wins - losses
    losing = (math.sqrt(max(0.0, linear**2 + 8 * n * losses * gap * (1 - gap))) - linear) / (4 * n)
    excess, variance = wins - losses - n * gap, n * (2 * losing + gap * (1 - gap))
    return excess / math.sqrt(max(variance, 1e-300))


class McNemar(ProportionDifference, ExpectsCounts, HasFloor, PowerFormula, Monitored):
    """Are the same units right more often under one condition than the other? Tests the discordant pairs by
    `method`; away from zero it is Tango's score test. Gives the difference with Tango's interval, and the odds ratio
    of the discordant pairs with its exact interval.

    Source: McNemar (1947). In R, `binom.test` or `mcnemar.test`."""

    name: str = "mcnemar"
    method: Literal["exact", "mid_p", "chi_square"] = "exact"
    label = "McNemar test"
    designs = (Design.PAIRS,)
    gives = RISK_DIFFERENCE, ODDS_RATIO
    lacks = ("statistic",)
    alternatives = ALL_ALTERNATIVES
    honours = ("null_value",)

    def method_name(self, question: Question) -> str:
        if question.null or question.margin:
            return "Tango's score test"
        return f"{self.method.replace('_', '-')} {self.label}"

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
            question.estimate(RISK_DIFFERENCE, gap, interval, math.sqrt(max(0, discordant - n * gap**2)) / n),
            question.estimate(ODDS_RATIO, odds(wins / discordant) if discordant else math.nan, ratio),
            None,
            1.0,
            bound=question.bound(interval),
            details={"discordant": [wins, losses]},
            reason=None if losses else "the odds ratio has no finite value without discordant pairs of both kinds",
        )
        if question.null or question.margin:
            z = Statistic(name="z", value=tango(wins, losses, n, float(question.tested_null(gap))))
            return found._replace(statistic=z, p=question.p(lambda null: normal_tails(tango(wins, losses, n, null))))
        if not discordant:
            return found
        p = question.side(self._tails(wins, discordant))
        if self.method == "chi_square":
            statistic = Statistic(name="chi_square", value=(wins - losses) ** 2 / discordant, df=(1,))
            return found._replace(statistic=statistic, p=p).noting({"smallest_expected_count": discordant / 2})
        found = found._replace(p=p, p_floor=self.smallest_p([discordant], question))
        return found.noting({"floor_basis": counted(discordant, "discordant pair")})

    def _tails(self, wins: Any, discordant: Any) -> Tails:
        if self.method == "chi_square":
            return normal_tails((2 * wins - discordant) / np.sqrt(discordant))
        tails = binomial_tails(wins, discordant, 0.5)
        if self.method == "exact":
            return tails
        fewer = binomial_tails(wins - 1, discordant, 0.5).less
        more = binomial_tails(wins + 1, discordant, 0.5).greater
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
        if assumed.null or assumed.margin:  # Connor's (1987) formula, for the score test
            se = math.sqrt((wins + losses - (wins - losses) ** 2) / assumed.n)
            return normal_power(assumed, wins - losses, se, math.sqrt((wins + losses) / assumed.n))
        discordant, chances = _likely_counts(int(assumed.n), wins + losses)
        needed, winning = self._wins_needed(discordant, assumed.tail), wins / (wins + losses)
        sides = {"greater": [winning], "less": [1 - winning]}.get(assumed.alternative, [winning, 1 - winning])
        rejecting = sum(binomial_tails(needed, discordant, side).greater for side in sides)
        return min(1.0, float(chances @ np.where(needed <= discordant, rejecting, 0.0)))

    def _wins_needed(self, discordant: Array, tail: float) -> Array:
        """The fewest with which the test rejects; one more than there are, where none do."""
        too_few, enough = np.zeros_like(discordant), discordant + 1
        while (enough - too_few > 1).any():
            wins = (too_few + enough) // 2
            rejects = self._tails(wins, np.maximum(discordant, 1)).greater <= tail * (1 + 1e-12)
            too_few, enough = np.where(rejects, too_few, wins), np.where(rejects, wins, enough)
        return enough


def _likely_counts(n: int, chance: float) -> tuple[Array, Array]:
    """The binomial counts that have any weight, with their chances. Of very many, some stand for their neighbours."""
    reach = math.ceil(8 * math.sqrt(n * chance * (1 - chance))) + 8
    step = 2 * (reach // 1000) + 1  # odd, since the critical count depends on the parity
    counts = np.arange(max(0, round(n * chance) - reach), min(n, round(n * chance) + reach) + 1, step)
    at_most = np.where(counts < n, binomial_tails(counts, n, chance).less, 1.0)
    return counts, np.diff(at_most, prepend=0.0)
