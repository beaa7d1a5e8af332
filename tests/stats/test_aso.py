"""Almost stochastic order against R."""

from stats.conftest import reference

R = reference("aso")
A, B = R["A"], R["B"]


def test_ratio_bound_and_p(run, holds):
    found = run("aso", A, B, alternative="greater")
    holds(found, "estimate p", R["ratio_and_p"])
    holds(found, "se statistic", R["spread_and_bound"], rel=0.06)
    holds(run("aso", A, B, alternative="less"), "estimate", R["ratio_less"])


def test_support_needs_the_bound_as_well_as_p(run):
    strict, lax = (run({"name": "aso", "threshold": most}, A, B, alternative="greater") for most in (0.2, 0.5))
    assert strict.p < 0.05
    assert (strict.verdict, lax.verdict) == ("not_supported", "supported")


def test_equal_samples_give_a_half(run):
    assert run("aso", A, A, alternative="greater").estimate.value == 0.5


def test_four_runs_are_too_few(run):
    assert run("aso", A, B[:4], alternative="greater").verdict == "not_computed"
