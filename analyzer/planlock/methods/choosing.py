"""A sound first choice of test, from three questions."""

from typing import Literal

Measure = Literal["number", "rating", "binary", "category"]

# What is measured, the groups (3 stands for more too), and whether the same units are in each.
CHOICES: dict[tuple[Measure, int, bool], str] = {
    ("number", 1, False): "one_sample_t",
    ("number", 2, False): "welch_t",
    ("number", 2, True): "paired_t",
    ("number", 3, False): "welch_anova",
    ("number", 3, True): "friedman",
    ("rating", 1, False): "wilcoxon",
    ("rating", 2, False): "mann_whitney",
    ("rating", 2, True): "wilcoxon",
    ("rating", 3, False): "kruskal_wallis",
    ("rating", 3, True): "friedman",
    ("binary", 1, False): "binomial",
    ("binary", 2, False): "two_proportion_z",
    ("binary", 2, True): "mcnemar",
    ("binary", 3, False): "chi_square",
    ("binary", 3, True): "friedman",
    ("category", 1, False): "chi_square_fit",
    ("category", 2, False): "chi_square",
    ("category", 3, False): "chi_square",
}


def choose(measure: Measure, groups: int, paired: bool) -> str | None:
    return CHOICES.get((measure, min(groups, 3), paired and groups > 1))
