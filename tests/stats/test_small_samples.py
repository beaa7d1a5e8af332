"""Where an approximation would fail: few events, few units, many zeros."""

import numpy as np
import pytest

import planlock
from stats.conftest import reference
from support import analyse, plan_of

R = reference("small_samples")
FEW, MANY = [1, 1, 0, 0, 0], [1] + [0] * 40


@pytest.mark.parametrize("name", ["two_proportion_z", "chi_square"])
def test_an_expected_count_under_one_gives_fishers_p(run, holds, name):
    found = run(name, FEW, MANY, kind="binary")
    holds(found, "p", R["fisher"])
    assert (found.method, found.statistic) == ("Fisher's exact test", None)
    holds(run({"name": name, "exact_below": 0}, FEW, MANY, kind="binary"), "p", R["approximate"])
    assert run(name, [0] * 3, [0] * 9, kind="binary").verdict == "not_computed"


def test_the_switch_keeps_the_side_and_holds_only_at_zero(run, holds):
    holds(run("two_proportion_z", FEW, MANY, kind="binary", alternative="greater"), "p", R["fisher_greater"])
    assert run("two_proportion_z", FEW, MANY, kind="binary", null_value=0.1).statistic.name == "z"


def test_a_larger_table_is_permuted(run, holds):
    found = run("chi_square", FEW, [1] + [0] * 20, [0] * 14, kind="binary")
    holds(found, "p", R["permuted"], rel=0.15)
    assert found.p == 0.0332  # so that a stored run keeps its p


def test_friedman_is_exact_while_the_draws_allow(run, holds):
    conditions = np.reshape(R["RATINGS"], (5, 3)).T
    holds(run("friedman", *conditions, paired=True), "p p_floor", R["friedman"])
    assert run("friedman", *conditions, paired=True, top={"resampling": {"draws": 6**5 - 1}}).p_floor is None


@pytest.mark.parametrize(("smallest", "zeros", "verdict"), [(1, 2, "supported"), (1, 40, "not_supported")])
def test_wilcoxons_smallest_effect_counts_the_zeros(run, smallest, zeros, verdict):
    changes = [2] * 12 + [0] * zeros
    for size in smallest, {"effect": 0.5}:
        found = run("wilcoxon", changes, smallest_effect=size)
        assert (found.estimate.value, found.verdict) == (2, verdict)


def test_mcnemars_power_is_that_of_its_exact_test():
    assert [planlock.power("mcnemar", proportions=[0.2, 0.06], n=80).power] == pytest.approx(R["mcnemar_power"])
    one_sided = planlock.power("mcnemar", proportions=[0, 0.15], n=40, alternative="less")
    assert [one_sided.power] == pytest.approx(R["mcnemar_power_less"])
    needed = planlock.power("mcnemar", proportions=[0.1001, 0.1], power=0.8).n
    assert needed == pytest.approx(2.8016**2 * 0.2001 / 0.0001**2, rel=0.002)  # the normal limit


def test_a_fixed_sequence_takes_holm_within_a_step_that_needs_only_one():
    test = {"claim": "-", "test": "one_sample_t"}
    hypotheses = {"H1": test | {"outcome": ["y", "v"], "require": "any"}, "H2": test | {"outcome": "w"}}
    families = {"main": {"correction": "fixed_sequence", "order": ["H1", "H2"]}}
    plan = plan_of(dict.fromkeys("yvw", "number"), {}, hypotheses=hypotheses, families=families)
    none, clear, later = analyse(plan, {"y": [1, -2, 3, -1], "v": [5, 6, 7, 6], "w": [8, 9, 8, 9]}).comparisons
    assert [none.p_adjusted, clear.p_adjusted, later.p_adjusted] == pytest.approx([none.p, 2 * clear.p, none.p])
