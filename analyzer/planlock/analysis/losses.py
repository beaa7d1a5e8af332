"""The rows that a hypothesis could not use: for want of which column, and who is left."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from planlock.analysis.samples import Rows, Sampler, size
from planlock.analysis.stages import Judged
from planlock.core.errors import counted
from planlock.core.summaries import FlowStep
from planlock.stats.sample import Array


@dataclass(frozen=True)
class Loss:
    rows: int
    step: FlowStep  # what was left

    def __str__(self) -> str:
        return f"{counted(self.rows, 'row')} lacked {self.step.note or 'a partner'}"


def losses(members: Sequence[Judged]) -> list[Loss]:
    """In turn, each row once. Several outcomes each lose their own rows, from those that have all else."""
    sampler = members[0].sampler
    selections = {id(member.selection): member.selection for member in members}.values()
    present = [sampler.ungrouped, *(rows for selection in selections for rows in selection.present)]
    used = [rows for selection in selections for rows in selection.used]
    if sum(map(size, present)) == sum(map(size, used)):
        return []
    return list(_losses(sampler, _any_of(present, sampler), _any_of(used, sampler)))


def _any_of(parts: Sequence[Rows], sampler: Sampler) -> Array:
    rows = np.zeros(sampler.table.frame.height, dtype=bool)
    for part in parts:
        rows[part] = True
    return rows


def _losses(sampler: Sampler, wanted: Array, used: Array) -> Iterator[Loss]:
    hypothesis, frame = sampler.hypothesis, sampler.table.frame
    shared = [*sampler.factors, *sampler.unit, *hypothesis.cluster, *hypothesis.strata, *sampler.needed]
    several = len(hypothesis.outcome) > 1
    left = np.ones(frame.height, dtype=bool)
    for column in dict.fromkeys(shared if several else [*shared, *hypothesis.outcome]):
        lost = left & wanted & frame[column].is_null().to_numpy()
        left &= ~lost
        yield from _loss(sampler, "missing", column, lost, left)
    with_outcome = np.zeros(frame.height, dtype=bool)
    for outcome in hypothesis.outcome:
        lost = left & wanted & frame[outcome].is_null().to_numpy()
        with_outcome |= ~lost
        yield from _loss(sampler, "missing_outcome", outcome, lost, left & ~lost)
    alone = left & wanted & with_outcome & ~used
    yield from _loss(sampler, "unpaired", None, alone, left & ~alone)


def _loss(sampler: Sampler, step: str, column: str | None, lost: Array, left: Array) -> Iterator[Loss]:
    if lost.any():
        table = sampler.table.branch()
        labels = dict.fromkeys(
            [*sampler.unit, *sampler.factors, *filter(None, [table.by]), *sampler.hypothesis.outcome[:1]]
        )
        table.replace(table.frame.select(list(labels)).filter(pl.Series(left)))
        table.note(step, column)
        yield Loss(int(lost.sum()), table.flow[-1])
