"""The corrections against R and statsmodels. `max_t` needs the data, and is in test_max_t.py."""

import numpy as np
import pytest
from statsmodels.stats.multitest import multipletests

from planlock.stats.corrections import CORRECTIONS
from stats.conftest import reference

R = reference("corrections")
P, A, B = R["P"], R["A"], R["B"]


@pytest.mark.parametrize("name", sorted(CORRECTIONS.keys() - {"max_t"}))
def test_against_r(name):
    assert CORRECTIONS[name].adjust(np.array(P)).tolist() == pytest.approx(R[name])


@pytest.mark.parametrize("name", ["holm", "bonferroni", "hochberg", "sidak", "fdr_bh", "fdr_by"])
@pytest.mark.parametrize("size", [1, 2, 40])
def test_against_statsmodels_with_ties_and_extremes(name, size):
    random = np.random.default_rng(size)
    p = random.choice([1e-300, 1.0, *random.random(15) ** 4], size)
    with np.errstate(divide="ignore"):
        expected = multipletests(p, method=name.replace("hochberg", "simes-hochberg"))[1]
    np.testing.assert_allclose(CORRECTIONS[name].adjust(p), expected, rtol=1e-12)


def test_a_comparison_that_is_not_computed_keeps_its_place(run_all, holds):
    first, absent = run_all("welch_t", A, B, [], compare=[["a", "b"], ["a", "c"]])
    holds(first, "p_adjusted", R["holm_with_one_absent"])
    assert (absent.verdict, absent.p_adjusted) == ("not_computed", None)


def test_simultaneous_intervals(run_all, holds):
    top = {"families": {"main": {"correction": "holm", "intervals": "simultaneous"}}}
    found = run_all("welch_t", A, B, [2, 8, 3], compare="all_pairs", top=top)
    holds(found[0], "ci", R["simultaneous_ci"])
