"""What every test is: its options, the design that it accepts, its null in words, and its computation."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

from planlock.core.fields import NUMERIC, Alternative, Strict, Types
from planlock.core.results import Estimate, Statistic
from planlock.stats.inputs import Array, Assumption, Design, NullModel, Question, Sample, Setting, Undefined

OMNIBUS: tuple[Alternative, ...] = ("two_sided",)
ONE_SIDED: tuple[Alternative, ...] = ("greater", "less")
DIRECTED: tuple[Alternative, ...] = (*OMNIBUS, *ONE_SIDED)
ALL_ALTERNATIVES: tuple[Alternative, ...] = (*DIRECTED, "equivalent")

Objection = tuple[str, str]  # the key of the hypothesis, and what is wrong with it


@dataclass(slots=True)
class Finding:
    estimate: Estimate
    effect: Estimate
    statistic: Statistic | None
    p: float
    p_floor: float | None = None
    bound: float | None = None
    details: dict[str, Any] = field(default_factory=dict)
    method: str | None = None  # where the data decided between methods
    reason: str | None = None  # why an interval or an effect is missing
    n: tuple[int, ...] | None = None  # where the test did not use every unit
    p_corrected: float | None = None  # by the test's own correction
    criterion: bool = True  # the test's own further condition for support
    unfinished: bool = False
    path: tuple[Array, Array] | None = None  # of a sequential test, for its figure; it would give the rows away


class Test(Strict):
    """The fields of a subclass are its options; its docstring is its entry in the reference."""

    name: str = ""

    label: ClassVar[str]
    null: ClassVar[str]  # with {outcome}, {first}, {second}, {null}, {term}, {by} and any option
    designs: ClassVar[tuple[Design, ...]]
    alternatives: ClassVar[tuple[Alternative, ...]] = DIRECTED
    honours: ClassVar[tuple[str, ...]] = ()  # of null_value, cluster and strata
    outcome_types: ClassVar[Types] = NUMERIC
    default_null: ClassVar[float] = 0.0
    largest_effect: ClassVar[float] = math.inf
    crosses_factors: ClassVar[bool] = False  # `by` may name several columns
    corrects_itself: ClassVar[bool] = False  # compares pairs, and needs every group to do so
    iterative: ClassVar[bool] = False  # so that its numbers agree to fewer digits between machines

    def compute(self, sample: Sample, question: Question) -> Finding:
        """Raises Undefined where the statistic does not exist."""
        [found] = self.compute_all([sample], question)
        if isinstance(found, Undefined):
            raise found
        return found

    def compute_all(self, samples: Sequence[Sample], question: Question) -> list[Finding | Undefined]:
        """A test overrides `compute`, or this where a whole family can be done at once."""
        return [self.attempt(sample, question) for sample in samples]

    def attempt(self, sample: Sample, question: Question) -> Finding | Undefined:
        try:
            return self.compute(sample, question)
        except Undefined as why:
            return why

    def method_name(self) -> str:
        return self.label

    def planned_method(self, question: Question) -> str:
        """Where the question decides between methods."""
        return self.method_name()

    def particulars(self) -> str:
        """The options that a reader must know, to follow "It used"."""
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

    def tested_terms(self) -> tuple[str, ...]:
        return ()

    def term_columns(self, term: str) -> tuple[str, ...]:
        """The columns that an expected effect is tied to, beside `by`."""
        return ()

    def resamples(self) -> bool:
        return False

    def arrival_column(self) -> str | None:
        """The column that a sequential test follows."""
        return None

    def grouping_column(self) -> str | None:
        """The column whose repeated rows the test models, so that a unit may have several."""
        return None

    def code_reference(self) -> str | None:
        """`file.py:function`, where the test calls the user's code."""
        return None

    def truth_column(self) -> str | None:
        """The column that the outcome predicts, where it is scored against one."""
        return None

    def smallest_expected_count(self, sample: Sample, question: Question) -> float | None:
        """None for a test that has no expected counts."""
        return None

    def family_member(self, sample: Sample, question: Question) -> Any:
        """What the max_t correction needs of this comparison; None for a test that does not permute."""
        return None

    def smallest_p(self, sizes: Sequence[int], question: Question) -> float:
        """The least p that groups of these sizes can give."""
        return 0.0

    def caution(self, sizes: Sequence[int], *, binary: bool, clustered: bool) -> str | None:
        """A warning for a plan whose sample suits this test badly."""
        return None

    def power(self, assumed: Assumption) -> float | None:
        """None where no formula holds, and power must be simulated."""
        return None

    def null_model(self) -> NullModel:
        return NullModel()

    def overrides(self, method: str) -> bool:
        return getattr(type(self), method) is not getattr(Test, method)
