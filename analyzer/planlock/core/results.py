"""What an analysis finds, and the results object that users get."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal

from planlock.core.details import Details
from planlock.core.deviations import Deviation, Frozen, Timing
from planlock.core.fields import Role
from planlock.core.notebook import Shown
from planlock.core.release import FORMAT
from planlock.core.summaries import Baseline, Curve, Descriptives, FittedModel, FlowStep, MarginalMean, Search

if TYPE_CHECKING:
    import polars as pl

Verdict = Literal[
    "supported",
    "not_supported",
    "opposite",
    "continue",
    "not_computed",
    "not_tested",
    "estimated",
    "passed",
    "failed",
    "differs",
    "no_evidence",
]
UNDETERMINED = "undetermined"
SCRIPT_FAILED = "the script failed"  # begins the reason where it wrote no table
Status = Literal["as_planned", "deviations_explained", "deviations_unexplained"]


def passes(p: float, alpha: float) -> bool:
    """At most alpha, where 5 x 0.01 is 0.05 whatever its last bit."""
    return p <= alpha * (1 + 1e-12)


def overall(verdicts: Iterable[Verdict], require: str | int) -> Verdict:
    """A hypothesis's verdict from those of its comparisons."""
    seen = Counter(verdicts)
    needed = require if isinstance(require, int) else {"all": seen.total(), "any": 1}[require]
    if seen["supported"] >= needed:
        return "supported"
    still_open = seen["continue"] and not (seen["opposite"] and seen["supported"] + seen["continue"] < needed)
    if still_open:
        return "continue"
    if seen["opposite"]:
        return "opposite"
    if seen["supported"] or seen["not_supported"]:
        return "not_supported"
    order: list[Verdict] = ["estimated", "failed", "not_computed", "passed", "not_tested"]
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


class Comparison(Frozen):
    hypothesis: str
    outcome: str
    groups: tuple[str, ...]
    slice: dict[str, str]
    term: str | None
    test: str
    role: Role | Literal["subgroup"] = "test"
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
    bf10: float | None = None
    verdict: Verdict = "not_computed"
    reason: str | None = None
    details: Details = {}
    marginal_means: tuple[MarginalMean, ...] = ()
    binary: bool = False
    descriptives: tuple[Descriptives, ...] = ()
    dropped: int = 0
    sequential: bool = False  # a later planned look continues it
    criterion: str | None = None  # that judged it, in place of its p
    subgroup: str | None = None  # the column whose levels it describes, beside its hypothesis's own comparison
    undirected: bool = False  # its verdict says only that there is a difference, of either sign
    key: str = ""  # equal for the same test on the same values

    @property
    def counted(self) -> bool:
        """Whether it is one of the planned comparisons: all that is judged, but for checks."""
        return self.role != "check" and (self.role != "estimate" or self.criterion is not None)

    @property
    def computed(self) -> bool:
        return self.verdict not in ("not_computed", "not_tested")

    @property
    def deciding_p(self) -> tuple[float | None, float | None]:
        """The p and the adjusted p that its verdict rests on: an earlier look's, where that stands."""
        earlier = self.details.get("decided")
        return (earlier["p"], earlier["p_adjusted"]) if earlier else (self.p, self.p_adjusted)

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
            **self.model_dump(include={"p", "p_floor", "p_adjusted", "p_history", "bf10", "verdict", "reason"}),
        }


class HypothesisVerdict(Frozen):
    id: str
    verdict: Verdict
    flow: tuple[FlowStep, ...] = ()  # its own `where` and `prepare`, and the rows that it could not use
    curves: tuple[Curve, ...] = ()  # of its first comparison, where the outcome is a time to an event
    mean_ranks: dict[str, float] = {}  # of matched groups that are compared in all pairs; 1 is the highest value


class Conclusion(Frozen):
    id: str
    then: str


class Analysis(Frozen):
    """All that follows from a plan and a table alone."""

    flow: tuple[FlowStep, ...]
    hypotheses: tuple[HypothesisVerdict, ...]
    comparisons: tuple[Comparison, ...]
    fits: tuple[FittedModel, ...] = ()
    baseline: tuple[Baseline, ...] = ()
    conclusions: tuple[Conclusion, ...] = ()
    deviations: tuple[Deviation, ...] = ()
    unfinished: bool = False  # a planned look or a sequential stop is still to come


class Counts(Frozen):
    planned: int = 0
    computed: int = 0
    not_computed: int = 0
    not_tested: int = 0
    earlier: int = 0
    exploratory: int = 0
    other_plans: int = 0
    declared: int = 0
    total: int = 0
    elsewhere: int = 0
    searched: int = 0  # trials, which are no comparisons

    @classmethod
    def of(cls, planned: Sequence[Comparison], *, elsewhere: int = 0, searched: int = 0, **others: int) -> "Counts":
        """`others` are the further comparisons that count towards the total."""
        verdicts = Counter(comparison.verdict for comparison in planned)
        return cls(
            planned=len(planned),
            computed=sum(comparison.computed for comparison in planned),
            not_computed=verdicts["not_computed"],
            not_tested=verdicts["not_tested"],
            total=len(planned) + sum(others.values()),
            elsewhere=elsewhere,
            searched=searched,
            **others,
        )


class Version(Frozen):
    name: str
    hash: str
    version: int
    locked_at: str
    value: str | None = None  # of `data.repeat_for`
    timing: Timing = "before_data"
    reason: str | None = None


class Results(Shown, Frozen):
    format: int = FORMAT
    plan: Version
    status: Status
    flow: tuple[FlowStep, ...]
    hypotheses: tuple[HypothesisVerdict, ...]
    comparisons: tuple[Comparison, ...]
    fits: tuple[FittedModel, ...] = ()
    baseline: tuple[Baseline, ...] = ()
    conclusions: tuple[Conclusion, ...] = ()
    deviations: tuple[Deviation, ...]
    counts: Counts
    searches: tuple[Search, ...] = ()
    gate_open: bool = False  # what `run --gate` asks
    exploratory: bool = False
    simulated: bool = False
    unreadable: tuple[str, ...] = ()  # records that could not be counted

    @property
    def supported(self) -> bool:
        """Whether every test, and every estimate that has a criterion, is supported."""
        deciding = (comparison for comparison in self.comparisons if comparison.role in ("test", "estimate"))
        tested = {comparison.hypothesis for comparison in deciding if comparison.counted}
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
