"""The plan language, format 1. Hashes depend on it: declare a new key with `added`."""

import itertools
import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, SerializeAsAny, field_validator, model_validator
from pydantic_core import PydanticCustomError

from planlock.core.digest import digest
from planlock.core.errors import suggestion
from planlock.core.fields import (
    HASHED,
    Alternative,
    Count,
    Names,
    Positive,
    Probability,
    Role,
    Strict,
    Text,
    as_list,
    distinct,
    expand_ranges,
)
from planlock.core.release import FORMAT
from planlock.methods.base import Test
from planlock.methods.capabilities import SimultaneousPairs, arrival_column, code_reference, resamples, terms_of
from planlock.methods.designs import Design
from planlock.methods.registry import catalogue
from planlock.plan.data_schema import Data, Files, Join, RelativePath, Step, Steps
from planlock.stats.corrections import CORRECTIONS
from planlock.stats.looks import Schedule, Spending

MOST_DRAWS, MOST_SEEDS, MOST_LOOKS = 10_000_000, 100_000, 20


def _test(given: Any) -> Test:
    if isinstance(given, Test):
        return given
    options = given if isinstance(given, dict) else {"name": given}
    name = options.get("name")
    if not isinstance(name, str):
        raise ValueError("Name the test: write its name, or {name: NAME, option: value}.")
    if name.strip() not in catalogue():
        raise ValueError(f"There is no test called '{name}'. {suggestion(name, catalogue())}")
    return catalogue()[name.strip()].model_validate(options)


def _bounds(given: Any) -> Any:
    if isinstance(given, list | tuple) and len(given) != 2:
        raise ValueError("Give a number or [min, max]. Write numbers without commas.")
    return given if isinstance(given, list | tuple) else [given, given]


def _ordered(bounds: tuple[Any, Any]) -> tuple[Any, Any]:
    if bounds[0] > bounds[1]:
        raise ValueError("Put the smaller number first.")
    return bounds


def natural(name: str) -> list[tuple[int, str]]:
    """Sorts H2 before H10."""
    return [
        (len(part.lstrip("0")), part) if index % 2 else (0, part) for index, part in enumerate(re.split(r"(\d+)", name))
    ]


AnyTest = Annotated[SerializeAsAny[Test], BeforeValidator(_test)]
Size = Annotated[Count, Field(ge=1)]
Bounds = Annotated[tuple[Size, Size], BeforeValidator(_bounds), AfterValidator(_ordered)]


class Seeds(Strict):
    """Either listed or drawn at the lock."""

    values: Annotated[tuple[Count, ...], BeforeValidator(expand_ranges), AfterValidator(distinct)] = ()
    count: Annotated[int, Field(ge=1, le=MOST_SEEDS)] | None = None

    @classmethod
    def longhand(cls, given: Any) -> Any:
        if isinstance(given, str) and ".." not in given:
            raise ValueError(f"Write [{given}] for that one seed, or {{count: {given}}} to have so many drawn.")
        return given if isinstance(given, dict) else {"values": given}

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if bool(self.values) == bool(self.count):
            raise ValueError("List the seeds, or write {count: N} to have them drawn.")
        return self

    def __len__(self) -> int:
        return self.count or len(self.values)


class SamplePlan(Strict):
    n: Bounds | None = None
    collected: Bounds | None = None
    per_group: Bounds | None = None
    seeds: Seeds | None = None
    looks: Annotated[tuple[Size, ...], BeforeValidator(as_list), Field(max_length=MOST_LOOKS)] = ()
    spending: Spending | None = None
    order_by: Text | None = None
    rationale: Text | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not (self.n or self.collected or self.per_group or self.seeds or self.looks):
            raise ValueError("Give one of n, collected, per_group, seeds and looks.")
        if len({bool(self.looks), bool(self.spending), bool(self.order_by)}) > 1:
            raise ValueError("Planned looks need all three of looks, spending (obrien_fleming or pocock) and order_by.")
        if list(self.looks) != sorted(set(self.looks)):
            raise ValueError("List the looks in rising order, each once.")
        if any(later - earlier < self.looks[-1] / 200 for earlier, later in itertools.pairwise(self.looks)):
            raise ValueError(
                "Two looks are too close for their boundaries to be computed. Space them by 0.5% of the last."
            )
        return self

    def schedule(self, alternative: Alternative) -> Schedule:
        """Of the planned looks."""
        assert self.spending
        fractions = tuple(units / self.looks[-1] for units in self.looks)
        return Schedule(fractions, self.spending, 2 if alternative == "two_sided" else 1)


