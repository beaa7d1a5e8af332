"""How the groups of a made-up table differ from each other: in their level, and in their effects."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from planlock.fitting.random_effects import varies_within
from planlock.plan.hypothesis import Hypothesis
from planlock.plan.steps import Catalog
from planlock.planning.effects import standardised
from planlock.stats.numeric import combined_codes
from planlock.stats.sample import Array

SLOPE = 0.5  # the spread of a group's own effect, where none is stated
OF_RUNS = 0.05  # that of a run's mean: about a point of accuracy
ON_LOGS = 0.7  # and that of its level, in log odds or log rates


@dataclass(frozen=True)
class Variation:
    """Spreads are in standard deviations of a row or, for a model of ratios, on its logarithmic scale."""

    residual: float
    effects: Sequence[tuple[Array, tuple[str, ...], float]]  # each row's group, the columns of a slope, and its spread
    columns: Catalog
    fixed: Mapping[str, Array]

    @classmethod
    def of(cls, hypothesis: Hypothesis, columns: Catalog, fixed: Mapping[str, Array], *, on_logs: bool) -> "Variation":
        """Without `expect.sd`, the residual and each grouping have equal shares of the variance."""
        groupings = [name for name in hypothesis.test.process().groupings if name in fixed]
        stated = hypothesis.expect.spreads if hypothesis.expect else {}
        scale = 1.0 if on_logs or not (hypothesis.expect and stated) else hypothesis.expect.row_sd or 1.0
        share = 1 / math.sqrt(len(groupings) + 1)
        level, effects = ON_LOGS if on_logs else share, []
        for grouping in groupings:
            group = combined_codes([fixed[grouping]])
            if grouping == hypothesis.test.process().runs:  # each system has runs of its own
                spread = stated.get(frozenset([grouping]), 0.0) / scale if stated else OF_RUNS
                effects.append((group, hypothesis.by, spread * math.sqrt(2)))
                continue
            for term in [(), *_varying(hypothesis, group, fixed)]:
                usual = SLOPE if term else level
                spread = stated.get(frozenset([grouping, *term]), 0.0) / scale if stated else usual
                effects.append((group, term, spread))
        return cls(stated.get(frozenset(["residual"]), 0.0) / scale if stated else share, effects, columns, fixed)

    def draw(self, random: np.random.Generator, made: Mapping[str, Array]) -> Array:
        total = np.zeros(len(self.effects[0][0]))
        for group, term, spread in self.effects:
            factors = [name for name in term if name in self.fixed]
            cell = combined_codes([group, *(self.fixed[name] for name in factors)])
            # Each level has its own draw, so that a difference of two has the stated spread.
            own = random.standard_normal(int(cell.max()) + 1)[cell] * spread / math.sqrt(2 ** len(factors))
            total += own * math.prod(
                standardised(name, self.columns[name])(made) for name in term if name not in factors
            )
        return total


def _varying(hypothesis: Hypothesis, group: Array, fixed: Mapping[str, Array]) -> Iterator[tuple[str, ...]]:
    """The tested terms that vary within these groups. A number is drawn for each row, so it does."""
    process = hypothesis.test.process()
    terms = [hypothesis.by] if hypothesis.by else process.effects
    terms = [] if process.occasions else terms  # with one row in a cell, an own effect is part of the residual
    stated = [
        tuple(sorted(names.intersection(process.predictors)))
        for names in (hypothesis.expect.spreads if hypothesis.expect else ())
    ]

    def varies(name: str) -> bool:
        return varies_within(fixed[name], group) if name in fixed else True

    inner = {frozenset(filter(varies, term)) for term in (*terms, *stated)}
    yield from sorted(tuple(sorted(term)) for term in inner if term)
