"""The values that a comparison is computed on."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from planlock.stats.estimand import Estimand

Array = NDArray[Any]


class Undefined(Exception):
    """The statistic does not exist for these data. The message says why."""


@dataclass(slots=True)
class Group:
    """Complete rows of one group. Columns that are not numbers hold codes into `Sample.levels`."""

    y: Array
    columns: Mapping[str, Array] = field(default_factory=dict)
    unit: Array | None = None
    cluster: Array | None = None
    strata: Array | None = None


@dataclass(slots=True)
class Sample:
    """The values of one comparison. In a matched design, row i of every group is the same unit."""

    groups: Sequence[Group]  # the very same object, in comparisons that can share a fit
    outcome: str = "y"
    names: tuple[str, ...] = ()
    matched: bool = False
    levels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    factors: Mapping[str, Sequence[str]] = field(default_factory=dict)  # the planned levels of `by`, or of predictors
    pair: tuple[int, int] = (0, 1)  # the groups to report, for a test that needs the others too
    term: str = ""
    binary: Collection[str] = ()  # the further columns that hold only 0 and 1
    table: bytes = b""  # all of its rows as CSV, for a script
    estimand: Estimand | None = None  # what a model is asked, where that is not its term

    @property
    def ys(self) -> list[Array]:
        return [group.y for group in self.groups]

    @property
    def differences(self) -> Array:
        """The first group minus the second, pair by pair; one sample's own values."""
        return self.groups[0].y - self.groups[1].y if self.matched else self.groups[0].y

    def require(self, least: int) -> None:
        for index, group in enumerate(self.groups):
            if (size := len(group.y)) < least:
                who = f"group {self.names[index]}" if self.names and not self.matched else "the sample"
                what = "complete pairs" if self.matched else "observations"
                if not size:
                    raise Undefined(f"{who} has no {what}")
                raise Undefined(f"{who} has too few {what} ({size}, where the test needs {least})")