class Compare(Strict):
    """Checking the plan rewrites the last two forms as the first or the second."""

    pairs: tuple[Annotated[tuple[Text, Text], AfterValidator(distinct)], ...] = ()
    levels: Names = ()
    each_vs: str = ""  # not None, so that a level may be called null
    all_pairs: bool = False

    @classmethod
    def longhand(cls, given: Any) -> Any:
        if given == "all_pairs" or isinstance(given, dict):
            return given if isinstance(given, dict) else {"all_pairs": True}
        if isinstance(given, str) and ".." not in given:
            raise ValueError("Write [a, b], a list of such pairs, all_pairs or {each_vs: control}.")
        return {"pairs" if any(isinstance(item, list | tuple) for item in as_list(given)) else "levels": given}


def _slices(given: Any) -> Any:
    """As a list of one-key mappings, since the order of keys is not part of a plan."""
    slices: list[dict[str, Any]] = []
    for item in as_list(given):
        if isinstance(item, dict):
            slices += [{column: item[column]} for column in sorted(item)]
        else:
            slices += [{column: []} for column in expand_ranges(item)]
    return slices


class SmallestEffect(Strict):
    estimate: Positive | None = None
    effect: Positive | None = None

    @classmethod
    def longhand(cls, given: Any) -> Any:
        return given if isinstance(given, dict) else {"estimate": given}

    @model_validator(mode="after")
    def _one(self) -> Self:
        if (self.estimate is None) == (self.effect is None):
            raise ValueError("Give a number in the estimate's units, or {effect: NUMBER}.")
        return self


class Fallback(Strict):
    when: Literal["small_expected_counts", "not_computable"]
    test: AnyTest


class Expectation(Strict):
    effect: float | None = None
    proportions: Annotated[tuple[Annotated[float, Field(ge=0, le=1)], ...], BeforeValidator(as_list)] = ()
    sd: Positive | None = None
    within: Names = ()  # for a model of repeated rows: the factors that vary within a unit
    rows: Size | None = None  # and a unit's rows at each of their levels

    @classmethod
    def longhand(cls, given: Any) -> Any:
        return given if isinstance(given, dict) else {"effect": given}

    @model_validator(mode="after")
    def _one(self) -> Self:
        if (self.effect is None) != bool(self.proportions):
            raise ValueError("Give either {effect: 0.5} or {proportions: [0.87, 0.85]}.")
        return self

    def directed(self, hypothesis: "Hypothesis") -> float | None:
        """The effect, in the predicted direction however its sign was typed. Against a margin, the sign is kept."""
        falls = hypothesis.alternative == "less" and not (hypothesis.null_value and hypothesis.by)
        return -abs(self.effect) if falls and self.effect else self.effect


class Hypothesis(Strict):
    """In a checked plan, every key that has a default holds it."""

    claim: Text
    test: AnyTest
    rationale: Text | None = None
    role: Role = "test"
    outcome: Names = ()
    by: Names = ()
    compare: Compare | None = None
    for_each: Annotated[tuple[dict[Text, Names], ...], BeforeValidator(_slices)] = ()
    where: Text | None = None
    prepare: Steps = ()
    unit: Names | None = None
    cluster: Names = ()
    strata: Names = ()
    alternative: Alternative = "two_sided"
    null_value: float | None = None
    margin: Annotated[tuple[float, ...], BeforeValidator(as_list)] = ()
    smallest_effect: SmallestEffect | None = None
    family: Text | None = None
    require: Literal["all", "any"] = "all"
    fallback: Fallback | None = None
    expect: Expectation | None = None

    @field_validator("margin")
    @classmethod
    def _number_or_bounds(cls, margin: tuple[float, ...]) -> tuple[float, ...]:
        if len(margin) > 2 or (len(margin) == 2 and margin[0] >= margin[1]) or (len(margin) == 1 and margin[0] <= 0):
            raise ValueError("A margin is a positive number, or [low, high]. Write decimals with a point, not a comma.")
        return margin

    @property
    def design(self) -> Design:
        grouped = [design for design in self.test.designs if (design is not Design.ONE) == bool(self.by)]
        return (grouped or self.test.designs)[0]

    @property
    def tests(self) -> list[Test]:
        return [self.test, self.fallback.test] if self.fallback else [self.test]

    @property
    def terms(self) -> tuple[str, ...]:
        return terms_of(self.test)

    @property
    def arrival_column(self) -> str | None:
        """The column that a sequential test follows."""
        return arrival_column(self.test)

    @property
    def corrects_itself(self) -> bool:
        return isinstance(self.test, SimultaneousPairs)

    @property
    def resamples(self) -> bool:
        return any(map(resamples, self.tests))

    @property
    def slices(self) -> dict[str, tuple[str, ...]]:
        return {column: levels for entry in self.for_each for column, levels in entry.items()}

    @property
    def bounds(self) -> tuple[float, float] | None:
        return (self.margin[0], self.margin[-1]) if self.margin else None


