"""The Kolmogorov-Smirnov test against R, whose `less` is about the CDF and so is `greater` here.

R 4.2.2's exact p is wrong for one side with ties, so that case is enumerated.

    > y <- c(HIGH, LOW); dealt <- combn(16, 9, function(i) max(ecdf(y[-i])(y) - ecdf(y[i])(y)))
"""

import numpy as np
import pytest

A = [12.1, 14.3, 11.8, 15.2, 13.9, 12.7, 16.4, 13.3, 14.8]
B = [10.2, 15.9, 7.4, 11.1, 9.6, 12.3]
HIGH = [3, 5, 4, 4, 2, 5, 3, 4, 5]
LOW = [2, 3, 1, 3, 4, 2, 3]
NORMAL = {"name": "normal", "mean": 13, "sd": 2}


@pytest.mark.parametrize(
    ("groups", "alternative", "expected"),
    [
        # R: report(ks.test(A, B))
        ((A, B), "two_sided", [0.66666667, 0.061138861]),
        # R: report(ks.test(A, B, alternative = "less"))
        ((A, B), "greater", [0.66666667, 0.030569431]),
        # R: report(ks.test(A, B, alternative = "greater"))
        ((A, B), "less", [0.055555556, 0.92467532]),
        # R: report(ks.test(HIGH, LOW, exact = TRUE))
        ((HIGH, LOW), "two_sided", [0.52380952, 0.072377622]),
        # R: c(dealt[1], mean(dealt >= dealt[1] - 1e-9))
        ((HIGH, LOW), "greater", [0.52380952, 0.066783217]),
    ],
)
def test_two_samples(run, holds, groups, alternative, expected):
    holds(run("ks", *groups, alternative=alternative), "statistic p", expected)


@pytest.mark.parametrize(
    ("distribution", "alternative", "expected"),
    [
        # R: report(ks.test(A, "pnorm", 13, 2))
        (NORMAL, "two_sided", [0.27425312, 0.43124285]),
        # R: report(ks.test(A, "pnorm", 13, 2, alternative = "less"))
        (NORMAL, "greater", [0.27425312, 0.21725312]),
        # R: report(ks.test(A, "pnorm", 13, 2, alternative = "greater"))
        (NORMAL, "less", [0.044565463, 0.93683395]),
        # R: report(ks.test(A, "punif", 10, 16))
        ({"name": "uniform", "min": 10, "max": 16}, "two_sided", [0.3, 0.32439192]),
        # R: report(ks.test(A, "pexp", .1))
        ({"name": "exponential", "rate": 0.1}, "two_sided", [0.69272126, 7.7658238e-05]),
    ],
)
def test_one_sample(run, holds, distribution, alternative, expected):
    holds(run({"name": "ks", "distribution": distribution}, A, alternative=alternative), "statistic p", expected)


def test_large_samples_take_the_limit(run, holds):
    first, second = np.arange(120) + 20.5, np.arange(110)
    # R: report(ks.test(0:119 + 20.5, 0:109))
    holds(run("ks", first, second), "statistic p", [0.25833333, 0.00094247822], rel=1e-5)
    # R: ks.test(0:119 + 20.5, 0:109, alternative = "less")$p.value
    holds(run("ks", first, second, alternative="greater"), "p", [0.00047123911])
    uniform = {"name": "ks", "distribution": {"name": "uniform", "min": 0, "max": 130}}
    # R: report(ks.test(0:109, "punif", 0, 130))
    holds(run(uniform, second), "statistic p", [0.16153846, 0.0064242123], rel=1e-5)
