"""What only some tests can do. A test inherits from each that it can."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, Self

from planlock.core.summaries import MarginalMean
from planlock.methods.base import Finding, Test
from planlock.stats.estimand import Estimand
from planlock.stats.power import Assumption
from planlock.stats.question import Question
from planlock.stats.sample import Array, Sample

if TYPE_CHECKING:
    from planlock.fitting.fit import Fit
    from planlock.stats.resampling.max_t import Member


class HasTerms(ABC):
    """Makes one comparison for each of its terms."""

    @abstractmethod
    def tested_terms(self) -> tuple[str, ...]: ...

    def joint_terms(self, levels: Mapping[str, Sequence[str]]) -> tuple[str, ...]:
        """Those that are tested by several coefficients together, and so have no sign."""
        return self.tested_terms()


class HasEstimands(ABC):
    """With `by`, it compares the marginal means of one fit, in place of its terms."""

    def implied_by(self) -> tuple[str, ...]:
        """The columns whose levels it compares, where its options name them."""
        return ()

    @abstractmethod
    def variables(self) -> list[str]:
        """The columns that `by` and `at` may name."""

    @abstractmethod
    def without(self, column: str) -> Self:
        """The model within one level of the column, where no term of it can be fitted."""

    @abstractmethod
    def has_means(self) -> bool:
        """Whether it estimates levels, and not only their differences."""

    @abstractmethod
    def estimand_null(self, estimand: Estimand) -> str: ...


class HasFit(ABC):
    """Its findings come from a fit, whose marginal means describe the groups."""

    @abstractmethod
    def marginal_mean(self, fit: "Fit", cell: Mapping[str, str], question: Question) -> MarginalMean | None:
        """None where the model has no means, or this one has no error."""


class Standardises:
    """Can compare its average predictions, on the outcome's own scale."""


class CrossesFactors:
    """Takes several columns in `by`."""


class SimultaneousPairs:
    """Compares pairs of groups. It needs every group to do so, and corrects over all their pairs itself."""


class Balanced(ABC):
    """Needs every row of a block, such as an item under each run. A block that lacks one is missing altogether."""

    @abstractmethod
    def complete_rows(self, groups: Sequence[Mapping[str, Array]]) -> list[Array]:
        """For each group, a mask of the rows to keep, from the columns that the test needs."""


class HasRandomEffects(ABC):
    """Says whether its fit is singular."""

    @abstractmethod
    def unfixed_slopes(self) -> list[tuple[str, ...]]:
        """The random slopes that are no terms of the model."""


class Resamples:
    """Depends on the plan's seed and draws."""

    def resamples(self) -> bool:
        return True


class PermutesSmallSamples:
    """Depends on the plan's seed and draws only where its approximation would fail."""


class CallsCode(ABC):
    @abstractmethod
    def code_reference(self) -> str | None:
        """`file.py:function` or a command, where the test calls the user's code."""

    @abstractmethod
    def code_files(self) -> tuple[str, ...]:
        """Those that the lock covers for it, the main one first."""


class External(CallsCode):
    """Is handed its rows as a table, gaps and repeated units included. What its terms mean, only it knows."""

    @abstractmethod
    def columns(self) -> tuple[str, ...]:
        """Those that it gets beside the unit and the outcome."""

    @abstractmethod
    def null_of(self, term: str) -> str: ...


class Sequential(ABC):
    """Judges outcomes as they arrive, and may stop before the last."""

    @abstractmethod
    def arrival_column(self) -> str: ...

    @abstractmethod
    def path(self, sample: Sample, null: float) -> tuple[Array, Array]:
        """The units so far, and the statistic, after each arrival."""


class Monitored:
    """Its statistic is normal or t, so that it can be looked at any time."""

    def unpooled_se(self, sample: Sample, found: Finding) -> float | None:
        """The estimate's own standard error, which assumes nothing of the null."""
        return found.estimate.se


class ExpectsCounts(ABC):
    @abstractmethod
    def smallest_expected_count(self, sample: Sample, question: Question) -> float: ...


class PermutesJointly(ABC):
    @abstractmethod
    def family_member(self, sample: Sample, question: Question) -> "Member":
        """What the max_t correction needs of this comparison."""


class HasFloor(ABC):
    @abstractmethod
    def smallest_p(self, sizes: Sequence[int], question: Question) -> float:
        """The least p that groups of these sizes can give."""


class Cautions(ABC):
    @abstractmethod
    def caution(self, sizes: Sequence[int], *, binary: bool, clustered: bool) -> str | None:
        """A warning for a plan whose sample suits this test badly."""


class WeighsEvidence(ABC):
    @abstractmethod
    def has_prior(self) -> bool:
        """Whether it gives a Bayes factor."""


class PowerFormula(ABC):
    largest_effect: ClassVar[float] = math.inf

    @abstractmethod
    def power(self, assumed: Assumption) -> float | None:
        """None where the formula does not hold, and power must be simulated."""


def terms_of(test: Test) -> tuple[str, ...]:
    return test.tested_terms() if isinstance(test, HasTerms) else ()


def is_signed(test: Test) -> bool:
    """Whether its p is about the sign of its estimate."""
    return test.gives[0].signed and ("greater" in test.alternatives or isinstance(test, SimultaneousPairs | External))


def resamples(test: Test) -> bool:
    return isinstance(test, Resamples) and test.resamples()


def code_reference(test: Test) -> str | None:
    return test.code_reference() if isinstance(test, CallsCode) else None


def code_files(test: Test) -> tuple[str, ...]:
    return test.code_files() if isinstance(test, CallsCode) else ()


def arrival_column(test: Test) -> str | None:
    return test.arrival_column() if isinstance(test, Sequential) else None
