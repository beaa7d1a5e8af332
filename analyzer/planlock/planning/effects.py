"""What a hypothesis's `expect`, or its null, means for the made-up values of an outcome."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from planlock.core.errors import UsageError
from planlock.methods.designs import Process
from planlock.plan.data_schema import Column
from planlock.plan.expectation import Expectation
from planlock.plan.hypothesis import Hypothesis
from planlock.plan.steps import Catalog
from planlock.stats.sample import Array

NULL_PATH = 0.4


@dataclass
class Planted:
    """Each of `shift`, `chance` and `shares` is one value, or one for each row."""

    centre: float
    sd: float
    shift: Any = 0.0
    chance: Any = 0.5
    shares: Array = field(default_factory=lambda: np.ones(1))
    quantile: Callable[[Array], Any] | None = None
    slopes: list[tuple[float, list[Callable[[Mapping[str, Array]], Any]]]] = field(default_factory=list)
    moves: dict[str, Callable[[Mapping[str, Array]], Array]] = field(default_factory=dict)  # of other columns, first
    # The first rows of pairs, their partners, and the chances of a gain and of a loss.
    flips: list[tuple[Array, Array, float, float]] = field(default_factory=list)

    def linear(self, made: Mapping[str, Array]) -> Any:
        return sum(slope * math.prod(part(made) for part in parts) for slope, parts in self.slopes)


def spread(column: Column) -> tuple[float, float]:
    """A mean and a standard deviation that keep nearly all values within the column's range."""
    return (sum(column.range) / 2, (column.range[1] - column.range[0]) / 8) if column.range else (0.0, 1.0)


def _scores(count: int) -> Array:
    """Evenly spaced and falling, with mean 0 and standard deviation 1."""
    steps = np.linspace(1, -1, count)
    return np.asarray(steps / (steps.std() or math.inf))


def _tied_columns(process: Process) -> tuple[tuple[str, ...], ...]:
    """The products of columns that the expected effect is a slope of."""
    return ((process.correlated,),) if process.correlated else process.effects


def plant(
    column: Column, users: Sequence[Hypothesis], columns: Catalog, fixed: Mapping[str, Array], *, null: bool
) -> Planted:
    """Where several hypotheses speak of the same contrast of an outcome, the first test with an `expect` decides."""
    users = sorted(users, key=lambda hypothesis: (not hypothesis.decides, hypothesis.expect is None))
    processes = [hypothesis.test.process() for hypothesis in users]
    centre, sd = spread(column)
    stated = [
        *(hypothesis.expect.row_sd for hypothesis in users if hypothesis.expect),
        *(each.sd for each in processes),
    ]
    expected = next((process.shares for process in processes if process.shares), {})
    shares = np.array([expected.get(level, 1.0) for level in column.levels or ("0", "1")])
    quantile = next((process.quantile for process in processes if process.quantile), None)
    planted = Planted(centre, next(filter(None, stated), sd), shares=shares / shares.sum(), quantile=quantile)
    if any(process.response for process in processes):
        planted.sd = 1.0  # its effects are log ratios
    if any(process.truth for process in processes):
        planted.chance = 0.8
    elif column.type == "binary":
        baselines = (hypothesis.expect.mean for hypothesis in users if hypothesis.expect)
        planted.chance = next(filter(None, baselines), planted.shares[-1])
    done: set[object] = set()
    for hypothesis in users:
        contrast = hypothesis.by, () if hypothesis.contrasting else _tied_columns(hypothesis.test.process())
        laid_out = all(name in fixed or not columns[name].groups for name in hypothesis.by)
        if contrast not in done and laid_out and (hypothesis.decides or not done):
            done.add(contrast)
            _Planter(hypothesis, None if null else hypothesis.expect, column, columns, fixed, planted, null).plant()
    return planted


