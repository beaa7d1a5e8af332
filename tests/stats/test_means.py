"""The t family against R.

> welch_d <- function(a, b) { r <- t.test(a, b)
>   ncp_t(r$statistic, r$parameter) * r$stderr / sqrt((var(a) + var(b)) / 2) }
"""

import pytest

A = [12.1, 14.3, 11.8, 15.2, 13.9, 12.7, 16.4, 13.3, 14.8]
B = [10.2, 15.9, 7.4, 11.1, 9.6]
C = [11.4, 14.6, 10.2, 13.8, 13.9, 11.1, 15.0, 13.6, 12.9]


def test_one_sample_t(run, holds):
    found = run("one_sample_t", A, null_value=13)
    # R: report(t.test(A, mu = 13))
    holds(found, "statistic df p ci", [1.6520465, 8, 0.13712808, 12.670128, 14.996539])
    # R: ncp_t(t.test(A, mu = 13)$statistic, 8) / 3
    holds(found, "effect effect_ci", [0.55068217, -0.16891132, 1.2413759])


def test_welch_t(run, holds):
    found = run("welch_t", A, B)
    # R: report(t.test(A, B))
    holds(found, "statistic df p ci", [2.0058139, 5.0564032, 0.10055072, -0.82998422, 6.8166509])
    # R: welch_d(A, B)
    holds(found, "effect effect_ci", [1.2143065, -0.21885445, 2.5651609])


def test_student_t(run, holds):
    found = run("student_t", A, B)
    # R: report(t.test(A, B, var.equal = TRUE))
    holds(found, "statistic df p ci", [2.4458468, 12, 0.030826493, 0.3268077, 5.659859])
    # R: ncp_t(t.test(A, B, var.equal = TRUE)$statistic, 12) * sqrt(1 / 9 + 1 / 5)
    holds(found, "effect effect_ci", [1.3642281, 0.12241082, 2.5608606])


def test_paired_t(run, holds):
    found = run("paired_t", C, A, paired=True)
    # R: report(t.test(C, A, paired = TRUE))
    holds(found, "statistic df p ci", [-3.0269607, 8, 0.016384999, -1.5660637, -0.21171411])
    # R: ncp_t(t.test(C - A)$statistic, 8) / 3
    holds(found, "effect effect_ci", [-1.0089869, -1.8035723, -0.17516176])


@pytest.mark.parametrize(
    ("alternative", "null", "expected"),
    [
        # R: report(t.test(A, B, alternative = "greater"))[3:4]
        ("greater", 0, [0.050275358, -0.006386909]),
        # R: report(t.test(A, B, alternative = "less"))[c(3, 5)]
        ("less", 0, [0.94972464, 5.9930536]),
        # R: report(t.test(A, B, alternative = "greater", mu = -1))[3:4]
        ("greater", -1, [0.021768938, -0.006386909]),
    ],
)
def test_one_side_gives_its_bound(run, holds, alternative, null, expected):
    holds(run("welch_t", A, B, alternative=alternative, null_value=null), "p one_sided_bound", expected)


def test_equivalence_takes_the_larger_p_and_the_narrower_interval(run, holds):
    found = run("paired_t", A, C, paired=True, alternative="equivalent", margin=[-0.5, 1.5])
    # R: max(t.test(A - C, NULL, "greater", -.5)$p.value, t.test(A - C, NULL, "less", 1.5)$p.value)
    holds(found, "p", [0.035500402])
    # R: t.test(A - C, conf.level = .9)$conf.int
    holds(found, "ci", [0.34281917, 1.4349586])


def test_the_plan_sets_the_level(run, holds):
    # R: t.test(A, B, conf.level = .99)$conf.int
    holds(run("welch_t", A, B, top={"confidence": 0.99}), "ci", [-2.9895523, 8.976219])


def test_a_missing_value_drops_its_pair(run, holds):
    found = run("paired_t", [None, *A[1:]], [*C[:-1], None], paired=True)
    # R: report(t.test(A[2:8], C[2:8], paired = TRUE))
    holds(found, "statistic df p ci", [2.2237731, 6, 0.067844715, -0.077407005, 1.6202641])


def test_one_constant_group_is_enough_for_welch(run, holds):
    # R: report(t.test(A, c(11, 11, 11)))
    holds(run("welch_t", A, [11, 11, 11]), "statistic df p ci", [5.6169581, 8, 0.00050026353, 1.6701275, 3.9965392])


def test_a_far_tail_keeps_its_digits(run, holds):
    found = run("one_sample_t", A, null_value=-1e6)
    # R: t.test(A, mu = -1e6)$p.value
    holds(found, "p", [4.6939867e-48])
    # So far out, only the spread of the standard deviation counts.
    # R: (mean(A) + 1e6) / sd(A) * sqrt(qchisq(c(.025, .975), 8) / 8)
    holds(found, "effect_ci", [344940.9, 978341.64])


def test_z_test(run, holds):
    found = run({"name": "z_test", "sigma": 2}, A, null_value=13)
    # R: z <- (mean(A) - 13) / (2 / 3); c(z, 2 * pnorm(-z))
    holds(found, "statistic p", [1.25, 0.21129955])
    # R: ci <- qnorm(c(.025, .975), mean(A), 2 / 3); c(ci, (ci - 13) / 2)
    holds(found, "ci effect_ci", [12.526691, 15.139976, -0.23665466, 1.069988])


def test_normal_likelihood_ratio(run, holds):
    found = run({"name": "normal_likelihood_ratio", "sigma": 1}, A, null_value=13)
    # R: x <- 2 * (logLik(lm(A ~ 1))[1] - sum(dnorm(A, 13, log = TRUE))); c(x, 1 - pchisq(x, 2))
    expected = [9.173081, 0.010188043]
    holds(found, "statistic p", expected)


def test_corrected_cv_t(run, holds):
    found = run({"name": "corrected_cv_t", "test_fraction": 0.2}, A, C, paired=True)
    # R: t <- mean(A - C) / sqrt(var(A - C) * (1 / 9 + .2 / .8)); c(t, 2 * pt(-t, 8))
    holds(found, "statistic p", [1.6790557, 0.13165625])
