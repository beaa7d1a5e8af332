# The t family.

source("common.R")

ref$A <- A <- c(12.1, 14.3, 11.8, 15.2, 13.9, 12.7, 16.4, 13.3, 14.8)
ref$B <- B <- c(10.2, 15.9, 7.4, 11.1, 9.6)
ref$C <- C <- c(11.4, 14.6, 10.2, 13.8, 13.9, 11.1, 15.0, 13.6, 12.9)

welch_d <- function(a, b) {
  r <- t.test(a, b)
  ncp_t(r$statistic, r$parameter) * r$stderr / sqrt((var(a) + var(b)) / 2)
}

ref$one_sample <- report(t.test(A, mu = 13))
ref$one_sample_effect <- ncp_t(t.test(A, mu = 13)$statistic, 8) / 3

ref$welch <- report(t.test(A, B))
ref$welch_effect <- welch_d(A, B)

ref$student <- report(t.test(A, B, var.equal = TRUE))
ref$student_effect <- ncp_t(t.test(A, B, var.equal = TRUE)$statistic, 12) * sqrt(1 / 9 + 1 / 5)

ref$paired <- report(t.test(C, A, paired = TRUE))
ref$paired_effect <- ncp_t(t.test(C - A)$statistic, 8) / 3

ref$welch_greater <- report(t.test(A, B, alternative = "greater"))[3:4]
ref$welch_less <- report(t.test(A, B, alternative = "less"))[c(3, 5)]
ref$welch_greater_shifted <- report(t.test(A, B, alternative = "greater", mu = -1))[3:4]

ref$equivalence_p <- max(t.test(A - C, NULL, "greater", -.5)$p.value, t.test(A - C, NULL, "less", 1.5)$p.value)
ref$equivalence_ci <- t.test(A - C, conf.level = .9)$conf.int

ref$welch_ci_99 <- t.test(A, B, conf.level = .99)$conf.int

ref$paired_missing <- report(t.test(A[2:8], C[2:8], paired = TRUE))

ref$welch_constant <- report(t.test(A, c(11, 11, 11)))

ref$far_tail_p <- t.test(A, mu = -1e6)$p.value
# So far out, only the spread of the standard deviation counts.
ref$far_tail_effect_ci <- (mean(A) + 1e6) / sd(A) * sqrt(qchisq(c(.025, .975), 8) / 8)

z <- (mean(A) - 13) / (2 / 3)
ref$z_test <- c(z, 2 * pnorm(-z))
ci <- qnorm(c(.025, .975), mean(A), 2 / 3)
ref$z_test_intervals <- c(ci, (ci - 13) / 2)

x <- 2 * (logLik(lm(A ~ 1))[1] - sum(dnorm(A, 13, log = TRUE)))
ref$normal_likelihood_ratio <- c(x, 1 - pchisq(x, 2))

t <- mean(A - C) / sqrt(var(A - C) * (1 / 9 + .2 / .8))
ref$corrected_cv_t <- c(t, 2 * pt(-t, 8))

write_references("means")
