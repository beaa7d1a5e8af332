"""Power against R."""

import pytest

import planlock
from stats.conftest import reference

R = reference("power")


@pytest.mark.parametrize(
    ("test", "given", "expected"),
    [
        ("student_t", {"effect": 0.5}, R["student_t"]),
        ("welch_t", {"effect": 0.5, "comparisons": 5}, R["welch_t_of_five"]),
        ("paired_t", {"effect": 0.1}, R["paired_t"]),
        ("one_sample_t", {"effect": 0.4, "alternative": "greater"}, R["one_sample_t_greater"]),
        ("one_sample_t", {"effect": -0.4, "alternative": "less"}, R["one_sample_t_less"]),
        ("z_test", {"effect": 0.4}, R["z_test"]),
        ("proportion", {"effect": 0.4}, R["proportion"]),
        ("two_proportion_z", {"effect": 0.4}, R["two_proportions_by_effect"]),
        ("two_proportion_z", {"proportions": [0.8, 0.5]}, R["two_proportions"]),
        ("pearson", {"effect": 0.4}, R["pearson"]),
        ("anova", {"effect": 0.25, "groups": 4}, R["anova"]),
        ("chi_square", {"effect": 0.3, "groups": 3}, R["chi_square"]),
        ("chi_square_fit", {"effect": 0.4, "groups": 4}, R["chi_square_fit"]),
    ],
)
def test_power_of_thirty(test, given, expected):
    assert [planlock.power(test, n=30, **given).power] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("test", "given", "expected"),
    [
        ("student_t", {"effect": 0.3}, R["n_student_t"]),
        ("paired_t", {"effect": 2.5}, R["n_paired_t"]),
        ("two_proportion_z", {"proportions": [0.62, 0.6]}, R["n_two_proportions"]),
        ("pearson", {"effect": 0.2}, R["n_pearson"]),
        ("anova", {"effect": 0.2, "groups": 3}, R["n_anova"]),
    ],
)
def test_sample_size(test, given, expected):
    assert [planlock.power(test, power=0.9, **given).n] == expected


def test_smallest_detectable_effect():
    assert [planlock.power("student_t", n=25, power=0.8).effect] == pytest.approx(R["smallest_effect"])


def test_simulated_power_is_near_that_of_its_formula():
    found = planlock.power("welch_anova", effect=0.25, n=30, groups=3)
    assert found.method.startswith("simulation")
    assert [found.power] == pytest.approx(R["anova_of_three"], abs=0.06)
