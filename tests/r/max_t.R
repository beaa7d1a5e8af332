# Westfall and Young's step-down correction, by enumeration.

source("common.R")

ref$U <- U <- c(5.1, 6.3, 4.8, 7.2, 5.9, 6.6, 5.4, 4.2, 5.0, 4.9, 5.5, 4.1, 5.8, 4.6)
ref$V <- V <- c(51, 66, 43, 70, 62, 60, 49, 47, 52, 55, 58, 40, 61, 45)
ref$W <- W <- c(0.3, 0.9, 0.4, 0.8, 0.1, 0.7, 0.5, 0.6, 0.2, 0.5, 0.9, 0.3, 0.4, 0.1)

# t has a row for each arrangement, the observed one first, and a column for each outcome.
step_down <- function(t) {
  o <- order(t[1, ])
  highest <- t(apply(t[, o], 1, cummax))
  p <- colMeans(sweep(highest, 2, t[1, o] - 1e-9, ">="))
  rev(cummax(rev(p)))[order(o)]
}

y <- cbind(U, V, W)
gaps <- y[1:7, ] - y[8:14, ]
signs <- expand.grid(rep(list(c(1, -1)), 7))
flipped <- t(apply(signs, 1, function(s) apply(gaps * s, 2, function(x) t.test(x)$statistic)))
dealt <- t(combn(14, 7, function(i) apply(y, 2, function(x) t.test(x[i], x[-i])$statistic)))

ref$paired <- step_down(abs(flipped))
ref$paired_greater <- step_down(flipped)
ref$unpaired <- step_down(abs(dealt))
ref$unpaired_less <- step_down(-dealt)

write_references("max_t")
