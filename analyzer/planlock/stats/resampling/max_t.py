"""Westfall and Young's step-down correction, on one stream of rearrangements that a whole family shares."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy

from planlock.core.fields import Alternative
from planlock.stats.question import Question
from planlock.stats.resampling import streams
from planlock.stats.resampling.engine import WORTH_THREADS, over_draws
from planlock.stats.resampling.permutation import T_TOLERANCE, Permutation
from planlock.stats.resampling.schemes import CELLS, Swap, swap_arrangements
from planlock.stats.sample import Array

STREAM = 4


@dataclass(frozen=True)
class Member:
    permutation: Permutation
    names: Array  # of its blocks, so that a unit is rearranged alike in every comparison that holds it
    alternative: Alternative

    def studentize(self, values: Array) -> Array:
        """`values` are the observed statistic and then the draws. Larger is further from the null."""
        permutation = self.permutation
        if permutation.lopsided:
            return self._by_tails(values)
        if permutation.root_squares:
            n, z = permutation.scheme.blocks.units, values / permutation.root_squares
            values = z * np.sqrt((n - 1) / np.maximum(n - z * z, 1e-6))
        elif not permutation.studentized:
            values = (values - values[1:].mean()) / max(values[1:].std(), permutation.tolerance, 1e-300)
        return np.abs(values) if self.alternative == "two_sided" else self._upward(values)

    def _upward(self, values: Array) -> Array:
        return -values if self.alternative == "less" else values

    def _by_tails(self, values: Array) -> Array:
        """The z of each value's own tail, so that a long tail counts for no more than a short one."""

        def share_above(signed: Array) -> Array:
            slack = self.permutation.slack(float(signed[0]))
            reference = np.sort(signed[1:] if self.permutation.scheme.arrangements else signed)
            reached = len(reference) - np.searchsorted(reference, signed - slack)
            return np.asarray(np.maximum(reached, 1) / len(reference))

        if self.alternative == "two_sided":
            tail = np.minimum(np.minimum(share_above(values), share_above(-values)), 0.5)
        else:
            tail = np.minimum(share_above(self._upward(values)), 1 - 1e-12)
        return np.asarray(-scipy.special.ndtri(tail))


def _enumerated(members: Sequence[Member], places: Sequence[Array], units: int, most: int) -> int | None:
    """How many arrangements the whole family has, where they are few enough to go through."""
    schemes = [member.permutation.scheme for member in members]
    paired = [isinstance(scheme, Swap) for scheme in schemes]
    if any(paired):
        return swap_arrangements(units, most) if all(paired) else None
    dealt = {
        frozenset(zip(place.tolist(), member.permutation.assignment.tolist(), strict=True))
        for member, place in zip(members, places, strict=True)
    }
    alike = len(dealt) == 1 and len({tuple(scheme.blocks.edges) for scheme in schemes}) == 1
    return schemes[0].arrangements if alike else None


def step_down(members: Sequence[Member], question: Question) -> list[float]:
    names, position = np.unique(np.concatenate([member.names for member in members]), return_inverse=True)
    places = np.split(position, np.cumsum([len(member.names) for member in members])[:-1])
    schemes = [member.permutation.scheme for member in members]
    exact = _enumerated(members, places, len(names), question.draws)

    def work(draws: range) -> Array:
        if not exact:
            keys = streams.words(question.seed, STREAM, draws, len(names))
        elif isinstance(schemes[0], Swap):
            bits = np.array(draws, dtype=np.uint64)[:, None] >> np.arange(len(names), dtype=np.uint64)
            keys = bits << np.uint64(63)
        else:
            keys = (schemes[0].weights(0, draws) == 0)[:, np.argsort(places[0])].astype(np.uint64) << np.uint64(63)
        each = zip(members, schemes, places, strict=True)
        return np.column_stack([m.permutation.statistic(scheme.from_keys(keys[:, at])) for m, scheme, at in each])

    total, step = exact or question.draws, max(1, CELLS * 4 // len(names))
    quiet = replace(question, advance=lambda share: None)
    table = over_draws(work, total, step, quiet, threads=total * len(position) > WORTH_THREADS)
    columns = [m.studentize(np.append(m.permutation.observed, table[:, i])) for i, m in enumerate(members)]
    order, highest, shares = np.argsort([column[0] for column in columns], kind="stable"), np.full(total, -np.inf), []
    for index in order:
        observed, highest = columns[index][0], np.fmax(highest, columns[index][1:])
        reached = np.count_nonzero(highest >= observed - T_TOLERANCE * max(1.0, abs(observed)))
        shares.append(reached / total if exact else (reached + 1) / (total + 1))
    adjusted = np.empty(len(members))
    adjusted[order] = np.maximum.accumulate(shares[::-1])[::-1]
    return list(adjusted.tolist())
