"""What a result holds beside its estimate, statistic and p. Each test gives only the keys that apply to it."""

from typing import Literal

from pydantic import ConfigDict, with_config
from typing_extensions import TypedDict

Fallback = TypedDict("Fallback", {"from": str, "because": str})


class InterimLook(TypedDict):
    """What one planned look found. The interval is a repeated one, and the p allows for the looks before it."""

    estimate: float | None
    ci: list[float | None] | None
    p: float


class Decided(TypedDict):
    """The look at any time that first met its criterion, or went against its direction. Its verdict stands."""

    verdict: Literal["supported", "opposite"]
    units: int
    estimate: float | None
    ci: list[float | None] | None
    p: float
    p_adjusted: float | None


@with_config(ConfigDict(extra="allow"))  # a later release may say more
class Details(TypedDict, total=False):
    one_sided_bound: float | None
    floor_basis: str  # what keeps the p from being smaller
    p_from: Literal["exact", "permutation"]  # where the p is not that of the statistic's usual distribution
    large_enough: bool  # for the smallest effect of interest
    fallback: Fallback
    own_correction: str

    # Counts and ranks
    smallest_expected_count: float
    risk_ratio: float
    risk_ratio_ci: list[float]
    discordant: list[int]
    auc: float
    zero_differences: int

    # Resampling
    metric: str
    values: list[float | None]  # of each group
    averaged_over: Literal["strata", "clusters"]  # where a mean is not that of the rows
    interval: str
    draws: int
    arrangements: int
    signature: str  # sacreBLEU's
    threshold: float

    # Models
    adjusted_means: dict[str, float]
    levels: dict[str, list[str]]  # of each factor in the term: the first minus the second
    averaged: list[str]  # the columns that interact with the term, at whose average it holds
    at_zero: list[str]  # and those that are not centred
    observations: int
    groups: int
    random: str  # the structure, in lme4's notation
    singular_fit: bool
    items: int
    run_sds: list[float | None]  # of each system's run means
    r2_change: float
    epsilon: float  # by which the degrees of freedom were corrected for sphericity
    events: list[int]  # in each group
    medians: list[float | None]  # of each group's time; None where it was not reached
    wins: int  # in the pair's own contests
    ties: int
    losses: int
    a: float  # from the treatment to the mediator
    b: float  # and from that to the outcome
    direct: float
    total: float

    code: dict[str, str]  # a script's files, with their hashes

    # Sequential tests
    look: int
    p_nominal: float
    p_at_looks: list[float | None]
    looks: list[InterimLook | None]
    events_at_looks: list[int | None]  # where the looks count events
    units: int  # of the study, at a look at any time
    decided: Decided  # at an earlier look
    decision: Literal["reject", "accept", "continue"]
    stopped_at: int | None
    boundaries: list[float]
