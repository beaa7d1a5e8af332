# The Kolmogorov-Smirnov test. R's `less` is about the CDF, and so is planlock's `greater`.

source("common.R")

ref$A <- A <- c(12.1, 14.3, 11.8, 15.2, 13.9, 12.7, 16.4, 13.3, 14.8)
ref$B <- B <- c(10.2, 15.9, 7.4, 11.1, 9.6, 12.3)
ref$HIGH <- HIGH <- c(3, 5, 4, 4, 2, 5, 3, 4, 5)
ref$LOW <- LOW <- c(2, 3, 1, 3, 4, 2, 3)

ref$two_samples <- report(ks.test(A, B))
ref$two_samples_greater <- report(ks.test(A, B, alternative = "less"))
ref$two_samples_less <- report(ks.test(A, B, alternative = "greater"))
ref$tied <- report(ks.test(HIGH, LOW, exact = TRUE))

# With ties, R 4.2.2's exact one-sided p is wrong here (.0056 for .0668), so it is enumerated.
y <- c(HIGH, LOW)
dealt <- combn(16, 9, function(i) max(ecdf(y[-i])(y) - ecdf(y[i])(y)))
ref$tied_greater <- c(dealt[1], mean(dealt >= dealt[1] - 1e-9))

ref$normal <- report(ks.test(A, "pnorm", 13, 2))
ref$normal_greater <- report(ks.test(A, "pnorm", 13, 2, alternative = "less"))
ref$normal_less <- report(ks.test(A, "pnorm", 13, 2, alternative = "greater"))
ref$uniform <- report(ks.test(A, "punif", 10, 16))
ref$exponential <- report(ks.test(A, "pexp", .1))

ref$large <- report(ks.test(0:119 + 20.5, 0:109))
ref$large_greater <- ks.test(0:119 + 20.5, 0:109, alternative = "less")$p.value
ref$large_uniform <- report(ks.test(0:109, "punif", 0, 130))

write_references("ks")
