"""The corrections against R and statsmodels. `max_t` needs the data, and is in test_max_t.py."""

import numpy as np
import pytest
from statsmodels.stats.multitest import multipletests

from planlock.stats.corrections import CORRECTIONS

P = [0.012, 0.3, 0.004, 0.041, 0.012, 0.049]
ADJUSTED = {
    # R: p.adjust(P, "holm")
    "holm": [0.06, 0.3, 0.024, 0.123, 0.06, 0.123],
    # R: p.adjust(P, "bonferroni")
    "bonferroni": [0.072, 1, 0.024, 0.246, 0.072, 0.294],
    # R: p.adjust(P, "hochberg")
    "hochberg": [0.048, 0.3, 0.024, 0.098, 0.048, 0.098],
    # R: p.adjust(P, "hommel")
    "hommel": [0.048, 0.3, 0.024, 0.082, 0.048, 0.098],
    # R: 1 - (1 - P)^6
    "sidak": [0.06987425, 0.882351, 0.023761276, 0.22212172, 0.06987425, 0.26025319],
    # R: p.adjust(P, "BH")
    "fdr_bh": [0.024, 0.3, 0.024, 0.0588, 0.024, 0.0588],
    # R: p.adjust(P, "BY")
    "fdr_by": [0.0588, 0.735, 0.0588, 0.14406, 0.0588, 0.14406],
    # R: cummax(P)
    "fixed_sequence": [0.012, 0.3, 0.3, 0.3, 0.3, 0.3],
    # R: p.adjust(P, "none")
    "none": [0.012, 0.3, 0.004, 0.041, 0.012, 0.049],
}


@pytest.mark.parametrize("name", sorted(CORRECTIONS.keys() - {"max_t"}))
def test_against_r(name):
    assert CORRECTIONS[name].adjust(np.array(P)).tolist() == pytest.approx(ADJUSTED[name])


@pytest.mark.parametrize("name", ["holm", "bonferroni", "hochberg", "sidak", "fdr_bh", "fdr_by"])
@pytest.mark.parametrize("size", [1, 2, 40])
def test_against_statsmodels_with_ties_and_extremes(name, size):
    random = np.random.default_rng(size)
    p = random.choice([1e-300, 1.0, *random.random(15) ** 4], size)
    with np.errstate(divide="ignore"):
        expected = multipletests(p, method=name.replace("hochberg", "simes-hochberg"))[1]
    np.testing.assert_allclose(CORRECTIONS[name].adjust(p), expected, rtol=1e-12)


def test_a_comparison_that_is_not_computed_keeps_its_place(run_all, holds):
    first, absent = run_all("welch_t", [1, 2, 3, 5], [4, 6, 7, 9], [], compare=[["a", "b"], ["a", "c"]])
    # R: p.adjust(t.test(c(1, 2, 3, 5), c(4, 6, 7, 9))$p.value, "holm", n = 2)
    holds(first, "p_adjusted", [0.066110382])
    assert (absent.verdict, absent.p_adjusted) == ("not_computed", None)


def test_simultaneous_intervals(run_all, holds):
    top = {"families": {"main": {"correction": "holm", "intervals": "simultaneous"}}}
    found = run_all("welch_t", [1, 2, 3, 5], [4, 6, 7, 9], [2, 8, 3], compare="all_pairs", top=top)
    # R: t.test(c(1, 2, 3, 5), c(4, 6, 7, 9), conf.level = 1 - .05 / 3)$conf.int
    holds(found[0], "ci", [-8.2364031, 0.7364031])
