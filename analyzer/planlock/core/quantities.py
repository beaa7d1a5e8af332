"""What an estimate can be, and the quantities that several tests give. A test declares any other in its own module."""

from dataclasses import dataclass, replace
from enum import Enum, auto


class Kind(Enum):
    """Decides the sentence that reports an estimate, and where no effect lies."""

    LEVEL = auto()  # of one sample, such as a mean
    DIFFERENCE = auto()  # the first group minus the second
    RATIO = auto()  # the first group over the second
    SHARE_OF_PAIRS = auto()  # in which the first is the higher, among those that differ
    COEFFICIENT = auto()  # of a term in a model
    CONTRAST = auto()  # a weighted sum of a model's marginal means
    MEDIATED = auto()  # the part of an effect that passes through a mediator
    ASSOCIATION = auto()  # between the outcome and another column
    DISTANCE = auto()  # between two distributions, without a sign
    OMNIBUS = auto()  # the size of several differences together, without a sign


FIXED_NULLS = {Kind.RATIO: 1.0, Kind.SHARE_OF_PAIRS: 0.5, Kind.DISTANCE: 0.0, Kind.OMNIBUS: 0.0}


@dataclass(frozen=True)
class Quantity:
    name: str  # as results have it
    words: str
    kind: Kind
    symbol: str = ""  # *italic* and _{subscript}
    bounded: bool = False  # cannot pass 1, so APA drops its leading zero
    share: bool = False  # reads best as a percentage
    in_units: bool = False  # of the outcome
    subject: str = ""  # what a group has more or less of, such as "mean {outcome}"

    @property
    def signed(self) -> bool:
        return self.kind not in (Kind.DISTANCE, Kind.OMNIBUS)

    def no_effect(self, null: float) -> float:
        """The value at which it shows nothing, as the estimate of a test of this `null_value`."""
        return FIXED_NULLS.get(self.kind, null)

    def difference(self) -> "Quantity":
        """The difference between two groups in this level."""
        return replace(self, name=f"{self.name}_difference", words=f"difference in {self.words}", kind=Kind.DIFFERENCE)


TYPICAL = "typical {outcome}"  # the subject of an estimate from ranks
MEAN = Quantity("mean", "mean", Kind.LEVEL, in_units=True, subject="mean {outcome}")
MEAN_DIFFERENCE = replace(MEAN.difference(), words="mean difference")
PROPORTION = Quantity("proportion", "proportion", Kind.LEVEL, share=True, subject="{rate}")
RISK_DIFFERENCE = replace(PROPORTION.difference(), name="risk_difference", words="difference in proportions")
COEFFICIENT = Quantity("coefficient", "coefficient", Kind.COEFFICIENT, "*b*")
LOG_ODDS_RATIO = Quantity("log_odds_ratio", "log odds ratio", Kind.COEFFICIENT, "*b*")

COHEN_D = Quantity("cohen_d", "Cohen's d", Kind.DIFFERENCE, "*d*")
COHEN_DZ = Quantity("cohen_dz", "Cohen's dz", Kind.DIFFERENCE, "*d*_{z}")
COHEN_H = Quantity("cohen_h", "Cohen's h", Kind.DIFFERENCE, "*h*")
ODDS_RATIO = Quantity("odds_ratio", "odds ratio", Kind.RATIO, "*OR*")
COHEN_W = Quantity("cohen_w", "Cohen's w", Kind.OMNIBUS, "*w*")
PARTIAL_ETA_SQUARED = Quantity("partial_eta_squared", "partial eta squared", Kind.OMNIBUS, "η_{p}^{2}", bounded=True)
