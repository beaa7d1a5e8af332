"""Systems that were each run several times on the same items."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from planlock.core.fields import LABELS, Names, Text, Types
from planlock.core.quantities import MEAN_DIFFERENCE
from planlock.fitting.fit import Contrast
from planlock.methods.base import ALL_ALTERNATIVES, Finding, Naming, Objection, Test
from planlock.methods.capabilities import Balanced
from planlock.methods.designs import Design, Process, Setting
from planlock.methods.models.findings import wald_finding
from planlock.stats.distributions import satterthwaite
from planlock.stats.numeric import combined_codes, magnitude, moments
from planlock.stats.question import Question
from planlock.stats.sample import Array, Group, Sample, Undefined


class SeedsAndItems(Test, Balanced):
    """Do two systems differ, given the chance in both their `runs` and their `items`? Runs are independent between
    the systems, and an item that any run lacks is missing for all. Gives the mean difference with its t interval. Its
    variance has a part for each system's runs and one for the items, on Satterthwaite's degrees of freedom.

    Source: Satterthwaite (1946)."""

    name: str = "seeds_and_items"
    runs: Text = "seed"
    items: Names
    label = "t-test over runs and items"
    null = "the mean of {outcome} for {first} minus that for {second} is {null}"
    designs = (Design.TWO,)
    gives = (MEAN_DIFFERENCE,)
    alternatives = ALL_ALTERNATIVES
    honours = ("null_value",)

    def particulars(self, name: Naming) -> str:
        return f"both {name(self.runs)} and {' by '.join(map(name, self.items))} as random effects"

    def needs(self) -> Iterator[tuple[str, str, Types]]:
        yield "runs", self.runs, LABELS
        yield from (("items", name, LABELS) for name in self.items)

    def objections(self, setting: Setting) -> Iterator[Objection]:
        if not self.items or self.runs in self.items or {self.runs, *self.items} & set(setting.by):
            yield "test.items", "The runs, the items and the systems each need a column of their own."

    def process(self) -> Process:
        return Process(groupings=(self.runs, *self.items), runs=self.runs)

    def complete_rows(self, groups: Sequence[Mapping[str, Array]]) -> list[Array]:
        item = combined_codes([np.concatenate([group[name] for group in groups]) for name in self.items])
        runs = [np.unique(group[self.runs], return_inverse=True)[1] for group in groups]
        run = combined_codes([np.repeat(range(len(groups)), list(map(len, runs))), np.concatenate(runs)])
        _, once = np.unique(combined_codes([item, run]), return_index=True)
        complete = np.bincount(item[once]) == len(np.unique(run))
        return np.split(complete[item], np.cumsum(list(map(len, runs)))[:-1])

    def _scores(self, group: Group) -> Array:
        """A row for each run and a column for each item."""
        run, item = combined_codes([group.columns[self.runs]]), combined_codes([group.columns[n] for n in self.items])
        scores = np.empty((run.max() + 1, item.max() + 1))
        if scores.size != len(group.y):
            raise Undefined("a run has several rows for one item: aggregate them, or name all of an item's columns")
        scores[run, item] = group.y
        return scores

    def compute(self, sample: Sample, question: Question) -> Finding:
        sample.require(2)
        first, second = map(self._scores, sample.groups)
        if (items := first.shape[1]) < 2:
            raise Undefined("there is only one item")
        scale = magnitude(first, second)
        gap, over_items = moments(first.mean(axis=0) - second.mean(axis=0), scale)
        parts = []  # of the variance, each with its degrees of freedom
        for scores in (scores for scores in (first, second) if len(scores) > 1):
            runs = len(scores)
            residuals = scores - scores.mean(axis=0) - scores.mean(axis=1, keepdims=True) + scores.mean()
            over_items -= float(np.square(residuals).sum()) / ((runs - 1) * (items - 1)) / runs
            parts.append((moments(scores.mean(axis=1), scale)[1] / runs, runs - 1))
        parts.append((max(0.0, over_items) / items, items - 1))
        if not (variance := sum(part for part, _ in parts)):
            raise Undefined("the difference is the same for every run and item")
        df = satterthwaite(parts)
        spreads = [float(scores.mean(axis=1).std(ddof=1)) if len(scores) > 1 else None for scores in (first, second)]
        found = wald_finding(MEAN_DIFFERENCE, Contrast(gap, math.sqrt(variance), df), None, question)
        return found._replace(n=(len(first), len(second)), details={"items": items, "run_sds": spreads})
