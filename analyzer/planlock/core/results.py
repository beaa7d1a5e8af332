"""What an analysis finds, and the results object that users get."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal

from planlock.core.details import Details
from planlock.core.deviations import Deviation, Frozen, Timing
from planlock.core.fields import Role
from planlock.core.release import FORMAT

if TYPE_CHECKING:
    import polars as pl

Verdict = Literal["supported", "not_supported", "continue", "not_computed", "estimated", "passed", "failed"]
Status = Literal["as_planned", "deviations_explained", "deviations_unexplained"]
LEAST_DESCRIBED = 3  # units in a group of private data


def passes(p: float, alpha: float) -> bool:
    """At most alpha, where 5 x 0.01 is 0.05 whatever its last bit."""
    return p <= alpha * (1 + 1e-12)


def overall(verdicts: Iterable[Verdict], require: str) -> Verdict:
    """A hypothesis's verdict from those of its comparisons."""
    seen = set(verdicts)
    if require == "any" and "supported" in seen:
        return "supported"
    if len(seen) > 1 and "supported" in seen:
        seen = (seen - {"supported"}) | {"not_supported"}
    order: list[Verdict] = ["continue", "not_supported", "supported", "estimated", "failed", "not_computed", "passed"]
    return min(seen, key=order.index)


class Estimate(Frozen):
    name: str
    value: float | None  # None where it is infinite or does not exist, as an odds ratio can be
    ci: tuple[float | None, float | None] | None
    level: float
    se: float | None = None


class Statistic(Frozen):
    name: str
    value: float
    df: tuple[float, ...] = ()


class Descriptives(Frozen):
    """One group's outcome. Categories and text have only `n`."""

    n: int
    mean: float | None = None
    sd: float | None = None
    median: float | None = None


class Comparison(Frozen):
    hypothesis: str
    outcome: str
    groups: tuple[str, ...]
    slice: dict[str, str]
    term: str | None
    test: str
    role: Role = "test"
    method: str = ""
    null: str = ""
    family: str | None = None
    family_size: int | None = None
    n: tuple[int, ...] = ()
    estimate: Estimate | None = None
    effect: Estimate | None = None
    statistic: Statistic | None = None
    p: float | None = None
    p_floor: float | None = None
    p_adjusted: float | None = None
    p_history: float | None = None
    verdict: Verdict = "not_computed"
    reason: str | None = None
    details: Details = {}
    binary: bool = False
    descriptives: tuple[Descriptives, ...] = ()
    dropped: int = 0
    sequential: bool = False  # a later planned look continues it
    key: str = ""  # equal for the same test on the same values

    @property
    def parts(self) -> list[str]:
        """What tells this comparison from the others of its hypothesis, as plain text."""
        groups = " vs ".join(self.groups) if len(self.groups) == 2 and not self.term else ""
        return list(filter(None, [self.outcome, groups, self.term, *self.slice.values()]))

    @property
    def title(self) -> str:
        return ", ".join(self.parts)

    def row(self) -> dict[str, Any]:
        """The comparison as one flat row of a table."""
        row: dict[str, Any] = {
            "hypothesis": self.hypothesis,
            "outcome": self.outcome,
            "groups": " vs ".join(self.groups),
            "slice": "; ".join(f"{column}={level}" for column, level in sorted(self.slice.items())),
            "term": self.term,
            "test": self.test,
            "family": self.family,
            "family_size": self.family_size,
            "n": "; ".join(map(str, self.n)),
        }
        for field, quantity in ("estimate", self.estimate), ("effect", self.effect):
            low, high = (quantity and quantity.ci) or (None, None)
            row[f"{field}_name"] = quantity and quantity.name
            row |= {field: quantity and quantity.value, f"{field}_low": low, f"{field}_high": high}
        return row | {
            "level": self.estimate and self.estimate.level,
            "se": self.estimate and self.estimate.se,
            "statistic_name": self.statistic and self.statistic.name,
            "statistic": self.statistic and self.statistic.value,
            "df": "; ".join(f"{df:.10g}" for df in self.statistic.df) if self.statistic else "",
            **self.model_dump(include={"p", "p_floor", "p_adjusted", "p_history", "verdict", "reason"}),
        }


class FlowStep(Frozen):
    """The table after one step."""

    step: str
    rows: int
    units: int
    note: str | None = None
    groups: dict[str, int] = {}  # rows by the first hypothesis's groups
    alpha: float | None = None  # Cronbach's, for a scale


class HypothesisVerdict(Frozen):
    id: str
    verdict: Verdict
    flow: tuple[FlowStep, ...] = ()  # its own `where` and `prepare`, and the rows that it could not use


class Analysis(Frozen):
    """All that follows from a plan and a table alone."""

    flow: tuple[FlowStep, ...]
    hypotheses: tuple[HypothesisVerdict, ...]
    comparisons: tuple[Comparison, ...]
    deviations: tuple[Deviation, ...] = ()
    unfinished: bool = False  # a planned look or a sequential stop is still to come


class Counts(Frozen):
    planned: int = 0
    computed: int = 0
    not_computed: int = 0
    earlier: int = 0
    exploratory: int = 0
    other_plans: int = 0
    declared: int = 0
    total: int = 0
    elsewhere: int = 0


class Version(Frozen):
    name: str
    hash: str
    version: int
    locked_at: str
    value: str | None = None  # of `data.repeat_for`
    timing: Timing = "before_data"
    reason: str | None = None


class Results(Frozen):
    format: int = FORMAT
    plan: Version
    status: Status
    flow: tuple[FlowStep, ...]
    hypotheses: tuple[HypothesisVerdict, ...]
    comparisons: tuple[Comparison, ...]
    deviations: tuple[Deviation, ...]
    counts: Counts
    exploratory: bool = False
    simulated: bool = False
    unreadable: tuple[str, ...] = ()  # records that could not be counted

    @property
    def supported(self) -> bool:
        """Whether every tested hypothesis is supported: what `run --gate` asks."""
        tested = {comparison.hypothesis for comparison in self.comparisons if comparison.role == "test"}
        return all(hypothesis.verdict == "supported" for hypothesis in self.hypotheses if hypothesis.id in tested)

    def to_frame(self) -> "pl.DataFrame":
        """The comparisons as a polars data frame, one to a row."""
        import polars as pl

        return pl.DataFrame([comparison.row() for comparison in self.comparisons], infer_schema_length=None)

    def _repr_html_(self) -> str:
        import polars as pl

        shown = "hypothesis", "outcome", "groups", "slice", "term", "estimate", "estimate_low", "estimate_high"
        table = self.to_frame().select(*shown, "p", "p_adjusted", "p_history", "verdict")
        filled = [column.name for column in table if (column.cast(pl.String) != "").any()]
        with pl.Config(tbl_rows=40, tbl_hide_column_data_types=True, tbl_hide_dataframe_shape=True):
            body = table.select(filled)._repr_html_().replace("&quot;", "")
        state = "exploratory" if self.exploratory else self.status.replace("_", " ")
        return f"<p><b>{self.plan.name}</b>: {state}; comparisons on record: {self.counts.total:,}</p>{body}"
