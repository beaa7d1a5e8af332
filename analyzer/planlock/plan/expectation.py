"""What a hypothesis expects, for its power and its rehearsal. Hashes depend on it: declare a new key with `added`."""

import math
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from planlock.core.fields import Names, Positive, Size, Strict, Text, added, as_list
from planlock.fitting.terms import split_term

RATIOS = "hazard_ratio", "rate_ratio", "odds_ratio"


class Expectation(Strict):
    effect: float | None = None
    proportions: Annotated[tuple[Annotated[float, Field(ge=0, le=1)], ...], BeforeValidator(as_list)] = ()
    sd: Positive | dict[Text, Annotated[float, Field(ge=0)]] | None = None  # of a row, or of each random effect
    within: Names = ()  # for a model of repeated rows: the factors that vary within a unit
    rows: Size | None = None  # and a unit's rows at each of their levels
    hazard_ratio: Positive | None = added(None)
    rate_ratio: Positive | None = added(None)
    odds_ratio: Positive | None = added(None)
    events: Annotated[float, Field(gt=0, le=1)] | None = added(None)  # the share of units that have one
    mean: Positive | None = added(None)  # the baseline's count, or its chance
    groups: dict[Text, Annotated[Size, Field(ge=2)]] = added({})  # how many each grouping has
    nested: Names = added(())  # the groupings that hold whole units; the others cross them

    @classmethod
    def longhand(cls, given: Any) -> Any:
        return given if isinstance(given, dict) else {"effect": given}

    @model_validator(mode="after")
    def _one(self) -> Self:
        if (self.effect is not None) + bool(self.proportions) + len(self.ratios) != 1:
            raise ValueError(
                "Give one of {effect: 0.5}, {proportions: [0.87, 0.85]}, hazard_ratio, rate_ratio and odds_ratio."
            )
        return self

    @property
    def ratios(self) -> dict[str, float]:
        return {name: ratio for name in RATIOS if (ratio := getattr(self, name))}

    @property
    def size(self) -> float | None:
        """The effect, or the logarithm of the ratio."""
        return next(map(math.log, self.ratios.values()), self.effect)

    @property
    def spreads(self) -> dict[frozenset[str], float]:
        """By the grouping, with the columns of a slope; or by `residual`."""
        return {frozenset(split_term(name)): sd for name, sd in self.sd.items()} if isinstance(self.sd, dict) else {}

    @property
    def row_sd(self) -> float | None:
        """The standard deviation that `effect` is measured in: that of the residual and the intercepts together."""
        if not isinstance(self.sd, dict):
            return self.sd
        return math.hypot(*(sd for names, sd in self.spreads.items() if len(names) == 1)) or None

    def __hash__(self) -> int:
        return hash(self.model_dump_json())
