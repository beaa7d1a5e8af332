"""A question that is put to a fitted model in place of one of its terms."""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

SPREAD = {"mean - sd": -1, "mean": 0, "mean + sd": 1}  # a number's named values, in standard deviations from its mean


class Form(Enum):
    PAIR = auto()  # of marginal means, the first minus the second
    CONTRAST = auto()  # a weighted sum of them
    SLOPE = auto()  # along a number


class Estimand(NamedTuple):
    form: Form
    by: tuple[str, ...]
    at: Mapping[str, str]  # the values of other predictors, as typed
    cells: Sequence[tuple[str, ...]] = ()  # a level of each column in `by`
    weights: Sequence[float] = ()  # one for each cell
    response: bool = False  # whether it compares average predictions, on the outcome's own scale

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.by, *self.at)

    def points(self) -> list[dict[str, str]]:
        """Each cell's values of the predictors."""
        return [{**self.at, **dict(zip(self.by, cell, strict=True))} for cell in self.cells]
