"""Westfall and Young's step-down correction against an enumeration in R.

> step_down <- function(t) { o <- order(t[1, ]); highest <- t(apply(t[, o], 1, cummax))
>   rev(cummax(rev(colMeans(sweep(highest, 2, t[1, o] - 1e-9, ">=")))))[order(o)] }
> y <- cbind(U, V, W); gaps <- y[1:7, ] - y[8:14, ]
> flipped <- t(apply(expand.grid(rep(list(c(1, -1)), 7)), 1, function(s)
>   apply(gaps * s, 2, function(x) t.test(x)$statistic)))
> dealt <- t(combn(14, 7, function(i) apply(y, 2, function(x) t.test(x[i], x[-i])$statistic)))
"""

import pytest

from support import analyse, plan_of

U = [5.1, 6.3, 4.8, 7.2, 5.9, 6.6, 5.4, 4.2, 5.0, 4.9, 5.5, 4.1, 5.8, 4.6]
V = [51, 66, 43, 70, 62, 60, 49, 47, 52, 55, 58, 40, 61, 45]
W = [0.3, 0.9, 0.4, 0.8, 0.1, 0.7, 0.5, 0.6, 0.2, 0.5, 0.9, 0.3, 0.4, 0.1]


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
        # R: step_down(abs(flipped))
        ("paired_permutation", "two_sided", [0.03125, 0.40625, 0.578125]),
        # R: step_down(flipped)
        ("paired_permutation", "greater", [0.015625, 0.203125, 0.2890625]),
        # R: step_down(abs(dealt))
        ("permutation", "two_sided", [0.064685315, 0.33333333, 0.56759907]),
        # R: step_down(-dealt)
        ("permutation", "less", [0.98747086, 0.93006993, 0.90530303]),
    ],
)
def test_enumerated(test, alternative, expected):
    assert adjusted(test, alternative, 3999) == pytest.approx(expected)


def test_sampled():
    # R: step_down(abs(dealt))
    assert adjusted("permutation", "two_sided", 2999) == pytest.approx([0.064685315, 0.33333333, 0.56759907], abs=0.04)
