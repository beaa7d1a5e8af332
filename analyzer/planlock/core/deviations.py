"""What differed from the plan."""

from collections.abc import Iterable
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict

from planlock.core.digest import digest

Timing = Literal["before_data", "after_data", "after_results"]
Kind = Literal[
    "plan_edited",
    "amended",
    "data_predates_lock",
    "data_changed",
    "sample_size",
    "seeds_missing",
    "seeds_unplanned",
    "levels_unplanned",
    "missing_values",
    "units_shared",
    "not_computed",
    "check_failed",
    "code_changed",
    "collection_repeated",
    "record_removed",
]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, ser_json_inf_nan="null")


NO_IMPACT = "No result depends on what changed."  # of an amendment of the title or the registration's prose


class Deviation(Frozen):
    id: str
    kind: Kind
    planned: str
    actual: str
    hypotheses: tuple[str, ...] = ()  # empty where it touches them all
    timing: Timing = "after_data"
    reason: str | None = None
    type: str | None = None
    impact: str | None = None

    @classmethod
    def of(cls, kind: Kind, facts: Any, planned: str, actual: str, hypotheses: Iterable[str] = ()) -> Self:
        """The id comes from the facts and not from the words, so an explanation outlives a change of wording."""
        name = f"{kind}-{digest([kind, facts])[:8]}"
        return cls(id=name, kind=kind, planned=planned, actual=actual, hypotheses=tuple(dict.fromkeys(hypotheses)))
