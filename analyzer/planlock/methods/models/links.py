"""The scale on which a model is linear, and the quantities that it gives there."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import scipy

from planlock.core.quantities import (
    COEFFICIENT,
    LOG_ODDS_RATIO,
    MEAN_DIFFERENCE,
    ODDS_RATIO,
    RISK_DIFFERENCE,
    Kind,
    Quantity,
)

CONTRAST = Quantity("contrast", "contrast", Kind.CONTRAST, "ψ")
LOG_RATE_RATIO = Quantity("log_rate_ratio", "log rate ratio", Kind.COEFFICIENT, "*b*")
RATE_RATIO = Quantity("rate_ratio", "rate ratio", Kind.RATIO, "*RR*")
RATE_DIFFERENCE = replace(MEAN_DIFFERENCE, name="rate_difference", words="difference in rates")
LOG_HAZARD_RATIO = Quantity("log_hazard_ratio", "log hazard ratio", Kind.COEFFICIENT, "*b*")
HAZARD_RATIO = Quantity("hazard_ratio", "hazard ratio", Kind.RATIO, "*HR*")


class Means(NamedTuple):
    """From the linear predictor to the outcome's mean."""

    value: Callable[[Any], Any]
    derivative: Callable[[Any], Any]
    difference: Quantity  # of two such means


class Link(NamedTuple):
    slope: Quantity
    pair: Quantity
    ratio: Quantity | None = None  # the two above, exponentiated
    means: Means | None = None  # none, where the model leaves its baseline open

    @property
    def quantities(self) -> tuple[Quantity, ...]:
        further = self.ratio, self.means.difference if self.means else None
        return tuple(dict.fromkeys([self.slope, self.pair, *filter(None, further), CONTRAST]))


def _chance(log_odds: Any) -> Any:
    return scipy.special.expit(log_odds)


IDENTITY = Link(COEFFICIENT, MEAN_DIFFERENCE, means=Means(np.positive, np.ones_like, MEAN_DIFFERENCE))
CUMULATIVE_LOGIT = Link(LOG_ODDS_RATIO, LOG_ODDS_RATIO, ODDS_RATIO)
LOGIT = CUMULATIVE_LOGIT._replace(means=Means(_chance, lambda x: _chance(x) * _chance(-x), RISK_DIFFERENCE))
LOG = Link(LOG_RATE_RATIO, LOG_RATE_RATIO, RATE_RATIO, Means(np.exp, np.exp, RATE_DIFFERENCE))
LOG_HAZARD = Link(LOG_HAZARD_RATIO, LOG_HAZARD_RATIO, HAZARD_RATIO)
