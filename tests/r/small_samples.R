# Where an approximation would fail: few events, few units, many zeros.

source("common.R")

ref$fisher <- fisher.test(matrix(c(2, 1, 3, 40), 2))$p.value
ref$fisher_greater <- fisher.test(matrix(c(2, 1, 3, 40), 2), alternative = "greater")$p.value
ref$approximate <- suppressWarnings(chisq.test(matrix(c(2, 1, 3, 40), 2), correct = FALSE))$p.value
set.seed(1)
ref$permuted <- chisq.test(matrix(c(2, 1, 0, 3, 20, 14), 3), simulate.p.value = TRUE, B = 1e6)$p.value

ref$RATINGS <- RATINGS <- c(1, 2, 2, 3, 5, 4, 2, 3, 6, 1, 4, 3, 2, 1, 5)
ranks <- t(apply(matrix(RATINGS, 5, byrow = TRUE), 1, rank))
orders <- rbind(1:3, c(1, 3, 2), c(2, 1, 3), c(2, 3, 1), c(3, 1, 2), 3:1)
squares <- apply(expand.grid(rep(list(1:6), 5)), 1, function(k) sum(rowSums(sapply(1:5, \(i) ranks[i, orders[k[i], ]]))^2))
ref$friedman <- c(mean(squares >= sum(colSums(ranks)^2)), mean(squares == max(squares)))

mcnemar_power <- function(n, wins, losses, p) {
  rejecting <- function(m) sum(dbinom(0:m, m, wins / (wins + losses)) * (sapply(0:m, p, m) <= .05))
  sum(sapply(1:n, function(m) dbinom(m, n, wins + losses) * rejecting(m)))
}
ref$mcnemar_power <- mcnemar_power(80, .2, .06, function(x, m) binom.test(x, m)$p.value)
ref$mcnemar_power_less <- mcnemar_power(40, 0, .15, function(x, m) binom.test(x, m, alternative = "less")$p.value)

write_references("small_samples")
