# The average effect of coaching, by inverse probability weighting. It needs base R alone.
paths <- commandArgs(trailingOnly = TRUE)
pupils <- read.csv(paths[1])
set.seed(as.integer(Sys.getenv("PLANLOCK_SEED")))

effect <- function(d) {
  chance <- fitted(glm(coached ~ prior, binomial, d))
  weighted.mean(d$mark, d$coached / chance) - weighted.mean(d$mark, (1 - d$coached) / (1 - chance))
}

estimate <- effect(pupils)
se <- sd(replicate(300, effect(pupils[sample(nrow(pupils), replace = TRUE), ])))
reach <- qnorm((1 + as.numeric(Sys.getenv("PLANLOCK_LEVEL"))) / 2) * se
write.csv(data.frame(
  term = "coaching", estimate, std.error = se, p.value = 2 * pnorm(-abs(estimate / se)),
  conf.low = estimate - reach, conf.high = estimate + reach
), paths[2])
