"""The Kolmogorov-Smirnov test against R, whose `less` is about the CDF and so is `greater` here."""

import numpy as np
import pytest

from stats.conftest import reference

R = reference("ks")
A, B, HIGH, LOW = R["A"], R["B"], R["HIGH"], R["LOW"]
NORMAL = {"name": "normal", "mean": 13, "sd": 2}


@pytest.mark.parametrize(
    ("groups", "alternative", "expected"),
    [
        ((A, B), "two_sided", R["two_samples"]),
        ((A, B), "greater", R["two_samples_greater"]),
        ((A, B), "less", R["two_samples_less"]),
        ((HIGH, LOW), "two_sided", R["tied"]),
        ((HIGH, LOW), "greater", R["tied_greater"]),
    ],
)
def test_two_samples(run, holds, groups, alternative, expected):
    holds(run("ks", *groups, alternative=alternative), "statistic p", expected)


@pytest.mark.parametrize(
    ("distribution", "alternative", "expected"),
    [
        (NORMAL, "two_sided", R["normal"]),
        (NORMAL, "greater", R["normal_greater"]),
        (NORMAL, "less", R["normal_less"]),
        ({"name": "uniform", "min": 10, "max": 16}, "two_sided", R["uniform"]),
        ({"name": "exponential", "rate": 0.1}, "two_sided", R["exponential"]),
    ],
)
def test_one_sample(run, holds, distribution, alternative, expected):
    holds(run({"name": "ks", "distribution": distribution}, A, alternative=alternative), "statistic p", expected)


def test_large_samples_take_the_limit(run, holds):
    first, second = np.arange(120) + 20.5, np.arange(110)
    holds(run("ks", first, second), "statistic p", R["large"], rel=1e-5)
    holds(run("ks", first, second, alternative="greater"), "p", R["large_greater"])
    uniform = {"name": "ks", "distribution": {"name": "uniform", "min": 0, "max": 130}}
    holds(run(uniform, second), "statistic p", R["large_uniform"], rel=1e-5)
