"""Power against R.

> library(pwr)
"""

import pytest

import planlock


@pytest.mark.parametrize(
    ("test", "given", "expected"),
    [
        # R: power.t.test(30, .5, strict = TRUE)$power
        ("student_t", {"effect": 0.5}, [0.47789652]),
        # R: power.t.test(30, .5, 1, .01, strict = TRUE)$power
        ("welch_t", {"effect": 0.5, "comparisons": 5}, [0.24371972]),
        # R: power.t.test(30, .1, type = "paired", strict = TRUE)$power
        ("paired_t", {"effect": 0.1}, [0.082726008]),
        # R: pwr.t.test(30, .4, .05, NULL, "one", "greater")$power
        ("one_sample_t", {"effect": 0.4, "alternative": "greater"}, [0.68951277]),
        # R: pwr.t.test(30, -.4, .05, NULL, "one", "less")$power
        ("one_sample_t", {"effect": -0.4, "alternative": "less"}, [0.68951277]),
        # R: pwr.norm.test(.4, 30)$power
        ("z_test", {"effect": 0.4}, [0.59133051]),
        # R: pwr.p.test(.4, 30)$power
        ("proportion", {"effect": 0.4}, [0.59133051]),
        # R: pwr.2p.test(.4, 30)$power
        ("two_proportion_z", {"effect": 0.4}, [0.34084512]),
        # R: power.prop.test(30, .8, .5, strict = TRUE)$power
        ("two_proportion_z", {"proportions": [0.8, 0.5]}, [0.69198284]),
        # R: pwr.r.test(30, .4)$power
        ("pearson", {"effect": 0.4}, [0.60751353]),
        # R: pwr.anova.test(4, 30, .25)$power
        ("anova", {"effect": 0.25, "groups": 4}, [0.60652279]),
        # R: pwr.chisq.test(.3, 90, 2)$power
        ("chi_square", {"effect": 0.3, "groups": 3}, [0.72327343]),
        # R: pwr.chisq.test(.4, 30, 3)$power
        ("chi_square_fit", {"effect": 0.4, "groups": 4}, [0.42439956]),
    ],
)
def test_power_of_thirty(test, given, expected):
    assert [planlock.power(test, n=30, **given).power] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("test", "given", "expected"),
    [
        # R: ceiling(power.t.test(NULL, .3, power = .9, strict = TRUE)$n)
        ("student_t", {"effect": 0.3}, [235]),
        # R: ceiling(pwr.t.test(d = 2.5, power = .9, type = "paired")$n)
        ("paired_t", {"effect": 2.5}, [5]),
        # R: ceiling(power.prop.test(NULL, .62, .6, power = .9, strict = TRUE)$n)
        ("two_proportion_z", {"proportions": [0.62, 0.6]}, [12497]),
        # R: ceiling(pwr.r.test(r = .2, power = .9)$n)
        ("pearson", {"effect": 0.2}, [258]),
        # R: ceiling(pwr.anova.test(3, f = .2, power = .9)$n)
        ("anova", {"effect": 0.2, "groups": 3}, [107]),
    ],
)
def test_sample_size(test, given, expected):
    assert [planlock.power(test, power=0.9, **given).n] == expected


def test_smallest_detectable_effect():
    # R: power.t.test(25, power = .8, strict = TRUE, tol = 1e-10)$delta
    expected = [0.80870778]
    assert [planlock.power("student_t", n=25, power=0.8).effect] == pytest.approx(expected)


def test_simulated_power_is_near_that_of_its_formula():
    found = planlock.power("welch_anova", effect=0.25, n=30, groups=3)
    assert found.method.startswith("simulation")
    # R: pwr.anova.test(3, 30, .25)$power
    assert [found.power] == pytest.approx([0.53961334], abs=0.06)
