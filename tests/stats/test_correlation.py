"""Correlations against R.

> orders <- function(x) if (length(x) < 2) matrix(x) else
>   do.call(rbind, lapply(seq_along(x), function(i) cbind(x[i], orders(x[-i]))))
"""

import pytest

X = [1.2, 3.4, 2.2, 5.9, 4.1, 7.3, 6.6, 8.0, 2.9, 5.1, 9.4, 3.4]
Y = [2.0, 2.9, 4.4, 5.1, 3.3, 8.2, 4.9, 6.1, 1.5, 6.8, 5.1, 4.0]
TIED = [1, 2, 2, 4, 1, 4, 3]
PEARSON, SPEARMAN = ({"name": name, "with": "x"} for name in ("pearson", "spearman"))


def test_pearson(run, holds):
    # R: report(cor.test(X, Y))
    holds(run(PEARSON, Y, more={"x": X}), "statistic df p ci", [3.1113959, 10, 0.011034422, 0.21330263, 0.90926609])
    # R: report(cor.test(X, Y, "less"))[c(3, 5)]
    holds(run(PEARSON, Y, more={"x": X}, alternative="less"), "p one_sided_bound", [0.99448279, 0.88923009])


def test_spearman_beyond_nine_units(run, holds):
    found = run(SPEARMAN, Y, more={"x": X})
    # R: r <- cor.test(X, Y, method = "spearman", exact = FALSE); c(r$p.value, r$estimate)
    holds(found, "p estimate", [0.0032656005, 0.77192982])
    # R: tanh(atanh(r$estimate) + qnorm(c(.025, .975)) * sqrt((1 + r$estimate^2 / 2) / 9))
    holds(found, "ci", [0.27362286, 0.94354313])


@pytest.mark.parametrize(
    ("y", "alternative", "expected"),
    [
        # R: cor.test(X[1:8], Y[1:8], method = "spearman")$p.value
        (Y[:8], "two_sided", [0.0072420635]),
        # R: cor.test(X[1:8], Y[1:8], "less", "spearman")$p.value
        (Y[:8], "less", [0.99771825]),
        # R: mean(orders(rank(TIED)) %*% rank(X[1:7]) >= sum(rank(TIED) * rank(X[1:7])))
        (TIED, "greater", [0.025396825]),
    ],
)
def test_exact_spearman(run, holds, y, alternative, expected):
    holds(run(SPEARMAN, y, more={"x": X[: len(y)]}, alternative=alternative), "p", expected)


def test_a_perfect_rank_correlation_has_its_exact_chance(run, holds):
    # R: c(1, 2 / factorial(12))
    holds(run(SPEARMAN, range(12), more={"x": range(12)}), "estimate p", [1, 4.1753514e-09])
