# Rank tests. With ties, the exact references are coin's.

source("common.R")
suppressMessages(library(coin))

ref$A <- A <- c(12.1, 14.3, 11.8, 15.2, 13.9, 12.7, 16.4, 13.3, 14.8)
ref$B <- B <- c(10.2, 15.9, 7.4, 11.1, 9.6, 12.3)
ref$C <- C <- c(11.4, 14.6, 10.2, 13.8, 14.0, 11.5, 14.4, 13.8, 12.9)
ref$HIGH <- HIGH <- c(3, 5, 4, 4, 2, 5, 3, 4, 5)
ref$LOW <- LOW <- c(2, 3, 1, 3, 4, 2, 3, 1, 2)
ref$MIDDLE <- MIDDLE <- c(3, 4, 4, 2, 2, 5, 1, 3, 3)

tied <- function(a, b, ...) {
  g <- factor(rep(1:2, lengths(list(a, b))))
  pvalue(wilcox_test(c(a, b) ~ g, distribution = "exact", ...))
}
signed <- function(x, ...) {
  pvalue(wilcoxsign_test(x ~ rep(0, length(x)), distribution = "exact", zero.method = "Wilcoxon", ...))
}
newcombe <- function(auc, m, n) {
  se <- function(a) sqrt(a * (1 - a) * (1 + ((m + n) / 2 - 1) * ((1 - a) / (2 - a) + a / (1 + a))) / (m * n))
  end <- function(z) root(function(a) a - auc - z * se(a), c(1e-9, 1 - 1e-9))
  c(auc, sapply(qnorm(c(.025, .975)), end))
}

r <- wilcox.test(A, B, conf.int = TRUE)
ref$mann_whitney <- c(report(r), r$estimate)
ref$mann_whitney_effect <- 2 * newcombe(mean(outer(A, B, ">")), 9, 6) - 1
ref$mann_whitney_floor <- 2 / choose(15, 6)

ref$mann_whitney_shifted <- report(wilcox.test(A, B, "greater", .55, conf.int = TRUE))[1:3]

ref$tied_greater <- tied(HIGH, LOW[1:6], alternative = "greater")
ref$tied_less <- tied(HIGH, LOW[1:6], alternative = "less")
ref$tied <- 2 * tied(HIGH, LOW[1:6], alternative = "greater")
ref$tied_normal <- wilcox.test(HIGH, LOW[1:6], exact = FALSE)$p.value
ref$tied_normal_less <- wilcox.test(HIGH, LOW[1:6], "less", exact = FALSE)$p.value

ref$mann_whitney_far_tail <- 2 / choose(100, 50)
ref$wilcoxon_far_tail <- 2 / 2^100

r <- wilcox.test(A - C, conf.int = TRUE)
ref$wilcoxon <- c(report(r), r$estimate)
ref$wilcoxon_effect <- sum(sign(A - C) * rank(abs(A - C))) / 45

r <- wilcox.test(A, mu = 12.02, conf.int = TRUE)
ref$wilcoxon_one_sample <- c(report(r), r$estimate)

ref$signed <- signed(HIGH - LOW)
ref$signed_less <- signed(HIGH - LOW, alternative = "less")
ref$signed_normal <- wilcox.test(HIGH - LOW, exact = FALSE)$p.value
ref$signed_normal_greater <- wilcox.test(HIGH - LOW, alternative = "greater", exact = FALSE)$p.value

# The test's differences in tenths, so that rounding cannot break their ties.
x <- c(9, -9, 9, 2, 22)
ref$ties_as_typed <- c(wilcox.test(x, exact = FALSE)$statistic, signed(x))

r <- kruskal.test(list(HIGH, LOW[1:6], MIDDLE))
ref$kruskal_wallis <- report(r)
ref$kruskal_wallis_effect <- ncp_chisq(r$statistic, 2) / 23

r <- friedman.test(cbind(HIGH, LOW, MIDDLE))
ref$friedman <- report(r)
ref$friedman_effect <- pmin(1, ncp_chisq(r$statistic, 2) / 18)

write_references("ranks")