class Family(Strict):
    correction: str = "holm"
    alpha: Annotated[float, Field(gt=0, lt=0.5)] = 0.05
    intervals: Literal["individual", "simultaneous"] = "individual"
    order: Names = ()

    @field_validator("correction")
    @classmethod
    def _known(cls, name: str) -> str:
        if name not in CORRECTIONS:
            raise ValueError(f"There is no such correction. {suggestion(name, CORRECTIONS)}")
        return name


class Resampling(Strict):
    seed: Count = 0
    draws: Annotated[int, Field(ge=19, le=MOST_DRAWS)] | None = None


class Collect(Strict):
    command: Annotated[tuple[str, ...], Field(min_length=1)]
    code: Annotated[tuple[RelativePath, ...], BeforeValidator(as_list)] = ()

    @field_validator("command", mode="before")
    @classmethod
    def _a_list(cls, given: Any) -> Any:
        if not isinstance(given, list | tuple) or not all(isinstance(argument, str) for argument in given):
            raise ValueError(
                "No shell runs this. List its arguments, and quote placeholders: [python, train.py, '{seed}']."
            )
        return given


def _prose(given: Any) -> Any:
    """A list under a heading, such as the authors, is prose too."""
    if not isinstance(given, dict):
        return {"Notes": given}
    return {key: "; ".join(map(str, text)) if isinstance(text, list) else text or "" for key, text in given.items()}


class Plan(Strict):
    planlock: int
    title: Text
    name: Annotated[str, Field(max_length=100)] | None = None
    registration: Annotated[dict[Text, str], BeforeValidator(_prose)] = {}
    data: Data
    sample: SamplePlan
    primary_outcome: Text
    hypotheses: dict[Text, Hypothesis]
    families: Annotated[dict[Text, Family], Field(min_length=1)] = Field(default_factory=lambda: {"main": Family()})
    confidence: Annotated[Probability, Field(ge=0.5)] = 0.95
    resampling: Resampling = Field(default_factory=Resampling)
    collect: Collect | None = None

    @field_validator("planlock")
    @classmethod
    def _readable(cls, version: int) -> int:
        if version != FORMAT:
            fix = (
                "The plan is of a newer format: upgrade planlock." if version > FORMAT else f"Write planlock: {FORMAT}."
            )
            raise PydanticCustomError(
                "format", "This planlock reads format {known}. {fix}", {"known": FORMAT, "fix": fix}
            )
        return version

    @field_validator("name")
    @classmethod
    def _fit_for_git(cls, name: str | None) -> str | None:
        if name is not None and name != as_name(name):
            raise ValueError(f"A name becomes a folder and a git tag. Write it as {as_name(name)}.")
        return name

    @field_validator("hypotheses", "families", "registration")
    @classmethod
    def _in_natural_order(cls, named: dict[str, Any]) -> dict[str, Any]:
        return {name: named[name] for name in sorted(named, key=natural)}

    def canonical(self) -> dict[str, Any]:
        return self.model_dump(mode="json", context=HASHED)

    def hash(self) -> str:
        return digest(self.canonical())

    def steps(self) -> list[Step]:
        """Of the data, and then of each hypothesis."""
        return [*self.data.prepare, *(step for hypothesis in self.hypotheses.values() for step in hypothesis.prepare)]

    def joins(self) -> list[Join]:
        return [step.join for step in self.steps() if step.join]

    def files(self) -> list[Files]:
        return [self.data, *self.joins()]

    def code_references(self) -> list[str]:
        """The user's functions that it calls, as `file.py:function`."""
        named = (code_reference(test) for hypothesis in self.hypotheses.values() for test in hypothesis.tests)
        return sorted(set(filter(None, named)))

    def code_files(self) -> list[str]:
        """What is hashed into the lock, relative to the plan."""
        files = {reference.rpartition(":")[0] for reference in self.code_references()}
        return sorted(files.union(self.collect.code if self.collect else ()))


def as_name(text: str) -> str:
    return re.sub(r"[^\w.-]+|\.(?=\.|lock$|$)", "-", text).strip("-.") or "plan"
