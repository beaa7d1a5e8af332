"""The t family against R."""

import pytest

from stats.conftest import reference

R = reference("means")
A, B, C = R["A"], R["B"], R["C"]


def test_one_sample_t(run, holds):
    found = run("one_sample_t", A, null_value=13)
    holds(found, "statistic df p ci", R["one_sample"])
    holds(found, "effect effect_ci", R["one_sample_effect"])


def test_welch_t(run, holds):
    found = run("welch_t", A, B)
    holds(found, "statistic df p ci", R["welch"])
    holds(found, "effect effect_ci", R["welch_effect"])


def test_student_t(run, holds):
    found = run("student_t", A, B)
    holds(found, "statistic df p ci", R["student"])
    holds(found, "effect effect_ci", R["student_effect"])


def test_paired_t(run, holds):
    found = run("paired_t", C, A, paired=True)
    holds(found, "statistic df p ci", R["paired"])
    holds(found, "effect effect_ci", R["paired_effect"])


@pytest.mark.parametrize(
    ("alternative", "null", "expected"),
    [
        ("greater", 0, R["welch_greater"]),
        ("less", 0, R["welch_less"]),
        ("greater", -1, R["welch_greater_shifted"]),
    ],
)
def test_one_side_gives_its_bound(run, holds, alternative, null, expected):
    holds(run("welch_t", A, B, alternative=alternative, null_value=null), "p one_sided_bound", expected)


def test_equivalence_takes_the_larger_p_and_the_narrower_interval(run, holds):
    found = run("paired_t", A, C, paired=True, alternative="equivalent", margin=[-0.5, 1.5])
    holds(found, "p", R["equivalence_p"])
    holds(found, "ci", R["equivalence_ci"])


def test_the_plan_sets_the_level(run, holds):
    holds(run("welch_t", A, B, top={"confidence": 0.99}), "ci", R["welch_ci_99"])


def test_a_missing_value_drops_its_pair(run, holds):
    found = run("paired_t", [None, *A[1:]], [*C[:-1], None], paired=True)
    holds(found, "statistic df p ci", R["paired_missing"])


def test_one_constant_group_is_enough_for_welch(run, holds):
    holds(run("welch_t", A, [11, 11, 11]), "statistic df p ci", R["welch_constant"])


def test_a_far_tail_keeps_its_digits(run, holds):
    found = run("one_sample_t", A, null_value=-1e6)
    holds(found, "p", R["far_tail_p"])
    holds(found, "effect_ci", R["far_tail_effect_ci"])


def test_z_test(run, holds):
    found = run({"name": "z_test", "sigma": 2}, A, null_value=13)
    holds(found, "statistic p", R["z_test"])
    holds(found, "ci effect_ci", R["z_test_intervals"])


def test_normal_likelihood_ratio(run, holds):
    found = run({"name": "normal_likelihood_ratio", "sigma": 1}, A, null_value=13)
    holds(found, "statistic p", R["normal_likelihood_ratio"])


def test_corrected_cv_t(run, holds):
    found = run({"name": "corrected_cv_t", "test_fraction": 0.2}, A, C, paired=True)
    holds(found, "statistic p", R["corrected_cv_t"])
