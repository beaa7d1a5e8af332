# Proportions.

source("common.R")

h <- function(p, q) 2 * asin(sqrt(p)) - 2 * asin(sqrt(q))
# The warning about small counts concerns the p, which is not used.
wilson <- function(x, n) suppressWarnings(prop.test(x, n, correct = FALSE))$conf.int
newcombe <- function(x, m, y, n) {
  x / m - y / n + c(-1, 1) * sqrt((wilson(x, m) - x / m)^2 + (rev(wilson(y, n)) - y / n)^2)
}

# The score tests away from zero maximise the restricted likelihood numerically.
inside <- function(low, high) c(low + 1e-12, high - 1e-12)
manning <- function(x, m, y, n, gap) {
  score <- function(q) x / (q + gap) - (m - x) / (1 - q - gap) + y / q - (n - y) / (1 - q)
  q <- root(score, inside(max(0, -gap), min(1, 1 - gap)))
  (x / m - y / n - gap) / sqrt((q + gap) * (1 - q - gap) / m + q * (1 - q) / n)
}
tango <- function(b, c, n, gap) {
  score <- function(q) b / (q + gap) + c / q - 2 * (n - b - c) / (1 - 2 * q - gap)
  q <- root(score, inside(max(0, -gap), (1 - gap) / 2))
  (b - c - n * gap) / sqrt(n * (2 * q + gap * (1 - gap)))
}

ref$binomial <- report(binom.test(17, 24))[3:5]
ref$binomial_uneven <- report(binom.test(3, 24, .3))[3:5]
ref$binomial_none <- report(binom.test(0, 24, .1))[3:5]
ref$binomial_all <- report(binom.test(24, 24, .01))[3:5]
ref$binomial_greater <- c(binom.test(17, 24, .6, "greater")$p.value, binom.test(17, 24)$conf.int)
ref$binomial_less <- c(binom.test(17, 24, .6, "less")$p.value, binom.test(17, 24)$conf.int)

ref$cohens_h <- h(c(17 / 24, binom.test(17, 24)$conf.int), .6)

r <- prop.test(9, 40, .4, correct = FALSE)
ref$score <- c(-sqrt(r$statistic), r$p.value)
z <- (9 / 40 - .4) / sqrt(9 * 31 / 40^3)
ref$wald <- c(z, 2 * pnorm(z))
z <- -sqrt(2 * diff(dbinom(9, 40, c(.4, 9 / 40), TRUE)))
ref$likelihood_ratio <- c(z, 2 * pnorm(z))
ref$wilson <- wilson(9, 40)

r <- prop.test(c(31, 14), c(45, 32), correct = FALSE)
ref$two_z <- c(sqrt(r$statistic), r$p.value)
ref$two_z_ci_and_effect <- c(newcombe(31, 45, 14, 32), h(31 / 45, 14 / 32))
ref$risk_ratio <- 31 / 45 / (14 / 32) * exp(c(0, -1, 1) * qnorm(.975) * sqrt(1 / 31 - 1 / 45 + 1 / 14 - 1 / 32))

z <- manning(31, 45, 21, 32, -.1)
ref$two_z_greater <- c(z, pnorm(-z))
ref$two_z_equivalent <- max(pnorm(c(-manning(31, 45, 21, 32, -.2), manning(31, 45, 21, 32, .2))))

ref$fisher <- fisher.test(rbind(c(9, 3), c(2, 6)))$p.value
ref$fisher_greater <- fisher.test(rbind(c(9, 3), c(2, 6)), alternative = "greater")$p.value
ref$fisher_less <- fisher.test(rbind(c(9, 3), c(2, 6)), alternative = "less")$p.value
ref$fisher_ci <- newcombe(9, 12, 2, 8)
ref$fisher_effect <- fisher.test(rbind(c(9, 3), c(2, 6)))[c("estimate", "conf.int")]

ref$fisher_empty_cell <- fisher.test(rbind(c(7, 0), c(2, 6)))[c("p.value", "estimate", "conf.int")]

ref$mcnemar_exact <- binom.test(11, 14)$p.value
ref$mcnemar_exact_less <- binom.test(11, 14, alternative = "less")$p.value
ref$mcnemar_mid_p <- 2 * pbinom(3, 14, .5) - dbinom(3, 14, .5)
ref$mcnemar_chi_square <- mcnemar.test(rbind(c(20, 11), c(3, 6)), correct = FALSE)$p.value
ref$mcnemar_chi_square_greater <- pnorm(-8 / sqrt(14))
ref$mcnemar_ci <- sapply(qnorm(c(.975, .025)), function(z) root(function(g) tango(11, 3, 40, g) - z, c(-.9, .9)))
ref$mcnemar_effect <- exp(qlogis(c(11 / 14, binom.test(11, 14)$conf.int)))

z <- tango(5, 4, 40, -.1)
ref$mcnemar_greater <- c(z, pnorm(-z))
ref$mcnemar_equivalent <- max(pnorm(c(-tango(5, 4, 40, -.15), tango(5, 4, 40, .15))))

write_references("proportions")
