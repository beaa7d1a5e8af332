"""What results describe without testing it: groups, fits, the flow of the sample, and searches."""

from planlock.core.deviations import Frozen

LEAST_DESCRIBED = 3  # units in a group of private data


class Descriptives(Frozen):
    """One group's outcome. Categories and text have only `n`."""

    n: int
    mean: float | None = None
    sd: float | None = None
    median: float | None = None


class MarginalMean(Frozen):
    """On the outcome's scale."""

    group: str
    value: float | None
    se: float | None
    ci: tuple[float | None, float | None]


class CellMean(Frozen):
    """A model's marginal mean at one level of each factor of a term, on the outcome's scale."""

    levels: tuple[str, ...]
    value: float | None = None  # none, where the model leaves its baseline open
    se: float | None = None
    ci: tuple[float | None, float | None] | None = None
    observed: Descriptives | None = None


class Coefficient(Frozen):
    """It has no p: only estimands are tested, and counted."""

    term: str
    estimate: float | None
    se: float | None


class FittedModel(Frozen):
    hypothesis: str
    outcome: str
    slice: dict[str, str]
    rows: int
    coefficients: tuple[Coefficient, ...]
    r2: float | None = None
    random: str | None = None
    variances: dict[str, dict[str, float]] | None = None  # by grouping and effect
    singular: bool | None = None
    means: dict[str, tuple[CellMean, ...]] = {}  # by term


class FlowStep(Frozen):
    """The table after one step."""

    step: str
    rows: int
    units: int
    note: str | None = None
    groups: dict[str, int] = {}  # rows by the groups of the study, or of the hypothesis
    group_units: dict[str, int] = {}  # where units have several rows
    alpha: float | None = None  # Cronbach's, for a scale


class Curve(Frozen):
    """One group's Kaplan-Meier estimate, in steps of several events, so that it gives nobody's own time away."""

    group: str
    n: int
    events: int
    median: float | None
    times: tuple[float, ...]
    surviving: tuple[float, ...]
    ticks: tuple[float, ...]
    at_risk: tuple[int, ...]  # at each tick


class Baseline(Frozen):
    """One column among the units of one group."""

    column: str
    group: str
    missing: int
    described: Descriptives
    levels: dict[str, int] = {}


class SearchGroup(Frozen):
    name: str
    trials: int
    scored: int
    best: float | None
    median: float | None
    expected_best: tuple[float, ...]  # of k scored trials, from k = 1


class Search(Frozen):
    """Trials on data other than the study's, such as a sweep on a validation split."""

    note: str
    score: str
    by: str | None = None
    lower: bool = False  # is better
    groups: tuple[SearchGroup, ...]

    @property
    def trials(self) -> int:
        return sum(group.trials for group in self.groups)
