"""Makes up the prepared table of a plan. Outcomes are independent of each other."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl
import scipy

from planlock.core.errors import UsageError
from planlock.core.fields import NUMERIC
from planlock.data.prepare import Prepared
from planlock.methods.designs import Response
from planlock.plan.data_schema import Column
from planlock.plan.expectation import Expectation
from planlock.plan.hypothesis import Hypothesis
from planlock.plan.schema import Plan
from planlock.planning import responses
from planlock.planning.effects import Planted, plant
from planlock.planning.layout import Layout, crossing
from planlock.planning.variation import Variation
from planlock.stats.sample import Array

MOST_CELLS = 200_000_000
VOCABULARY = "the a of model data test plan result score item with from on by and small large first last study"
WORDS = np.array(VOCABULARY.split())
Draw = Callable[[np.random.Generator, dict[str, Array]], Array]


def _groupings(hypothesis: Hypothesis) -> tuple[str, ...]:
    """The columns whose rows share their errors."""
    return (
        *hypothesis.cluster,
        *hypothesis.test.process().groupings,
        *(hypothesis.expect.groups if hypothesis.expect else ()),
    )


def _turn(users: Sequence[Hypothesis]) -> int:
    """Outcomes may depend on the other columns, and a time decides its event."""
    return bool(users) + any(hypothesis.test.process().event for hypothesis in users)


class Simulator:
    def __init__(self, plan: Plan, layout: Layout, *, null: bool) -> None:
        if layout.rows * len(layout.columns) > MOST_CELLS:
            raise UsageError(f"A made-up table of {layout.rows:,} rows is past the limit of {MOST_CELLS:,} cells.")
        self.plan, self.layout = plan, layout
        self.columns = layout.columns
        self.unit, place = np.divmod(np.arange(layout.rows), layout.rows // layout.units)
        self.fixed = self._structure(place)
        users = {
            name: [hypothesis for hypothesis in plan.hypotheses.values() if name in hypothesis.outcome]
            for name in self.columns
            if name not in self.fixed
        }
        self.draws = {
            name: self._draw(name, users[name], null) for name in sorted(users, key=lambda name: _turn(users[name]))
        }
        self._frame = pl.DataFrame([self._series(name, values) for name, values in self.fixed.items()])

    def table(self, random: np.random.Generator) -> pl.DataFrame:
        values = dict(self.fixed)
        for name, draw in self.draws.items():
            values[name] = draw(random, values)
        return pl.DataFrame([*self._frame, *(self._series(name, values[name]) for name in self.draws)])

    def prepared(self, frame: pl.DataFrame, units: int | None = None) -> Prepared:
        """Of the first so many units."""
        frame = frame if units is None else frame.head(int(np.searchsorted(self.unit, units)))
        table = Prepared(frame, self.layout.columns, self.layout.unit if self.plan.data.unit else (), None)
        if self.layout.unit:
            table.cache["codes", *self.layout.unit] = self.unit[: frame.height]
        return table

    def _structure(self, place: Array) -> dict[str, Array]:
        layout, plan, fixed = self.layout, self.plan, {}
        for factors, number in (layout.between, self.unit), (layout.within, place):
            for name in factors:
                number, code = np.divmod(number, len(self.columns[name].groups))
                fixed[name] = code if self.columns[name].levels else 1 - code
        serial = self.unit // layout.cells(layout.between)
        if (seeds := plan.sample.seeds) and "seed" in self.columns:
            listed = seeds.values or range(1, len(seeds) + 1)
            fixed["seed"] = (
                serial % len(seeds) if self.columns["seed"].levels else np.array(listed)[serial % len(seeds)]
            )
        if layout.runs:
            item, run = np.divmod(serial, layout.runs)
            fixed = {layout.unit[0]: run, **dict.fromkeys(layout.unit[1:], item)} | fixed
        grouping = [
            name for hypothesis in plan.hypotheses.values() for name in (*_groupings(hypothesis), *hypothesis.strata)
        ]
        arrivals = [
            plan.sample.order_by,
            plan.data.collected_at,
            *(hypothesis.arrival_column for hypothesis in plan.hypotheses.values()),
        ]
        for name, column in self.columns.items():
            if (
                name not in fixed
                and not column.groups
                and (name in (*layout.unit, *arrivals, *grouping) or column.type == "id")
            ):
                fixed[name] = 1 + (
                    self._groups(name, place) if name in grouping and name not in layout.unit else self.unit
                )
        for hypothesis in plan.hypotheses.values():
            if (process := hypothesis.test.process()).extent and process.extent in self.columns:
                fixed[process.extent] = np.full(
                    layout.rows, responses.TRIALS if process.response is Response.SUCCESSES else 1
                )
            fixed |= {name: np.ones(layout.rows) for name in process.extents}
        return fixed

    def _groups(self, name: str, place: Array) -> Array:
        """Crossing groups are counterbalanced over the units' cells. Others hold whole units of one cell."""
        layout, hypotheses = self.layout, self.plan.hypotheses.values()
        cells = layout.cells(layout.between)
        serial = self.unit // cells
        for crossed in (crossed for crossed in map(crossing, hypotheses) if name in crossed):
            return np.asarray((place + serial * (1 + list(crossed).index(name))) % crossed[name])
        counts = [each.expect.groups[name] for each in hypotheses if each.expect and name in each.expect.groups]
        if counts:
            return np.asarray(serial % math.ceil(counts[0] / cells) * cells + self.unit % cells)
        depth = max(_groupings(each).index(name) if name in _groupings(each) else 0 for each in hypotheses)
        together = max(1, math.isqrt(layout.units // cells) // 2**depth)
        return np.asarray(serial // together * cells + self.unit % cells)

    def _series(self, name: str, values: Array) -> pl.Series:
        column = self.columns[name]
        if column.type == "number":
            return pl.Series(name, values.astype(float, copy=False))
        if column.levels:
            return pl.Series(name, column.levels, pl.Enum(column.levels)).gather(values)
        if column.type == "datetime":
            return pl.Series(name, np.datetime64("2030-01-01", "us") + (values * 6e7).astype("timedelta64[us]"))
        return pl.Series(name, values).cast(pl.Int8 if column.type == "binary" else pl.String)

    def _draw(self, name: str, users: Sequence[Hypothesis], null: bool) -> Draw:
        column, rows = self.columns[name], self.layout.rows
        truth = next(filter(None, (hypothesis.test.process().truth for hypothesis in users)), None)
        truths = {hypothesis.test.process().truth for hypothesis in self.plan.hypotheses.values()}
        if column.type == "number" and (name in truths or (truth and self.columns[truth].type == "number")):
            column = Column(type="binary")  # numbers that stand for labels, such as a judge's 0, 0.5 and 1
        planted = plant(column, users, self.columns, self.fixed, null=null)
        if column.type == "text":
            return lambda random, made: self._sentences(random, made.get(truth or ""), planted)
        if truth and column.type != "number":
            return lambda random, made: self._predictions(random, column, made[truth], planted)
        if modelled := self._modelled(column, users, planted):
            return modelled
        if column.levels:
            return lambda random, made: (random.random((rows, 1)) > planted.shares.cumsum(axis=-1)[..., :-1]).sum(
                axis=1
            )
        if column.type == "binary":
            return lambda random, made: self._successes(random, planted, made)
        if planted.quantile:
            return lambda random, made: np.asarray(planted.quantile(random.random(rows)) + planted.shift)  # type: ignore[misc]
        shared = any(hypothesis.design.matched or _groupings(hypothesis) for hypothesis in users)
        groupings = [name for hypothesis in users if not hypothesis.design.matched for name in _groupings(hypothesis)]
        group = next((self.fixed[name] for name in groupings if name in self.fixed), self.unit)

        def numbers(random: np.random.Generator, made: dict[str, Array]) -> Array:
            made |= {name: move(made) for name, move in planted.moves.items()}
            noise = random.standard_normal(rows)
            if shared:  # half of the variance belongs to the unit, so that a difference has the planned sd too
                noise = (noise + random.standard_normal(int(group.max()) + 1)[group]) / math.sqrt(2)
            if truth:
                return np.asarray(noise + made[truth] * math.sqrt(2) * scipy.special.ndtri(planted.chance))
            return np.asarray(planted.centre + planted.shift + planted.sd * (noise + planted.linear(made)))

        return numbers

    def _modelled(self, column: Column, users: Sequence[Hypothesis], planted: Planted) -> Draw | None:
        """Where a model has its own kind of outcome, or groups with effects of their own."""
        users = sorted(users, key=lambda hypothesis: (not hypothesis.decides, hypothesis.expect is None))
        responding = next((each for each in users if each.test.process().response and column.type != "binary"), None)
        grouped = next((each for each in users if self.fixed.keys() & each.test.process().groupings), None)
        on_logs = bool(responding) or column.type == "binary"
        variation = grouped and Variation.of(grouped, self.columns, self.fixed, on_logs=on_logs)
        if not (responding or (variation and column.type in NUMERIC)):
            return None

        def outcome(random: np.random.Generator, made: dict[str, Array]) -> Array:
            own = variation.draw(random, made) if variation else np.zeros(self.layout.rows)
            if responding:
                linear, expect = planted.shift + planted.linear(made) + own, responding.expect or Expectation(effect=0)
                return responses.draw(random, linear, responding.test.process(), column, expect, made)
            if column.type == "binary":
                return self._successes(random, planted, made, own)
            assert variation
            noise = own + variation.residual * random.standard_normal(len(own))
            return np.asarray(planted.centre + planted.shift + planted.sd * (noise + planted.linear(made)))

        return outcome

    def _successes(
        self, random: np.random.Generator, planted: Planted, made: dict[str, Array], own: Any = 0.0
    ) -> Array:
        chance = scipy.special.expit(scipy.special.logit(planted.chance) + planted.shift + planted.linear(made) + own)
        uniform = random.random(self.layout.rows)
        values = uniform < chance
        for first, second, gain, loss in planted.flips:
            values[first] = np.where(values[second], uniform[first] >= loss, uniform[first] < gain)
        return np.asarray(values, dtype=np.int8)

    def _predictions(self, random: np.random.Generator, column: Column, truth: Array, planted: Planted) -> Array:
        classes = max(2, len(column.groups))
        wrong = (truth + random.integers(1, classes, len(truth))) % classes
        return np.where(random.random(len(truth)) < planted.chance, truth % classes, wrong)

    def _sentences(self, random: np.random.Generator, references: Array | None, planted: Planted) -> Array:
        words = random.choice(WORDS, (self.layout.rows, 8))
        if references is None:
            words = words[np.searchsorted(self.unit, self.unit)]
        else:
            right = random.random(words.shape) < np.reshape(planted.chance, (-1, 1))
            words = np.where(right, np.array([text.split() for text in references]), words)
        return np.array([" ".join(row) for row in words])
