"""What every figure is drawn from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from planlock.analysis.samples import Sampler
from planlock.core.results import Comparison, Estimate
from planlock.history.results import Dossier
from planlock.methods.registry import quantity
from planlock.plan.comparisons import Planned
from planlock.report.numbers import NumberFormat
from planlock.report.text import capital
from planlock.report.topic import Topic
from planlock.stats.sample import Array, Sample

Samplers = Callable[[str], Sampler | None]  # by hypothesis; None where the data are not at hand
NO_DATA = "The raw data were not at hand."


@dataclass(frozen=True)
class Subject:
    dossier: Dossier
    topics: Mapping[str, Topic]
    samplers: Samplers

    def sample(self, comparison: Comparison) -> Sample | None:
        """The comparison's own values, where they may be shown."""
        if not (sampler := self.samplers(comparison.hypothesis)):
            return None
        levels = {name: comparison.slice[name] for name in sampler.hypothesis.repeated_over}
        planned = Planned(comparison.outcome, levels, comparison.groups, comparison.term)
        return sampler.sample(planned, sampler.selection(planned))


def axis_label(name: str, scale: NumberFormat) -> str:
    words, units = capital(quantity(name).words), scale.units or scale.suffix
    return f"{words} ({units})" if units else words


def interval_ends(found: Sequence[Estimate], factor: float, shown: Sequence[float]) -> tuple[Array, Array, Array]:
    """Values and interval ends. An unbounded end runs to the edge of what is shown."""
    table = np.array([[each.value, *(each.ci or (each.value, each.value))] for each in found], dtype=float) * factor
    known = np.append(table[np.isfinite(table)], np.array(shown) * factor)
    reach = (np.ptp(known) or 1.0) * 0.15
    return (
        table[:, 0],
        np.nan_to_num(table[:, 1], nan=known.min() - reach),
        np.nan_to_num(table[:, 2], nan=known.max() + reach),
    )
