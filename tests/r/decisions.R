# Bayes factors, checks of assumptions, and subgroups.

source("common.R")

ref$A <- A <- c(12.1, 14.3, 11.8, 15.2, 13.9, 12.7, 16.4, 13.3, 14.8, 19.5, 12.2, 13.0)
ref$B <- B <- c(10.2, 15.9, 7.4, 11.1, 9.6, 12.3, 13.5, 8.8, 14.1, 12.9, 11.6, 10.4)

# Over the effect size itself, where planlock integrates over the prior's variance.
bayes <- function(test, n, scale, from = -Inf, to = Inf) {
  t <- test$statistic
  df <- test$parameter
  density <- function(delta) suppressWarnings(dt(t, df, delta * sqrt(n))) * dcauchy(delta, 0, scale)
  integrate(density, from, to, rel.tol = 1e-9)$value / diff(pcauchy(c(from, to), 0, scale)) / dt(t, df)
}
ref$student <- bayes(t.test(A, B, var.equal = TRUE), 6, .707)
ref$student_less <- bayes(t.test(A, B, var.equal = TRUE), 6, .707, to = 0)
ref$paired_greater <- bayes(t.test(A, B, paired = TRUE), 12, .5, from = 0)
ref$one_sample <- bayes(t.test(A, mu = 14), 12, 1)

ref$shapiro <- shapiro.test(A)[c("statistic", "p.value")]
ref$shapiro_paired <- shapiro.test(A - B)[c("statistic", "p.value")]
levene <- car::leveneTest(c(A, B), gl(2, 12))
ref$levene <- c(levene[1, "F value"], levene$Df, levene[1, "Pr(>F)"])

tests <- lapply(0:2, function(site) t.test(A[0:11 %% 3 == site], B[0:11 %% 3 == site]))
gaps <- sapply(tests, function(test) -diff(test$estimate))
weights <- 1 / sapply(tests, function(test) test$stderr^2)
q <- sum(weights * (gaps - weighted.mean(gaps, weights))^2)
ref$subgroups <- gaps
ref$cochran <- c(q, 2, pchisq(q, 2, lower.tail = FALSE))

write_references("decisions")
