# Resampling with strata or clusters. Pooled over the sites, the first group is lower; within each it is higher.

source("common.R")
suppressMessages(library(coin))

ref$A <- A <- c(3.1, 4.4, 2.6, 5.0, 3.7, 4.1, 13.9, 11.2)
ref$B <- B <- c(2.9, 3.3, 10.1, 12.2, 11.5, 9.4, 10.8)
ref$SITE <- SITE <- c(1, 1, 1, 1, 1, 1, 2, 2, 1, 1, 2, 2, 2, 2, 2)
d <- data.frame(y = c(A, B), g = factor(rep(c("a", "b"), c(8, 7))), site = factor(SITE))

ref$estimate <- -coef(lm(y ~ g + site, d))["gb"]
ref$greater <- pvalue(oneway_test(y ~ g | site, d, distribution = "exact", alternative = "greater"))
set.seed(1)
resampled <- boot::boot(d, function(d, i) coef(lm(y ~ g + site, d[i, ]))["gb"], 20000, strata = d$g:d$site)
ref$se <- sd(resampled$t)

ref$CLUSTER <- CLUSTER <- c(1, 1, 1, 1, 1, 2, 3, 4, 5, 6, 7, 7, 7, 7, 8)
means <- tapply(d$y, CLUSTER, mean)
t <- apply(combn(8, 4), 2, function(first) t.test(means[first], means[-first])$statistic)
ref$clustered <- c(mean(means[1:4]) - mean(means[5:8]), 2 * min(mean(t >= t[1]), mean(t <= t[1])))

write_references("strata")
