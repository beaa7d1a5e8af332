"""One hypothesis with its results, and the names that prose, tables and figures call its parts by."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from planlock.core.quantities import Kind
from planlock.core.results import Comparison, Estimate, HypothesisVerdict, Verdict, passes
from planlock.core.summaries import FittedModel
from planlock.fitting.terms import split_sum
from planlock.methods.capabilities import External
from planlock.methods.registry import quantity
from planlock.plan.data_schema import Column
from planlock.plan.hypothesis import Hypothesis
from planlock.plan.schema import Family
from planlock.plan.steps import Catalog
from planlock.report.nouns import Noun
from planlock.report.numbers import NumberFormat
from planlock.report.style import APA, Style
from planlock.stats.corrections import CORRECTIONS

MOST_IN_PROSE = 3
YES_OR_NO = {"1": "yes", "0": "no"}


@dataclass(frozen=True)
class Topic:
    id: str
    hypothesis: Hypothesis
    family: Family
    columns: Catalog
    recorded: Sequence[Comparison]
    judged: HypothesisVerdict
    noun: Noun  # for its units
    style: Style = APA
    fits: Sequence[FittedModel] = ()
    file: str = ""  # what the files of its tables are named after
    horizon: int | None = None  # of looks at any time
    looks: tuple[int, ...] = ()
    counts_events: bool = False  # its looks do
    exploratory: bool = False
    subgroups: Sequence[Comparison] = ()  # the estimates in each level, and the tests of their being equal
    undirected_ids: Collection[str] = ()  # the plan's hypotheses that a result of either sign supports
    amended: bool = False  # its analysis changed after the data had arrived
    earlier_version: int | None = None  # of the plan, where it was explored under one
    on_earlier_data: bool = False  # explored before the files took their present values
    on_frame: bool = False  # explored on a data frame, and not on the plan's files

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """As readers know them: a ratio, where the record has its logarithm."""
        return list(map(as_reported, self.recorded))

    @property
    def verdict(self) -> Verdict:
        return self.judged.verdict

    @property
    def alpha(self) -> float:
        return self.family.alpha

    @property
    def null(self) -> float:
        return self.hypothesis.null_value or 0.0

    def as_shown(self, planned: float, estimate: Estimate) -> float:
        """A null, a margin or a bound, on the scale of this estimate."""
        return math.exp(planned) if quantity(estimate.name).kind is Kind.RATIO and not self.scripted else planned

    def no_effect(self, estimate: Estimate) -> float:
        measure = quantity(estimate.name)
        exponentiated = measure.kind is Kind.RATIO and not self.scripted
        return math.exp(self.null) if exponentiated else measure.no_effect(self.null)

    def rejects(self, comparison: Comparison) -> bool:
        """Whether it is statistically significant, by the p that judges it."""
        return passes(comparison.p_adjusted or comparison.p or 1.0, self.alpha)

    def fit(self, comparison: Comparison) -> FittedModel | None:
        own = (fit for fit in self.fits if fit.outcome == comparison.outcome)
        return next((fit for fit in own if fit.slice.items() <= comparison.slice.items()), None)

    @property
    def undirected(self) -> bool:
        """Whether its verdicts say only that there is a difference, of either sign."""
        return any(comparison.undirected for comparison in self.comparisons)

    @property
    def tabled(self) -> bool:
        """Whether its comparisons are too many for prose."""
        return len(self.comparisons) > (2 if self.style.tables_first else MOST_IN_PROSE)

    @property
    def look_noun(self) -> Noun:
        """For what its planned looks count."""
        return Noun("events") if self.counts_events else self.noun

    @property
    def over_seeds(self) -> bool:
        return self.noun.plural in ("seeds", "runs")

    @property
    def guards(self) -> bool:
        """Whether it tests non-inferiority: a one-sided null that lies on the far side of no difference."""
        beyond = {"less": self.null > 0, "greater": self.null < 0}.get(self.hypothesis.alternative, False)
        return beyond and (self.pairs or bool(self.hypothesis.terms))

    @property
    def simultaneous(self) -> bool:
        """Whether its intervals cover their family together."""
        return (
            bool(self.hypothesis.family and self.family.intervals == "simultaneous") or self.hypothesis.corrects_itself
        )

    @property
    def scripted(self) -> bool:
        return isinstance(self.hypothesis.test, External)

    @property
    def pairs(self) -> bool:
        """Whether each comparison is of two groups."""
        return bool(self.hypothesis.compare and self.hypothesis.compare.pairs)

    @cached_property
    def computed(self) -> list[Comparison]:
        return [comparison for comparison in self.comparisons if comparison.estimate]

    def label(self, column: str) -> str:
        return self.columns.get(column, Column(type="text")).label or column

    def term(self, term: str | None) -> str:
        if self.scripted or (self.hypothesis.contrasting and self.hypothesis.compare):
            return term or ""  # a name, and no column
        return " + ".join(" × ".join(map(self.label, part)) for part in split_sum(term)) if term else ""

    def level(self, column: str, level: str) -> str:
        """A bare number means nothing without its column."""
        return f"{self.label(column)} {level}" if level.replace(".", "").lstrip("-").isdigit() else level

    def contrast(self, comparison: Comparison) -> str:
        """Which level minus which a coefficient is, such as "drug minus placebo"."""
        kind = comparison.estimate and quantity(comparison.estimate.name).kind
        if self.scripted or kind not in (Kind.COEFFICIENT, Kind.RATIO):
            return ""
        named = (name for name in (comparison.term or "").split(":") if name in self.columns)
        declared = {name: list(self.columns[name].levels or ()) for name in named}
        levels = comparison.details.get("levels") or {name: pair for name, pair in declared.items() if len(pair) == 2}
        return "; ".join((" vs " if kind is Kind.RATIO else " minus ").join(pair) for pair in levels.values())

    def groups(self, comparison: Comparison) -> list[str]:
        return [self.level(self.hypothesis.by[0], level) for level in comparison.groups]

    def subset(self, comparison: Comparison) -> str:
        """The levels that its rows have."""
        return ", ".join(self.level(column, comparison.slice[column]) for column in self.hypothesis.slices)

    def slice(self, comparison: Comparison) -> str:
        return ", ".join(filter(None, [self.subset(comparison), *self.at(comparison)]))

    def at(self, comparison: Comparison) -> list[str]:
        """The values of other predictors at which a model is asked, such as "at age 30"."""
        spread = {
            "mean": "at the mean {}",
            "mean - sd": "one SD below the mean {}",
            "mean + sd": "one SD above the mean {}",
        }
        phrases = []
        for column in sorted(self.hypothesis.at):
            value, numeric = comparison.slice[column], not self.columns[column].groups
            named = spread[value].format(self.label(column)) if numeric and value in spread else ""
            phrases.append(named or f"at {self.label(column)} {value}")
        return phrases

    def subgroup(self, comparison: Comparison) -> str:
        column = comparison.subgroup
        if not column:
            return "overall"
        level = comparison.slice[column]
        binary = column in self.columns and self.columns[column].type == "binary"
        return f"{self.label(column)}: {YES_OR_NO[level] if binary else level}"

    def _parts(self, comparison: Comparison) -> list[str]:
        pair = " vs ".join(self.groups(comparison)) if self.pairs else ""
        return [self.label(comparison.outcome), self.slice(comparison), pair, self.term(comparison.term)]

    @cached_property
    def _varying(self) -> list[bool]:
        return [len(set(parts)) > 1 for parts in zip(*map(self._parts, self.comparisons), strict=True)]

    def title(self, comparison: Comparison) -> str:
        """What tells it from the other comparisons of this hypothesis."""
        parts = self._parts(comparison)
        return ", ".join(part for part, varies in zip(parts, self._varying, strict=True) if varies) or self.common

    @cached_property
    def common(self) -> str:
        """What all its comparisons share."""
        parts = zip(self._parts(self.comparisons[0]), self._varying, strict=True)
        return ", ".join(part for part, varies in parts if part and not varies)

    @cached_property
    def on_one_scale(self) -> bool:
        """Whether its estimates are of one quantity in the same units, so that they can be ranked."""
        computed = self.computed
        units = {getattr(self.columns.get(comparison.outcome), "units", None) for comparison in computed}
        kinds = {(each.estimate and each.estimate.name, each.binary, each.term) for each in computed}
        outcomes = len({comparison.outcome for comparison in computed})
        return len(kinds) == len(units) == 1 and (outcomes in (1, len(computed)) or computed[0].binary)

    @cached_property
    def order(self) -> str:
        """Which group comes first in its estimates, such as "drug minus placebo"."""
        estimate = self.computed[0].estimate if self.computed else None
        signs = {Kind.DIFFERENCE: "minus", Kind.COEFFICIENT: "minus", Kind.RATIO: "vs", Kind.SHARE_OF_PAIRS: "above"}
        if not (self.pairs and estimate and (sign := signs.get(quantity(estimate.name).kind))):
            return ""
        alike = len({comparison.groups for comparison in self.comparisons}) == 1
        return f" {sign} ".join(self.groups(self.comparisons[0]) if alike else ["first", "second"])

    def scale(self, comparisons: Sequence[Comparison], *, effects: bool = False) -> NumberFormat:
        quantities: list[Estimate] = [
            found for comparison in comparisons if (found := comparison.effect if effects else comparison.estimate)
        ]
        column = self.columns.get(comparisons[0].outcome)
        units = column.units if column else None
        scale = NumberFormat.of(quantities, comparisons[0].binary, units, 0.0 if effects else self.null)
        if not (effects or self.tabled) and self.on_one_scale:  # one paragraph keeps one precision
            alike = (
                each.estimate for each in self.computed if each.estimate and each.estimate.name == quantities[0].name
            )
            others = (NumberFormat.of([estimate], comparisons[0].binary, null=self.null).decimals for estimate in alike)
            scale = replace(scale, decimals=max([scale.decimals, *others]))
        return replace(scale, units=units or "") if quantities[0].name == "coefficient" else scale

    def references(self, found: Estimate, *, effects: bool = False) -> tuple[float, list[float]]:
        """The null, and the smallest effects or margins, on the scale of this quantity."""
        measure, smallest = quantity(found.name), self.hypothesis.smallest_effect
        null = measure.no_effect(0.0) if effects else self.no_effect(found)
        signs = {"greater": [1], "less": [-1]}.get(self.hypothesis.side or "", [1, -1]) if measure.signed else [1]
        marks = []
        if smallest and measure.kind is Kind.RATIO:
            size = smallest.effect or self.as_shown(smallest.estimate or 0.0, found)
            marks = [size**sign for sign in signs]
        elif smallest and (distance := smallest.effect if effects else smallest.estimate):
            marks = [null + sign * distance for sign in signs]
        return null, marks + [self.as_shown(end, found) for end in self.hypothesis.margin if not effects]

    def adjustment(self, comparison: Comparison) -> str | None:
        """How its p was adjusted; None where it was not."""
        size = comparison.family_size or 1
        if self.exploratory:
            return f"Holm-adjusted over all {size:,} comparisons on record" if size > 1 else None
        if own := comparison.details.get("own_correction"):
            return str(own)
        if size == 1 or self.family.correction == "none":
            return None
        return f"{CORRECTIONS[self.family.correction].label}-adjusted over {size:,} comparisons"


def as_reported(comparison: Comparison) -> Comparison:
    estimate, effect = comparison.estimate, comparison.effect
    if estimate and effect and effect.value is not None and estimate.name == f"log_{effect.name}":
        return comparison.model_copy(update={"estimate": effect})
    return comparison
