"""The estimates and effect sizes that results name, and what is true of each."""

from dataclasses import dataclass
from typing import Literal

Shape = Literal["level", "difference", "coefficient", "association", "omnibus"]


@dataclass(frozen=True)
class Quantity:
    words: str
    shape: Shape = "omnibus"  # decides the sentence that reports it
    symbol: str = ""  # *italic* and _{subscript}
    bounded: bool = False  # cannot pass 1, so APA drops its leading zero
    share: bool = False  # reads best as a percentage
    in_units: bool = False  # of the outcome
    ratio: bool = False  # no effect is 1

    @property
    def signed(self) -> bool:
        return self.shape != "omnibus"


QUANTITIES = {
    "mean": Quantity("mean", "level", in_units=True),
    "median": Quantity("median", "level", in_units=True),
    "iqm": Quantity("interquartile mean", "level", in_units=True),
    "pseudomedian": Quantity("pseudomedian", "level", in_units=True),
    "proportion": Quantity("proportion", "level", share=True),
    "accuracy": Quantity("accuracy", "level", share=True),
    "f1": Quantity("F1", "level", bounded=True),
    "macro_f1": Quantity("macro-F1", "level", bounded=True),
    "weighted_f1": Quantity("weighted F1", "level", bounded=True),
    "auc": Quantity("AUC", "level", bounded=True),
    "bleu": Quantity("BLEU", "level"),
    "chrf": Quantity("chrF", "level"),
    "custom": Quantity("statistic", "level"),
    "shift": Quantity("Hodges-Lehmann shift", "difference", in_units=True),
    "risk_difference": Quantity("difference in proportions", "difference", share=True),
    "coefficient": Quantity("coefficient", "coefficient", "*b*"),
    "log_odds_ratio": Quantity("log odds ratio", "coefficient", "*b*"),
    "standardised_coefficient": Quantity("standardised coefficient", "coefficient", "β"),
    "pearson_r": Quantity("correlation", "association", "*r*", bounded=True),
    "spearman_rho": Quantity("rank correlation", "association", "*r*_{s}", bounded=True),
    "cohen_d": Quantity("Cohen's d", "difference", "*d*"),
    "cohen_dz": Quantity("Cohen's dz", "difference", "*d*_{z}"),
    "cohen_h": Quantity("Cohen's h", "difference", "*h*"),
    "cliffs_delta": Quantity("Cliff's delta", "difference", "Cliff's δ", bounded=True),
    "rank_biserial": Quantity("rank-biserial correlation", "difference", "*r*_{rb}", bounded=True),
    "odds_ratio": Quantity("odds ratio", "difference", "*OR*", ratio=True),
    "cohen_w": Quantity("Cohen's w", symbol="*w*"),
    "cramers_v": Quantity("Cramér's V", symbol="Cramér's *V*", bounded=True),
    "partial_eta_squared": Quantity("partial eta squared", symbol="η_{p}^{2}", bounded=True),
    "eta_squared": Quantity("eta squared", symbol="η^{2}", bounded=True),
    "epsilon_squared": Quantity("epsilon squared", symbol="ε^{2}", bounded=True),
    "kendalls_w": Quantity("Kendall's W", symbol="Kendall's *W*", bounded=True),
    "ks_distance": Quantity("largest distance between the distributions", symbol="*D*", bounded=True),
    "violation_ratio": Quantity("violation ratio", bounded=True),
}


def quantity(name: str) -> Quantity:
    """`NAME_difference` is the difference in NAME. A name that is not listed is spelt out as it stands."""
    if name not in QUANTITIES and (base := QUANTITIES.get(name.removesuffix("_difference"))):
        words = "mean difference" if base.words == "mean" else f"difference in {base.words}"
        return Quantity(words, "difference", bounded=base.bounded, share=base.share, in_units=base.in_units)
    return QUANTITIES.get(name) or Quantity(name.replace("_", " "), "level")
