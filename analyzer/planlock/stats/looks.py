"""Planned interim analyses: Lan and DeMets's spending boundaries, and the sequential p-value."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import numpy as np
import scipy

from planlock.stats.numeric import crossing
from planlock.stats.sample import Array

Spending = Literal["obrien_fleming", "pocock"]
NODES = 128  # of Gauss-Legendre quadrature over the region in which a study goes on
REACH = 9.0  # no mass that matters lies further from zero


@dataclass(frozen=True)
class Schedule:
    """`fractions` are the looks' shares of the last one."""

    fractions: tuple[float, ...]
    spending: Spending
    sides: int

    def spent(self, side_level: Any, fraction: float) -> Any:
        if self.spending == "pocock":
            return side_level * math.log1p((math.e - 1) * fraction)
        return 2 * scipy.special.ndtr(scipy.special.ndtri(side_level / 2) / math.sqrt(fraction)) if fraction else 0.0

    def allowance(self, side_level: Any, look: int) -> Any:
        """What one side may spend at this look."""
        earlier = self.fractions[look - 1] if look else 0.0
        return self.spent(side_level, self.fractions[look]) - self.spent(side_level, earlier)

    def boundaries(self, alpha: float) -> list[float]:
        """The z that each look must reach."""
        return list(_boundaries(self, (alpha / self.sides,))[:, 0].tolist())

    def p(self, look: int, nominal: float) -> float:
        """The smallest alpha whose boundary a plain p crosses at this look."""
        z = -scipy.special.ndtri(nominal / self.sides)
        quantiles = np.linspace(0.0 if self.sides == 2 else -3.0, 6.0, 181)
        boundaries = _boundaries(self, tuple(scipy.special.ndtr(-quantiles).tolist()))[look] if look else [-math.inf]
        if z >= boundaries[-1]:
            # Exact at the first look. Further out than the table, earlier crossings are too rare to credit.
            level = crossing(lambda log: self.allowance(math.exp(log), look) - nominal / self.sides, -708, 0)
            return min(1.0, self.sides * math.exp(level))
        if z < boundaries[0]:
            return 1.0
        return min(1.0, self.sides * float(scipy.special.ndtr(-np.interp(z, boundaries, quantiles))))


@cache
def _boundaries(schedule: Schedule, side_levels: tuple[float, ...]) -> Array:
    """A row for each look and a column for each level, by integrating the paths that have not yet crossed."""
    levels = np.array(side_levels)[:, None]
    nodes, weights = np.polynomial.legendre.leggauss(NODES)
    position, mass, earlier, rows = np.zeros_like(levels), np.ones_like(levels), 0.0, []
    for look, fraction in enumerate(schedule.fractions):
        step, scale, allowance = math.sqrt(fraction - earlier), math.sqrt(fraction), schedule.allowance(levels, look)
        alone = np.minimum(-scipy.special.ndtri(allowance), 40.0)  # the boundary if no path had crossed before
        low, high = np.full_like(levels, 0.0 if schedule.sides == 2 else -REACH), alone
        for _ in range(34):
            middle = (low + high) / 2
            crosses = (mass * scipy.special.ndtr((position - middle * scale) / step)).sum(axis=1, keepdims=True)
            low, high = np.where(crosses > allowance, middle, low), np.where(crosses > allowance, high, middle)
        boundary = np.where(alone > REACH - 2, alone, high)
        rows.append(boundary[:, 0])

        top = np.minimum(boundary, REACH) * scale
        bottom = -top if schedule.sides == 2 else -REACH * scale
        reached = (top + bottom) / 2 + (top - bottom) / 2 * nodes
        density = np.exp(-(((reached[:, :, None] - position[:, None, :]) / step) ** 2) / 2) / step / math.tau**0.5
        position, mass = reached, (density * mass[:, None, :]).sum(axis=2) * (top - bottom) / 2 * weights
        earlier = fraction
    return np.array(rows)