@dataclass
class _Planter:
    hypothesis: Hypothesis
    expect: Expectation | None
    column: Column
    columns: Catalog
    fixed: Mapping[str, Array]
    planted: Planted
    null: bool

    @property
    def null_value(self) -> float:
        """The null of a test of equivalence is its margin."""
        margin = self.hypothesis.bounds
        return margin[1] if margin and self.null else self.hypothesis.null_value or 0.0

    @property
    def effect(self) -> float | None:
        return self.hypothesis.expected_size(self.expect) if self.expect else None

    @property
    def continuous(self) -> bool:
        """Whether an effect shifts a number: the outcome itself, or its log odds or log rate."""
        process, expect = self.hypothesis.test.process(), self.hypothesis.expect
        if self.column.type == "binary":
            return bool(
                (expect and expect.ratios) or (self.hypothesis.contrasting and not (expect and expect.proportions))
            )
        return bool(process.response) or (self.column.type == "number" and not process.truth)

    def codes(self, name: str) -> Array:
        """The place of each row's level among the column's groups."""
        return self.fixed[name] if self.columns[name].levels else 1 - self.fixed[name]

    def plant(self) -> None:
        hypothesis = self.hypothesis
        if hypothesis.compare and hypothesis.compare.pairs:
            self._pairs(hypothesis.compare.pairs)
        elif hypothesis.compare and hypothesis.compare.contrasts:
            self._contrasts(hypothesis.compare.contrasts)
        elif hypothesis.parted_by:
            self._several()
        elif _tied_columns(hypothesis.test.process()):
            self._slopes()
        else:
            self._one_sample()

    def _one_sample(self) -> None:
        planted, effect, proportions = self.planted, self.effect or 0.0, self.expect.proportions if self.expect else ()
        if self.continuous:
            planted.centre = self.null_value if self.hypothesis.is_judged else planted.centre
            planted.shift = planted.shift + effect * planted.sd
        elif self.column.levels and not self.hypothesis.test.process().truth:
            planted.shares = (
                np.array(proportions) / sum(proportions)
                if len(proportions) == len(planted.shares)
                else self._tilted(effect)
            )
        else:
            planted.chance = (
                proportions[0] if proportions else _moved(self.null_value or float(np.mean(planted.chance)), effect)
            )

    def _tilted(self, w: Any) -> Array:
        """Shares that lie Cohen's w from the null ones."""
        shares, scores = self.planted.shares, _scores(self.planted.shares.shape[-1])
        scores = scores - np.sum(shares * scores, axis=-1, keepdims=True)
        tilted = np.maximum(
            shares
            * (1 + np.reshape(w, (-1, 1)) * scores / np.sqrt(np.sum(shares * scores**2, axis=-1, keepdims=True))),
            0,
        )
        return np.asarray(tilted / tilted.sum(axis=-1, keepdims=True))

    def _pairs(self, pairs: Sequence[tuple[str, str]]) -> None:
        [by], planted = self.hypothesis.by, self.planted
        levels, codes = self.columns[by].groups, self.codes(by)
        steps = np.zeros(len(levels))  # each first group stands one effect above its second
        for first, second in reversed(pairs):
            steps[levels.index(first)] = max(steps[levels.index(first)], steps[levels.index(second)] + 1)
        if self.continuous:
            raised = steps[codes]
            if opponent := self.hypothesis.test.process().opponent:
                raised -= steps[list(map(levels.index, self.columns[opponent].groups))][self.codes(opponent)]
            planted.shift = planted.shift + raised * (
                self.null_value if self.effect is None else self.effect * planted.sd
            )
            return
        stated = self.hypothesis.expect.proportions if self.hypothesis.expect else ()
        discordant = (
            self.hypothesis.design.matched and self.column.type == "binary" and not self.hypothesis.test.process().truth
        )
        if self.expect and stated:
            high, low = stated[0], stated[-1]
        else:
            baseline = float(np.mean(stated or (0.1 if discordant else planted.chance)))
            high, low = (
                (_moved(baseline, self.effect), baseline)
                if self.effect
                else (baseline + self.null_value / 2, baseline - self.null_value / 2)
            )
        if not discordant:
            planted.chance = np.clip(low + steps * (high - low), 0, 1)[codes]
            return
        if high + low > 1:
            raise UsageError("For pairs, expect.proportions are the two discordant shares, which add up to at most 1.")
        planted.chance = base = low + (1 - high - low) / 2
        for first, second in reversed(dict(pairs).items()):
            rows = (np.flatnonzero(codes == levels.index(level)) for level in (first, second))
            planted.flips.append((next(rows), next(rows), high / max(1 - base, 1e-12), low / max(base, 1e-12)))

    def _contrasts(self, contrasts: Mapping[str, Any]) -> None:
        """Each has the expected effect, once its weights are scaled so that the positive ones add up to 1."""
        by, weights = self.hypothesis.by, np.array(list(contrasts.values()))
        sizes = np.abs(weights).sum(axis=1) / 2
        values = np.full(len(sizes), self.null_value) if self.effect is None else self.effect * self.planted.sd * sizes
        cell = np.ravel_multi_index(list(map(self.codes, by)), [len(self.columns[name].groups) for name in by])
        self.planted.shift = self.planted.shift + (np.linalg.pinv(weights) @ values)[cell]

    def _several(self) -> None:
        planted, by = self.planted, self.hypothesis.by
        terms = [term.split(":") for term in self.hypothesis.terms] or [list(by)]
        pattern = sum(
            math.prod(_scores(len(self.columns[name].groups))[self.codes(name)] for name in term)
            for term in terms
            if set(term) <= set(by)
        )
        stated = self.hypothesis.expect.proportions if self.hypothesis.expect else ()
        if self.continuous:
            planted.shift = planted.shift + (self.effect or 0.0) * planted.sd * pattern
        elif self.column.levels:
            planted.shares = self._tilted((self.effect or 0.0) * pattern)
        elif stated:
            planted.chance = (
                np.resize(stated, len(self.columns[by[0]].groups))[self.codes(by[0])]
                if self.expect
                else np.mean(stated)
            )
        else:
            planted.chance = np.clip(0.5 + (self.effect or 0.0) * pattern / 2, 0, 1)

    def _slopes(self) -> None:
        """The effect is a correlation's r, or each tested coefficient in standard deviations or log odds."""
        process, effect = self.hypothesis.test.process(), self.effect
        if effect and process.correlated:
            effect = effect / math.sqrt(max(1 - effect**2, 1e-12))
        if process.mediated:
            effect = self._mediate(*process.mediated)
        if self.expect and len(self.expect.proportions) == 2:
            first, second = np.clip(self.expect.proportions, 1e-9, 1 - 1e-9)
            effect = math.log(first / (1 - first) * (1 - second) / second)
            self.planted.chance = 1 / (1 + math.sqrt((1 - first) * (1 - second) / (first * second)))
        for term in [self.hypothesis.by] if self.hypothesis.by else _tied_columns(process):
            names = [name for name in term if name in self.columns and self.columns[name].type != "text"]
            scale = math.prod(spread(self.columns[name])[1] for name in names) / (
                self.planted.sd if self.continuous else 1
            )
            self.planted.slopes.append(
                (
                    self.null_value * scale if effect is None else effect,
                    [standardised(name, self.columns[name]) for name in names],
                )
            )

    def _mediate(self, treatment: str, mediator: str) -> float:
        """The two paths share the indirect effect equally, and the second is returned. Under the null only it is 0."""
        first = math.sqrt(abs(self.effect or 0.0)) or NULL_PATH
        moved = standardised(treatment, self.columns[treatment])
        if self.columns[mediator].type == "number":
            self.planted.moves[mediator] = lambda made: (
                made[mediator] + first * spread(self.columns[mediator])[1] * moved(made)
            )
        elif self.effect:
            raise UsageError(f"The power of a mediation through {mediator}, which is binary, cannot be given.")
        return (self.effect or 0.0) / first


def standardised(name: str, column: Column) -> Callable[[Mapping[str, Array]], Any]:
    """A predictor, as its slope takes it: two levels lie 1 apart, and a number is in standard deviations."""
    if column.levels:
        return lambda made: _scores(len(column.groups))[made[name]] / 2
    centre, sd = (0.5, 1.0) if column.type == "binary" else spread(column)
    return lambda made: (made.get(name, centre) - centre) / sd


def _moved(share: float, h: float) -> float:
    """The proportion that lies Cohen's h from this one."""
    return math.sin(min(max(math.asin(math.sqrt(min(max(share, 0), 1))) + h / 2, 0), math.pi / 2)) ** 2
