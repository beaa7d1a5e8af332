"""What every test is: its options, its design, its null in words, the quantities that it gives, and its computation."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Self

from planlock.core.details import Details
from planlock.core.fields import NUMERIC, Alternative, Strict, Types
from planlock.core.quantities import Quantity
from planlock.core.results import Estimate, Statistic
from planlock.core.summaries import MarginalMean
from planlock.methods.designs import Design, Process, Setting
from planlock.stats.question import Question
from planlock.stats.sample import Sample, Undefined

if TYPE_CHECKING:
    from planlock.fitting.fit import Fit

OMNIBUS: tuple[Alternative, ...] = ("two_sided",)
ONE_SIDED: tuple[Alternative, ...] = ("greater", "less")
DIRECTED: tuple[Alternative, ...] = (*OMNIBUS, *ONE_SIDED)
ALL_ALTERNATIVES: tuple[Alternative, ...] = (*DIRECTED, "equivalent")

Naming = Callable[[str], str]  # from a column to its label
Objection = tuple[str, str]  # the key of the hypothesis, and what is wrong with it


class Finding(NamedTuple):
    estimate: Estimate
    effect: Estimate
    statistic: Statistic | None
    p: float
    p_floor: float | None = None
    bound: float | None = None  # one-sided
    details: Details = {}
    method: str | None = None  # where the data decided between methods
    reason: str | None = None  # why an interval or an effect is missing
    n: tuple[int, ...] | None = None  # where the test did not count rows or units
    p_corrected: float | None = None  # by the test's own correction
    criterion: bool = True  # the test's own further condition for support
    unfinished: bool = False
    bf10: float | None = None
    variant: str = ""  # whatever else tells it from the same test on the same values
    magnitude: tuple[Estimate, Estimate] | None = None  # what a smallest effect is held against, if not the two above
    has_p: bool = True  # otherwise p is 1, and holds its place in a family
    sign: float | None = None  # of the test, where the estimate comes from elsewhere and may not exist
    marginal_means: tuple[MarginalMean, ...] = ()
    fit: "Fit | None" = None  # of a model

    def noting(self, details: Details) -> "Finding":
        """With these further details."""
        return self._replace(details=self.details | details)


class Test(Strict):
    """The fields of a subclass are its options, and its docstring is its entry in the reference.

    Whatever only some tests can do is in `capabilities`.
    """

    name: str = ""

    label: ClassVar[str]
    null: ClassVar[str]  # with {outcome}, {first}, {second}, {null}, {term}, {by} and any option
    designs: ClassVar[tuple[Design, ...]]
    gives: ClassVar[tuple[Quantity, ...]]  # as estimates or effect sizes; its usual estimate first
    alternatives: ClassVar[tuple[Alternative, ...]] = DIRECTED
    honours: ClassVar[tuple[str, ...]] = ()  # of null_value, cluster and strata
    outcome_types: ClassVar[Types] = NUMERIC
    lacks: ClassVar[tuple[str, ...]] = ()  # of se and statistic
    default_null: ClassVar[float] = 0.0
    iterative: ClassVar[bool] = False  # so that its numbers agree to fewer digits between machines

    @abstractmethod
    def compute(self, sample: Sample, question: Question) -> Finding:
        """Raises Undefined where the statistic does not exist."""

    def attempt(self, sample: Sample, question: Question) -> Finding | Undefined:
        try:
            return self.compute(sample, question)
        except Undefined as why:
            return why

    def compute_all(self, samples: Sequence[Sample], question: Question) -> list[Finding | Undefined]:
        """To be overridden where comparisons can share work."""
        return [self.attempt(sample, question) for sample in samples]

    def method_name(self, question: Question) -> str:
        return self.label

    def agreement(self) -> float:
        """The relative difference within which two machines' numbers are the same."""
        return 1e-4 if self.iterative else 1e-9

    def particulars(self, name: Naming) -> str:
        """The options that a reader must know, to follow "with"."""
        return ""

    def null_template(self, design: Design) -> str:
        return self.null

    def accepted_outcomes(self) -> Types:
        return self.outcome_types

    def needs(self) -> Iterator[tuple[str, str, Types]]:
        """Each further column that the test reads: its option, its name and the types that it may have."""
        yield from ()

    def objections(self, setting: Setting) -> Iterator[Objection]:
        yield from ()

    def completed(self, setting: Setting) -> Self:
        """With the defaults that depend on the hypothesis written out."""
        return self

    def process(self) -> Process:
        return Process()
