# Two systems, run three and four times on six items.

source("common.R")

set.seed(3)
hardness <- rnorm(6, 0, 4)
system <- function(runs) round(50 + outer(rnorm(runs), hardness + rnorm(6, 0, 3), "+") + rnorm(6 * runs), 1)
a <- system(3)
b <- system(4)
ref$A <- c(t(a))
ref$B <- c(t(b))

over_both <- function(a, b) {
  residual <- function(m) anova(lm(c(m) ~ factor(row(m)) + factor(col(m))))["Residuals", "Mean Sq"] / nrow(m)
  items <- max(0, var(colMeans(a) - colMeans(b)) - residual(a) - residual(b)) / ncol(a)
  parts <- c(var(rowMeans(a)) / nrow(a), var(rowMeans(b)) / nrow(b), items)
  df <- sum(parts)^2 / sum(parts^2 / (c(nrow(a), nrow(b), ncol(a)) - 1))
  c(mean(a) - mean(b), sqrt(sum(parts)), df, 2 * pt(-abs(mean(a) - mean(b)) / sqrt(sum(parts)), df))
}
ref$complete <- over_both(a, b)
ref$without_first_item <- over_both(a[, -1], b[, -1])
ref$one_run_each <- t.test(a[1, ], b[1, ], paired = TRUE)[c("stderr", "parameter", "p.value")]

write_references("seeds")
