"""What a report calls the things that it counts."""

from collections.abc import Sequence
from typing import NamedTuple

from planlock.plan.schema import Plan

# A column of one of these names says itself what its values stand for.
PLURALS = {"person": "people", "child": "children", "query": "queries", "mouse": "mice", "dataset": "data sets"} | {
    noun: f"{noun}s"
    for noun in [
        "seed",
        "run",
        "item",
        "task",
        "question",
        "document",
        "image",
        "prompt",
        "problem",
        "segment",
        "sentence",
        "fold",
        "benchmark",
        "participant",
        "subject",
        "patient",
        "respondent",
        "student",
        "user",
        "visitor",
        "customer",
        "household",
        "school",
        "site",
        "cluster",
        "session",
        "trial",
    ]
}
SINGULARS = {plural: singular for singular, plural in PLURALS.items() if not plural.endswith(" sets")}


class Noun(NamedTuple):
    plural: str

    @property
    def singular(self) -> str:
        return SINGULARS.get(self.plural) or self.plural.removesuffix("s")

    def counted(self, number: int) -> str:
        return f"{number:,} {self.singular if number == 1 else self.plural}"


OBSERVATIONS = Noun("observations")


def of_column(name: str) -> Noun | None:
    stem = name.lower().removesuffix("id").rstrip("_ ") or name
    return Noun(PLURALS[stem]) if stem in PLURALS else None


def of_unit(plan: Plan, unit: Sequence[str]) -> Noun:
    if plan.data.unit_label and tuple(unit) == plan.data.unit:
        return Noun(plan.data.unit_label)
    if not unit:
        return OBSERVATIONS
    named = list(map(of_column, unit))
    if len(named) > 1 and all(named) and Noun("seeds") in named:
        return Noun(f"{'-by-'.join(noun.singular for noun in named if noun)} combinations")
    return (named[0] if len(unit) == 1 else None) or Noun("cases")
