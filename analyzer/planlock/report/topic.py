"""One hypothesis with its results, and the names that prose, tables and figures call its parts by."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from planlock.core.quantities import quantity
from planlock.core.results import Comparison, Estimate, Results, Verdict
from planlock.plan.data_schema import Column
from planlock.plan.schema import Family, Hypothesis, Plan
from planlock.plan.steps import Catalog, Misfit, columns_after_all
from planlock.report.numbers import NumberFormat
from planlock.stats.corrections import CORRECTIONS


@dataclass(frozen=True)
class Topic:
    id: str
    hypothesis: Hypothesis
    family: Family
    columns: Catalog
    comparisons: Sequence[Comparison]
    verdict: Verdict
    looks: tuple[int, ...] = ()
    exploratory: bool = False
    on_frame: bool = False  # explored on a data frame, and not on the plan's files

    @property
    def alpha(self) -> float:
        return self.family.alpha

    @property
    def null(self) -> float:
        return self.hypothesis.null_value or 0.0

    @cached_property
    def computed(self) -> list[Comparison]:
        return [one for one in self.comparisons if one.estimate]

    def label(self, column: str) -> str:
        return self.columns.get(column, Column(type="text")).label or column

    def term(self, term: str | None) -> str:
        return " × ".join(map(self.label, term.split(":"))) if term else ""

    def level(self, column: str, level: str) -> str:
        """A bare number means nothing without its column."""
        return f"{self.label(column)} {level}" if level.replace(".", "").lstrip("-").isdigit() else level

    def groups(self, comparison: Comparison) -> list[str]:
        return [self.level(self.hypothesis.by[0], level) for level in comparison.groups]

    def slice(self, comparison: Comparison) -> str:
        return ", ".join(self.level(column, comparison.slice[column]) for column in self.hypothesis.slices)

    def _parts(self, comparison: Comparison) -> list[str]:
        pair = " vs ".join(self.groups(comparison)) if self.hypothesis.compare and self.hypothesis.compare.pairs else ""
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

    def scale(self, comparisons: Sequence[Comparison], *, effects: bool = False) -> NumberFormat:
        quantities: list[Estimate] = [
            found for one in comparisons if (found := one.effect if effects else one.estimate)
        ]
        column = self.columns.get(comparisons[0].outcome)
        return NumberFormat.of(
            quantities, comparisons[0].binary, column.units if column else None, 0.0 if effects else self.null
        )

    def references(self, found: Estimate, *, effects: bool = False) -> tuple[float, list[float]]:
        """The null, and the smallest effects or margins, on the scale of this quantity."""
        kind, smallest = quantity(found.name), self.hypothesis.smallest_effect
        null = 1.0 if kind.ratio else 0.0 if effects or not kind.signed else self.null
        size = smallest and (smallest.effect if effects else smallest.estimate)
        signs = {"greater": [1], "less": [-1]}.get(self.hypothesis.alternative, [1, -1]) if kind.signed else [1]
        marks = [size**sign if kind.ratio else null + sign * size for sign in signs] if size else []
        return null, marks + ([] if effects else list(self.hypothesis.margin))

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


def topics(plan: Plan, results: Results, hypotheses: dict[str, Hypothesis] | None = None) -> list[Topic]:
    """`hypotheses` are those of an exploration."""
    prepared, by_id = columns_after_all(plan.data.prepare, plan.data.columns), dict[str, list[Comparison]]()
    for comparison in results.comparisons:
        by_id.setdefault(comparison.hypothesis, []).append(comparison)
    made = []
    for judged in results.hypotheses:
        hypothesis = (hypotheses or plan.hypotheses)[judged.id]
        try:
            columns = columns_after_all(hypothesis.prepare, prepared)
        except Misfit:  # an exploration may have had further columns
            columns = prepared
        strictest = Family(alpha=min(family.alpha for family in plan.families.values()))
        family = strictest if hypotheses else plan.families.get(hypothesis.family or "", Family(correction="none"))
        looks = plan.sample.looks if hypothesis.role == "test" and not hypotheses else ()
        made.append(
            Topic(judged.id, hypothesis, family, columns, by_id[judged.id], judged.verdict, looks, bool(hypotheses))
        )
    return made
