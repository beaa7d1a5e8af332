# Almost stochastic order.

source("common.R")

ref$A <- A <- c(12.1, 14.3, 11.8, 15.2, 13.9, 12.7, 16.4, 13.3, 14.8)
ref$B <- B <- c(10.2, 17.9, 7.4, 11.1, 9.6, 12.3)

# Repeating each sample to a common length makes the integral a sum.
violation <- function(a, b) {
  gap <- rep(sort(a), each = length(b)) - rep(sort(b), each = length(a))
  sum(pmin(gap, 0)^2) / sum(gap^2)
}

set.seed(1)
spread <- sd(replicate(5e4, violation(sample(A, replace = TRUE), sample(B, replace = TRUE))))

ref$ratio_and_p <- c(violation(A, B), wilcox.test(A, B, "greater")$p.value)
ref$spread_and_bound <- c(spread, violation(A, B) + qnorm(.95) * spread)
ref$ratio_less <- violation(B, A)

write_references("aso")
