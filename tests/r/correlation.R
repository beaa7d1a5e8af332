# Correlations.

source("common.R")

ref$X <- X <- c(1.2, 3.4, 2.2, 5.9, 4.1, 7.3, 6.6, 8.0, 2.9, 5.1, 9.4, 3.4)
ref$Y <- Y <- c(2.0, 2.9, 4.4, 5.1, 3.3, 8.2, 4.9, 6.1, 1.5, 6.8, 5.1, 4.0)
ref$TIED <- TIED <- c(1, 2, 2, 4, 1, 4, 3)

# Every order of x, one in each row.
orders <- function(x) {
  if (length(x) < 2) return(matrix(x))
  do.call(rbind, lapply(seq_along(x), function(i) cbind(x[i], orders(x[-i]))))
}

ref$pearson <- report(cor.test(X, Y))
ref$pearson_less <- report(cor.test(X, Y, "less"))[c(3, 5)]

ref$MANY <- MANY <- round(sin(1:30) + 1:30 / 25, 1)
r <- cor.test(1:30, MANY, method = "spearman", exact = FALSE)
ref$spearman <- c(r$p.value, r$estimate)
ref$spearman_ci <- tanh(atanh(r$estimate) + qnorm(c(.025, .975)) * sqrt((1 + r$estimate^2 / 2) / 27))

ref$exact_spearman <- cor.test(X[1:8], Y[1:8], method = "spearman")$p.value
ref$exact_spearman_less <- cor.test(X[1:8], Y[1:8], "less", "spearman")$p.value
ref$exact_spearman_tied <- mean(orders(rank(TIED)) %*% rank(X[1:7]) >= sum(rank(TIED) * rank(X[1:7])))

# Against a column of two values, the ranks' sum of products is Wilcoxon's rank sum.
ref$LONG <- LONG <- c(Y, 7.7, 2.9, 9.9, 6.1, 8.8, 3.3, 7.0, 9.1)
halves <- function(y) coin::pvalue(coin::wilcox_test(y ~ factor(seq_along(y) <= length(y) / 2), distribution = "exact", alternative = "greater"))
ref$twelve_tied <- 2 * halves(Y)
ref$twenty_tied <- 2 * halves(LONG)

ref$perfect_spearman <- c(1, 2 / factorial(12))

write_references("correlation")
