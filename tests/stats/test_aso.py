"""Almost stochastic order against R, where repeating each sample to a common length makes the integral a sum.

> violation <- function(a, b) { gap <- rep(sort(a), each = length(b)) - rep(sort(b), each = length(a))
>   sum(pmin(gap, 0)^2) / sum(gap^2) }
> set.seed(1); spread <- sd(replicate(5e4, violation(sample(A, replace = TRUE), sample(B, replace = TRUE))))
"""

A = [12.1, 14.3, 11.8, 15.2, 13.9, 12.7, 16.4, 13.3, 14.8]
B = [10.2, 17.9, 7.4, 11.1, 9.6, 12.3]


def test_ratio_bound_and_p(run, holds):
    found = run("aso", A, B, alternative="greater")
    # R: c(violation(A, B), wilcox.test(A, B, "greater")$p.value)
    holds(found, "estimate p", [0.065423672, 0.033166833])
    # R: c(spread, violation(A, B) + qnorm(.95) * spread)
    holds(found, "se statistic", [0.19062615, 0.37897579], rel=0.06)
    # R: violation(B, A)
    holds(run("aso", A, B, alternative="less"), "estimate", [0.93457633])


def test_support_needs_the_bound_as_well_as_p(run):
    strict, lax = (run({"name": "aso", "threshold": most}, A, B, alternative="greater") for most in (0.2, 0.5))
    assert strict.p < 0.05
    assert (strict.verdict, lax.verdict) == ("not_supported", "supported")


def test_equal_samples_give_a_half(run):
    assert run("aso", A, A, alternative="greater").estimate.value == 0.5


def test_four_runs_are_too_few(run):
    assert run("aso", A, B[:4], alternative="greater").verdict == "not_computed"
