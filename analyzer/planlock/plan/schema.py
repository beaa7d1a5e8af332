"""The plan language, format 1. Hashes depend on it: declare a new key with `added`."""

import itertools
import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    field_validator,
    model_validator,
)
from pydantic_core import PydanticCustomError

from planlock.core.digest import digest
from planlock.core.errors import suggestion
from planlock.core.fields import (
    HASHED,
    Alternative,
    Count,
    Names,
    Probability,
    RelativePath,
    Size,
    Strict,
    Text,
    added,
    as_list,
    distinct,
    expand_ranges,
)
from planlock.core.release import FORMAT
from planlock.methods.capabilities import (
    CallsCode,
)
from planlock.plan.data_schema import Data, Files, Join, Step
from planlock.plan.hypothesis import Hypothesis
from planlock.stats.anytime import LEAST_MONITORED
from planlock.stats.corrections import CORRECTIONS
from planlock.stats.looks import Schedule, Spending

MOST_DRAWS, MOST_SEEDS, MOST_LOOKS = 10_000_000, 100_000, 20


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


def _looks(given: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    if given == "anytime":
        return given
    if len(as_list(given)) > MOST_LOOKS:
        raise ValueError(f"Plan at most {MOST_LOOKS} looks, or write looks: anytime.")
    try:
        return validate(as_list(given))
    except ValidationError:
        raise ValueError("List the units at each look, as whole numbers without commas, or write anytime.") from None


class SamplePlan(Strict):
    n: Bounds | None = None
    collected: Bounds | None = None
    per_group: Bounds | None = None
    seeds: Seeds | None = None
    looks: Annotated[tuple[Size, ...] | Literal["anytime"], WrapValidator(_looks)] = ()
    spending: Spending | None = None
    order_by: Text | None = None
    events: Text | None = added(None)  # the column whose events the looks count, in place of units
    rationale: Text | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not (self.n or self.collected or self.per_group or self.seeds or self.looks):
            raise ValueError("Give one of n, collected, per_group, seeds and looks.")
        if self.looks == "anytime":
            return self._monitored()
        if self.events:
            self._require_event_driven()
        elif len({bool(self.looks), bool(self.spending), bool(self.order_by)}) > 1:
            raise ValueError("Planned looks need all three of looks, spending (obrien_fleming or pocock) and order_by.")
        if list(self.looks) != sorted(set(self.looks)):
            raise ValueError("List the looks in rising order, each once.")
        if any(later - earlier < self.looks[-1] / 200 for earlier, later in itertools.pairwise(self.looks)):
            raise ValueError(
                "Two looks are too close for their boundaries to be computed. Space them by 0.5% of the last."
            )
        return self

    def _require_event_driven(self) -> None:
        size = self.n or self.collected
        if not (self.looks and self.spending and size) or self.order_by:
            raise ValueError("Looks at events need looks, spending, and n or collected. They take no order_by.")
        if self.last_look > size[1]:
            raise ValueError("The last look has more events than the sample has units.")

    def _monitored(self) -> Self:
        if not (self.n and self.n[0] == self.n[1] and self.order_by) or self.spending or self.events:
            raise ValueError("Looks at any time need n, as one number, and order_by. They take no spending or events.")
        if self.n[0] < LEAST_MONITORED:
            raise ValueError(f"Looks at any time need at least {LEAST_MONITORED} units. Plan looks at fixed sizes.")
        return self

    @property
    def planned_looks(self) -> tuple[int, ...]:
        """The units or events at each; none for looks at any time."""
        return () if self.looks == "anytime" else self.looks

    @property
    def horizon(self) -> int | None:
        """The units at which looks at any time end."""
        return self.n[1] if self.looks == "anytime" and self.n else None

    @property
    def last_look(self) -> int:
        """The units or events at which looking ends; 0 where the data are analysed once."""
        return self.horizon or max(self.planned_looks, default=0)

    def schedule(self, alternative: Alternative) -> Schedule:
        """Of the planned looks."""
        assert self.spending
        fractions = tuple(units / self.last_look for units in self.planned_looks)
        return Schedule(fractions, self.spending, 2 if alternative == "two_sided" else 1)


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


class ConclusionLine(Strict):
    """Of a conclusion. The first that holds decides."""

    when: Text | None = None
    then: Text
    gate: Literal["open"] | None = None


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
    conclusions: dict[Text, Annotated[tuple[ConclusionLine, ...], Field(min_length=1)]] = added({})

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

    @field_validator("hypotheses", "families", "registration", "conclusions")
    @classmethod
    def _in_natural_order(cls, named: dict[str, Any]) -> dict[str, Any]:
        return {name: named[name] for name in sorted(named, key=natural)}

    def canonical(self) -> dict[str, Any]:
        return self.model_dump(mode="json", context=HASHED)

    def members(self, family: str) -> Sequence[str]:
        """The hypotheses of a family, in its order if it has one."""
        own = [name for name, hypothesis in self.hypotheses.items() if hypothesis.family == family]
        return self.families[family].order or own

    def hash(self) -> str:
        return digest(self.canonical())

    def only_estimates(self, hypothesis: Hypothesis) -> bool:
        """Whether it has no p: an estimate, or a sensitivity analysis of one."""
        return "estimate" in (hypothesis.role, self.hypotheses.get(hypothesis.of or "", hypothesis).role)

    def allows_for_looks(self, hypothesis: Hypothesis) -> bool:
        """Whether its p and interval do. A check's and an estimate's are those of one analysis."""
        return bool(self.sample.looks) and hypothesis.role != "check" and not self.only_estimates(hypothesis)

    def family_of(self, hypothesis: Hypothesis) -> Family | None:
        """Whose alpha it is judged at. A sensitivity analysis takes that of its hypothesis, and is no member."""
        parent = self.hypotheses.get(hypothesis.of or "", hypothesis)
        return self.families.get(parent.family or "")

    def steps(self) -> list[Step]:
        """Of the data, and then of each hypothesis."""
        return [*self.data.prepare, *(step for hypothesis in self.hypotheses.values() for step in hypothesis.prepare)]

    def joins(self) -> list[Join]:
        return [step.join for step in self.steps() if step.join]

    def files(self) -> list[Files]:
        return [self.data, *self.joins()]

    def coded_tests(self) -> list[tuple[str, CallsCode]]:
        """Those that call the user's code, each after its reference."""
        tests = (test for hypothesis in self.hypotheses.values() for test in hypothesis.tests)
        return [(name, test) for test in tests if isinstance(test, CallsCode) and (name := test.code_reference())]

    def code_references(self) -> list[str]:
        return sorted({reference for reference, _ in self.coded_tests()})

    def analysis_code(self) -> set[str]:
        return {file for _, test in self.coded_tests() for file in test.code_files()}

    def code_files(self) -> list[str]:
        """What is hashed into the lock, relative to the plan."""
        return sorted(self.analysis_code().union(self.collect.code if self.collect else ()))


def as_name(text: str) -> str:
    return re.sub(r"[^\w.-]+|\.(?=\.|lock$|$)", "-", text).strip("-.") or "plan"
