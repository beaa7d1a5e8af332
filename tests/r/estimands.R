# Contrasts of a model's marginal means from emmeans, joint terms, and the paths of a mediation.

source("common.R")
suppressMessages(library(emmeans))
emm_options(msg.interaction = FALSE)

d <- read.csv("../stats/made_up_patients.csv")
d$dose <- factor(d$dose, c("low", "mid", "high"))
d$arm <- factor(d$arm)

# One row after another.
tested <- function(grid) {
  t(summary(grid, infer = TRUE, adjust = "none")[c("estimate", "SE", "df", "lower.CL", "upper.CL", "p.value")])
}

cells <- lm(y ~ arm * dose + x + hit, d)
ref$dose_pairs <- tested(pairs(emmeans(cells, ~dose)))
ref$arm_means <- t(summary(emmeans(cells, ~arm))[c("emmean", "SE", "lower.CL", "upper.CL")])
ref$arm_at_doses <- tested(pairs(emmeans(cells, ~ arm | dose)))
ref$trends <- tested(contrast(emmeans(cells, ~dose), list(linear = c(-1, 0, 1), square = c(1, -2, 1))))
# In emmeans the first factor changes fastest.
ref$gap <- tested(contrast(emmeans(cells, ~ dose * arm), list(gap = c(-1, 0, 1, 1, 0, -1))))

lines <- lm(y ~ arm * x + dose, d)
ref$arm_at_numbers <- tested(pairs(emmeans(lines, ~ arm | x, at = list(x = c(3, 6.5)))))
ref$arm_at_spread <- tested(pairs(emmeans(lines, ~ arm | x, at = list(x = mean(d$x) + -1:1 * sd(d$x)))))
ref$arm_at_mean <- tested(pairs(emmeans(lines, ~arm)))
ref$arm_at_zero <- tested(pairs(emmeans(lines, ~arm, at = list(x = 0))))

slopes <- function(grid) t(summary(grid, infer = TRUE)[c("x.trend", "SE", "df", "lower.CL", "upper.CL", "p.value")])
ref$x_in_arms <- slopes(emtrends(lines, ~arm, "x"))
ref$x_at_m <- slopes(emtrends(lm(y ~ x * m, d), ~m, "x", at = list(m = mean(d$m) + c(-1, 1) * sd(d$m))))

small <- lm(y ~ arm, d)
large <- lm(y ~ arm + x + m, d)
step <- anova(small, large)[2, ]
ref$joint <- c(step$F, step$Df, step$Res.Df, step$`Pr(>F)`, summary(large)$r.squared - summary(small)$r.squared)

contrasts(d$arm) <- c(.5, -.5)
large <- lm(y ~ arm + x + m, d)
ref$coefficients <- t(coef(summary(large))[, 1:2])
ref$r2 <- summary(large)$r.squared

paths <- function(treatment, covariates = NULL) {
  slope <- function(outcome, ...) coef(lm(reformulate(c(treatment, ..., covariates), outcome), d))
  a <- slope("m")[2]
  both <- slope("y", "m")
  c(a * both["m"], a, both["m"], both[2], slope("y")[2])
}
ref$paths_arm <- paths("arm", c("x", "dose"))
ref$paths_x <- paths("x")
ref$paths_hit <- paths("hit", "x")

write_references("estimands")
