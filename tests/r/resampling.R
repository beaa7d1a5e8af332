# Permutation and bootstrap tests: by enumeration, or from many draws.

source("common.R")

ref$A <- A <- c(12.1, 14.3, 11.8, 15.2, 13.9, 12.7, 16.4, 13.3, 14.8)
ref$B <- B <- c(10.2, 15.9, 7.4, 11.8, 9.6)
ref$C <- C <- c(11.4, 14.6, 10.2, 13.8, 13.9, 11.1, 15.0, 13.6, 12.9)
ref$SKEWED <- SKEWED <- c(0.4, 1.1, 0.7, 3.9, 0.2, 1.6, 0.9, 7.8, 2.3, 0.5, 1.3, 0.8, 4.6, 1.9, 0.3, 2.8)
ref$SITES <- SITES <- c(1, 1, 2, 2, 2, 3, 4, 5, 5)
ref$B_SITES <- B_SITES <- c(6, 6, 7, 8, 9)

# Both enumerations give the observed arrangement first, which `upper` relies on.
dealt <- function(a, b, f) {
  y <- c(a, b)
  combn(length(y), length(a), function(i) f(y[i], y[-i]))
}
signs <- function(n) as.matrix(expand.grid(rep(list(c(1, -1)), n)))
upper <- function(all) mean(all >= all[1] - 1e-9)

welch <- function(a, b) t.test(a, b)$statistic
gap <- function(a, b) median(a) - median(b)
redrawn <- function(x) sample(x, replace = TRUE)
widened <- function(a, n) pnorm(sqrt(n / (n - 1)) * qt(a, n - 1))

set.seed(1)
skewed <- boot::boot(SKEWED, function(x, i) mean(x[i]), 2e5)
apart <- replicate(1e5, mean(redrawn(A)) - mean(redrawn(B)))
within <- replicate(1e5, mean(redrawn(A - C)))

ref$mean <- upper(abs(dealt(A, B, welch)))
ref$mean_less <- upper(-dealt(A, B, welch))
ref$mean_shifted <- upper(dealt(A - .3, B, welch))
ref$median <- 2 * upper(dealt(A, B, gap))
ref$iqm_greater <- upper(dealt(A, B, function(a, b) mean(a, .25) - mean(b, .25)))

ref$paired <- 2 * upper(signs(9) %*% (A - C))
ref$paired_less <- upper(signs(9) %*% (C - A))
ref$paired_shifted <- upper(signs(9) %*% (A - C - .7))
ref$paired_clusters <- 2 * upper(signs(5) %*% tapply(A - C, SITES, sum))

ref$clusters <- upper(abs(dealt(tapply(A, SITES, mean), tapply(B, B_SITES, mean), welch)))

ref$sampled <- upper(abs(dealt(A, C, welch)))
ref$sampled_paired <- 2 * upper(signs(16) %*% (SKEWED - 1.5))

ref$repeated <- phyper(119, 230, 170, 200, lower.tail = FALSE)
ref$repeated_paired <- pbinom(49, 90, .5, lower.tail = FALSE)

ref$percentile_ci <- boot::boot.ci(skewed, type = "perc")$percent[4:5]
ref$bca_ci <- boot::boot.ci(skewed, type = "bca")$bca[4:5]
ref$expanded_ci <- quantile(skewed$t, widened(c(.025, .975), 16))

ref$bootstrap_two_groups <- c(sd(apart), 2 * mean(apart <= 2))

ref$bootstrap_paired_se <- sd(within)
ref$bootstrap_paired_ci <- quantile(within, widened(c(.025, .975), 9))

ref$bootstrap_clusters_se <- sd(replicate(5e4, mean(unlist(redrawn(split(A, SITES))))))
ref$bootstrap_strata_se <- sqrt(8 * var(A) + 4 * var(B)) / 14

ref$bootstrap_repeated <- c(sqrt(.3 * .7 / 400), qbinom(c(.025, .975), 400, .3) / 400)

write_references("resampling")
