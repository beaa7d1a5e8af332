"""Strengths from contests between two at a time."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Self

import numpy as np
import scipy

from planlock.core.fields import Text, Types
from planlock.fitting.fit import Fit
from planlock.fitting.generalised import contests
from planlock.methods.base import ALL_ALTERNATIVES, Finding, Objection, Test
from planlock.methods.capabilities import HasEstimands, Monitored
from planlock.methods.designs import Design, Process, Response, Setting
from planlock.methods.models import links
from planlock.methods.models.ratios import ratio_finding
from planlock.stats.estimand import Estimand, Form
from planlock.stats.question import Question
from planlock.stats.sample import Array, Sample, Undefined


class BradleyTerry(Test, HasEstimands, Monitored):
    """Which of two players is likelier to win? Each row is a contest between the levels in `first` and `second`, and
    the outcome is 1, 0.5 or 0 for the first. `compare` takes pairs of those levels, which need not have met. Gives the
    log odds of winning and the odds, with Wald's z on HC0 errors, or clustered ones under
    `cluster`.

    Source: Bradley and Terry (1952). In R, `glm` with `sandwich::vcovHC`."""

    name: str = "bradley_terry"
    first: Text
    second: Text
    label = "Bradley-Terry model (Wald test, robust errors)"
    null = "the log odds that {first} beats {second} are {null}"
    designs = (Design.ONE,)
    alternatives = ALL_ALTERNATIVES
    gives = links.CUMULATIVE_LOGIT.quantities
    honours = "null_value", "cluster"
    iterative = True

    def implied_by(self) -> tuple[str, ...]:
        return (self.first,)

    def variables(self) -> list[str]:
        return [self.first]

    def without(self, column: str) -> Self:
        return self

    def has_means(self) -> bool:
        return False

    def estimand_null(self, estimand: Estimand) -> str:
        if estimand.form is Form.CONTRAST:
            return "the contrast {term} of the players' strengths is {null}"
        return "the log odds ratio of {first} against {second} in {outcome} is {null}"

    def needs(self) -> Iterator[tuple[str, str, Types]]:
        yield "first", self.first, ("category",)
        yield "second", self.second, ("category",)

    def process(self) -> Process:
        return Process(predictors=(self.first, self.second), opponent=self.second, response=Response.SUCCESSES)

    def objections(self, setting: Setting) -> Iterator[Objection]:
        if self.first == self.second or set(setting.levels[self.first]) != set(setting.levels[self.second]):
            yield "test.second", "first and second are two columns with the same levels. Declare them alike."

    def compute(self, sample: Sample, question: Question) -> Finding:
        [found] = self.compute_all([sample], question)
        if isinstance(found, Undefined):
            raise found
        return found

    def compute_all(self, samples: Sequence[Sample], question: Question) -> list[Finding | Undefined]:
        leagues = {id(sample.groups): sample for sample in samples}
        fitted = {key: _League(self, sample) for key, sample in leagues.items()}
        findings: list[Finding | Undefined] = []
        for sample in samples:
            try:
                findings.append(fitted[id(sample.groups)].finding(sample, question))
            except Undefined as why:
                findings.append(why)
        return findings


class _League:
    """Two players can be compared only where each has a chain of wins or ties to the other (Ford 1957)."""

    def __init__(self, test: BradleyTerry, sample: Sample) -> None:
        [self.group], self.players = sample.groups, list(sample.levels[test.first])
        places = np.array([self.players.index(level) for level in sample.levels[test.second]])
        self.first: Array = self.group.columns[test.first].astype(np.intp)
        self.second: Array = places[self.group.columns[test.second]]
        scored, y = np.zeros((len(self.players),) * 2), self.group.y
        scored[self.first[y > 0], self.second[y > 0]] = scored[self.second[y < 1], self.first[y < 1]] = 1
        self.circle: Array = scipy.sparse.csgraph.connected_components(scored, connection="strong")[1]
        self.fit = cache(self._fit)

    def _fit(self, circle: int) -> Fit:
        rows = (self.circle[self.first] == circle) & (self.circle[self.second] == circle) & (self.first != self.second)
        solved = contests(self.players, self.first[rows], self.second[rows], self.group.y[rows])
        return solved.robust(None if self.group.cluster is None else self.group.cluster[rows])

    def finding(self, sample: Sample, question: Question) -> Finding:
        assert sample.estimand
        if not np.isin(self.group.y, (0, 0.5, 1)).all():
            raise Undefined("the outcome of a contest is 1, 0.5 or 0, and some are not")
        weighed = zip(sample.estimand.cells, sample.estimand.weights, strict=True)
        weights = {player: weight for (player,), weight in weighed if weight}
        places = list(map(self.players.index, weights))
        if len(set(self.circle[places])) > 1:
            raise Undefined("no chain of wins or ties leads from each to the other, as where one is unbeaten")
        fit = self.fit(int(self.circle[places[0]]))
        contrast = np.array(list(weights.values())) @ [fit.coding.point({"player": player}) for player in weights]
        if not contrast @ fit.covariance @ contrast > 1e-20:
            raise Undefined("the contests do not vary, so they have no robust error")
        found = ratio_finding(links.CUMULATIVE_LOGIT, fit, contrast, question)
        if sample.estimand.form is Form.CONTRAST:
            estimate = found.estimate.model_copy(update={"name": links.CONTRAST.name})
            return found._replace(estimate=estimate, effect=estimate)
        own, other = places
        home, away = (self.first == own) & (self.second == other), (self.first == other) & (self.second == own)
        scores = np.concatenate([self.group.y[home], 1 - self.group.y[away]])
        wins, ties, losses = (int((scores == score).sum()) for score in (1, 0.5, 0))
        return found.noting({"wins": wins, "ties": ties, "losses": losses})
