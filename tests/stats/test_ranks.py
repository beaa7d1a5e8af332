"""Rank tests against R."""

import pytest

from stats.conftest import reference

R = reference("ranks")
A, B, C, HIGH, LOW, MIDDLE = R["A"], R["B"], R["C"], R["HIGH"], R["LOW"], R["MIDDLE"]


def test_mann_whitney(run, holds):
    found = run("mann_whitney", A, B)
    holds(found, "statistic p ci estimate", R["mann_whitney"])
    holds(found, "effect effect_ci", R["mann_whitney_effect"])
    holds(found, "p_floor", R["mann_whitney_floor"])


def test_mann_whitney_one_sided_from_a_shift(run, holds):
    found = run("mann_whitney", A, B, alternative="greater", null_value=0.55)
    holds(found, "statistic p one_sided_bound", R["mann_whitney_shifted"])


@pytest.mark.parametrize(
    ("alternative", "limit", "expected"),
    [
        ("greater", 100, R["tied_greater"]),
        ("less", 100, R["tied_less"]),
        ("two_sided", 100, R["tied"]),
        ("two_sided", 14, R["tied_normal"]),
        ("less", 0, R["tied_normal_less"]),
    ],
)
def test_mann_whitney_with_ties(run, holds, alternative, limit, expected):
    holds(run({"name": "mann_whitney", "exact_up_to": limit}, HIGH, LOW[:6], alternative=alternative), "p", expected)


def test_exact_far_tails(run, holds):
    holds(run("mann_whitney", range(50), range(50, 100)), "p", R["mann_whitney_far_tail"])
    holds(run("wilcoxon", range(1, 101)), "p", R["wilcoxon_far_tail"])


def test_wilcoxon(run, holds):
    found = run("wilcoxon", A, C, paired=True)
    holds(found, "statistic p ci estimate", R["wilcoxon"])
    holds(found, "effect", R["wilcoxon_effect"])


def test_wilcoxon_of_one_sample_adds_the_null_back(run, holds):
    holds(run("wilcoxon", A, null_value=12.02), "statistic p ci estimate", R["wilcoxon_one_sample"])


@pytest.mark.parametrize(
    ("alternative", "limit", "expected"),
    [
        ("two_sided", 100, R["signed"]),
        ("less", 100, R["signed_less"]),
        ("two_sided", 7, R["signed_normal"]),
        ("greater", 0, R["signed_normal_greater"]),
    ],
)
def test_wilcoxon_with_ties_and_a_zero(run, holds, alternative, limit, expected):
    found = run({"name": "wilcoxon", "exact_up_to": limit}, HIGH, LOW, paired=True, alternative=alternative)
    holds(found, "p", expected)


def test_ties_are_judged_as_typed(run, holds):
    found = run("wilcoxon", [4.2, 4.2, 7.3, 1.5, 9.9], [3.3, 5.1, 6.4, 1.3, 7.7], paired=True)
    holds(found, "statistic p", R["ties_as_typed"])


def test_kruskal_wallis(run, holds):
    found = run("kruskal_wallis", HIGH, LOW[:6], MIDDLE)
    holds(found, "statistic df p", R["kruskal_wallis"])
    holds(found, "effect effect_ci", R["kruskal_wallis_effect"])


def test_friedman(run, holds):
    found = run("friedman", HIGH, LOW, MIDDLE, paired=True)
    holds(found, "statistic df p", R["friedman"])
    holds(found, "effect effect_ci", R["friedman_effect"])
