"""A hypothesis, as a plan has it. Hashes depend on it: declare a new key with `added`."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    SerializeAsAny,
    SerializerFunctionWrapHandler,
    field_serializer,
    field_validator,
    model_validator,
)

from planlock.core.errors import suggestion
from planlock.core.fields import (
    Alternative,
    Direction,
    Names,
    Positive,
    Role,
    Strict,
    Text,
    added,
    as_list,
    distinct,
    expand_ranges,
)
from planlock.methods.base import Test
from planlock.methods.capabilities import (
    HasEstimands,
    SimultaneousPairs,
    arrival_column,
    code_reference,
    is_signed,
    resamples,
    terms_of,
)
from planlock.methods.designs import Design
from planlock.methods.registry import called, catalogue, named
from planlock.plan.data_schema import Column, Steps
from planlock.plan.expectation import Expectation
from planlock.stats.estimand import SPREAD

TRIGGERS = "small_expected_counts", "not_computable", "singular_fit"


def _test(given: Any) -> Test:
    if isinstance(given, Test):
        return given
    options = given if isinstance(given, dict) else {"name": given}
    name = options.get("name")
    if not isinstance(name, str):
        raise ValueError("Name the test: write its name, or {name: NAME, option: value}.")
    if not (test := named(name.strip())):
        hint = f"Here it is called {called(name)}." if called(name) else suggestion(name, catalogue())
        raise ValueError(f"There is no test called '{name}'. {hint}")
    return test.model_validate(options)


AnyTest = Annotated[SerializeAsAny[Test], BeforeValidator(_test)]


class Compare(Strict):
    """Checking the plan rewrites `each_vs` and `all_pairs` as pairs, and named weights as lists."""

    pairs: tuple[Annotated[tuple[Text, Text], AfterValidator(distinct)], ...] = ()
    levels: Names = ()
    each_vs: str = ""  # not None, so that a level may be called null
    all_pairs: bool = False
    contrasts: dict[Text, tuple[float, ...] | dict[Text, float]] = added({})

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
    when: Text  # one of TRIGGERS, or a condition on checks
    test: AnyTest

    @property
    def condition(self) -> str | None:
        return None if self.when in TRIGGERS else self.when


def _steps(given: Any) -> Any:
    return () if given in ("null", "~") else as_list(given)


def _spaced(given: Any) -> Any:
    """`mean-sd` as `mean - sd`."""
    named = {name.replace(" ", ""): name for name in SPREAD}
    return [named.get(str(value).replace(" ", "").lower(), value) for value in as_list(given)]


def _how_many(given: Any) -> Any:
    if given in ("all", "any"):
        return given
    if not str(given).isdecimal() or not 0 < len(str(given).lstrip("0")) < 10:
        raise ValueError("Write all, any, or how many of the comparisons must be supported.")
    return int(given)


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
    require: Annotated[Literal["all", "any"] | int, BeforeValidator(_how_many)] = "all"
    fallback: Annotated[tuple[Fallback, ...], BeforeValidator(_steps)] = ()
    expect: Expectation | None = None
    direction: Direction | None = added(None)
    criterion: Text | None = added(None)
    only_if: Text | None = added(None)
    of: Text | None = added(None)
    subgroups: Names = added(())
    at: dict[Text, Annotated[Names, BeforeValidator(_spaced)]] = added({})
    scale: Literal["link", "response"] = added("link")

    @field_serializer("fallback", mode="wrap")
    def _one_step_alone(self, steps: tuple[Fallback, ...], dump: SerializerFunctionWrapHandler) -> Any:
        """The hashed form has no list where there is no ladder."""
        dumped = dump(steps)
        return dumped if len(steps) > 1 else next(iter(dumped), None)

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
        return [self.test, *(step.test for step in self.fallback)]

    @property
    def decides(self) -> bool:
        """Whether it is a test, or an estimate with a criterion: what the gate rests on."""
        return self.role == "test" or (self.role == "estimate" and self.criterion is not None)

    @property
    def is_judged(self) -> bool:
        """Whether it can be supported."""
        return self.decides or self.role == "sensitivity"

    @property
    def analysis(self) -> dict[str, Any]:
        """Its keys, without those that change no result."""
        return self.model_dump(exclude={"claim", "rationale", "expect"})

    @property
    def side(self) -> str | None:
        """The predicted sign, `greater` or `less`, whether the p is one-sided or not."""
        return next((side for side in (self.alternative, self.direction) if side in ("greater", "less")), None)

    def expected_size(self, expect: Expectation) -> float | None:
        """In the predicted direction, however its sign was typed. Against a margin, the sign is kept."""
        falls = self.side == "less" and not (self.null_value and self.by)
        return -abs(expect.size) if falls and expect.size else expect.size

    @property
    def undirected(self) -> bool:
        """Whether a result of either sign is supported, without the plan's having said so."""
        says = self.direction or self.criterion or self.alternative != "two_sided"
        return self.is_judged and not says and any(map(is_signed, self.tests))

    @property
    def conditions(self) -> dict[str, str]:
        """Those that it has on other hypotheses, by their key."""
        steps = {self.fallback_key(index) + ".when": step.condition for index, step in enumerate(self.fallback)}
        return {key: condition for key, condition in ({"only_if": self.only_if} | steps).items() if condition}

    def fallback_key(self, index: int) -> str:
        return f"fallback.{index}" if len(self.fallback) > 1 else "fallback"

    @property
    def terms(self) -> tuple[str, ...]:
        """The terms that it tests, or else the named contrasts or the slope."""
        if not self.contrasting:
            return terms_of(self.test)
        return tuple(sorted(self.compare.contrasts)) if self.compare else self.by

    @property
    def contrasting(self) -> bool:
        """Whether it compares the marginal means of a model, which is fitted to all the rows."""
        return bool(self.by) and isinstance(self.test, HasEstimands)

    @property
    def parted_by(self) -> tuple[str, ...]:
        """The columns that part its rows into groups."""
        return () if self.contrasting else self.by

    @property
    def all_pairs_of(self) -> tuple[str, ...]:
        """The levels, where it compares each with every other."""
        pairs = self.compare.pairs if self.compare else ()
        levels = tuple(dict.fromkeys(level for pair in pairs for level in pair))
        return levels if 2 * len(set(map(frozenset, pairs))) == len(levels) * (len(levels) - 1) else ()

    def grouping(self, columns: Mapping[str, Column]) -> str | None:
        """The column whose levels are its groups: its first `by`, or the first category of a model's tested terms."""
        if self.test.process().opponent:  # a contest belongs to two levels
            return None
        tested = (name for term in self.test.process().effects for name in term)
        return next((name for name in (*self.by, *tested) if name in columns and columns[name].groups), None)

    @property
    def arrival_column(self) -> str | None:
        """The column that a sequential test follows."""
        return arrival_column(self.test)

    @property
    def corrects_itself(self) -> bool:
        return isinstance(self.test, SimultaneousPairs)

    @property
    def calls_code(self) -> bool:
        return any(map(code_reference, self.tests))

    @property
    def resamples(self) -> bool:
        return any(map(resamples, self.tests))

    @property
    def slices(self) -> dict[str, tuple[str, ...]]:
        return {column: levels for entry in self.for_each for column, levels in entry.items()}

    @property
    def repeated_over(self) -> dict[str, tuple[str, ...]]:
        """The columns in a result's `slice`, with their values."""
        return self.slices | dict(sorted(self.at.items()))

    @property
    def bounds(self) -> tuple[float, float] | None:
        return (self.margin[0], self.margin[-1]) if self.margin else None
