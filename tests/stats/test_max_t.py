"""Westfall and Young's step-down correction against an enumeration in R."""

import pytest

from stats.conftest import reference
from support import analyse, plan_of

R = reference("max_t")
U, V, W = R["U"], R["V"], R["W"]


def adjusted(test, alternative, draws):
    paired = test == "paired_permutation"
    plan = plan_of(
        {"unit": "id", "g": ["a", "b"], "y": "number", "v": "number", "w": "number"},
        {"test": test, "by": "g", "outcome": ["y", "v", "w"], "alternative": alternative},
        data={"unit": "unit"},
        families={"main": {"correction": "max_t"}},
        resampling={"draws": draws},
    )
    frame = {"unit": [row % 7 if paired else row for row in range(14)], "g": ["a"] * 7 + ["b"] * 7}
    found = {one.outcome: one.p_adjusted for one in analyse(plan, frame | {"y": U, "v": V, "w": W}).comparisons}
    return [found[outcome] for outcome in "yvw"]


@pytest.mark.parametrize(
    ("test", "alternative", "expected"),
    [
        ("paired_permutation", "two_sided", R["paired"]),
        ("paired_permutation", "greater", R["paired_greater"]),
        ("permutation", "two_sided", R["unpaired"]),
        ("permutation", "less", R["unpaired_less"]),
    ],
)
def test_enumerated(test, alternative, expected):
    assert adjusted(test, alternative, 3999) == pytest.approx(expected)


def test_sampled():
    assert adjusted("permutation", "two_sided", 2999) == pytest.approx(R["unpaired"], abs=0.04)
