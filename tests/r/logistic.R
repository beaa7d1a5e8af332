# Logistic models.

source("common.R")

d <- read_trial()
logit <- function(model) glm(model, binomial, d, control = list(epsilon = 1e-14))
m <- logit(hit ~ arm + x + dose)

ref$wald_arm <- coef(summary(m))["arm1", ]
ref$odds_ratio_x <- exp(c(coef(m)["x"], confint.default(m, "x")))
ref$wald_dose <- car::Anova(m, test.statistic = "Wald")["dose", ]

ref$likelihood_ratio_x <- anova(logit(hit ~ arm + dose), m, test = "LRT")[2, "Pr(>Chi)"]
ref$likelihood_ratio_dose <- anova(logit(hit ~ arm + x), m, test = "LRT")[2, "Pr(>Chi)"]
ref$score_x <- anova(logit(hit ~ arm + dose), m, test = "Rao")[2, "Pr(>Chi)"]
ref$score_dose <- anova(logit(hit ~ arm + x), m, test = "Rao")[2, "Pr(>Chi)"]

ref$likelihood_ratio_x_less <- pnorm(-sqrt(deviance(logit(hit ~ arm + dose + offset(1.5 * x))) - deviance(m)))

invert <- function(chi_square) {
  excess <- function(b) chi_square(glm(hit ~ arm + dose + offset(b * x), binomial, d, control = m$control), b) - qchisq(.95, 1)
  c(root(excess, coef(m)["x"] + c(-2, 0)), root(excess, coef(m)["x"] + c(0, 2)))
}
ref$likelihood_ratio_ci <- invert(function(held, b) deviance(held) - deviance(m))
stopifnot(max(abs(ref$likelihood_ratio_ci - suppressMessages(confint(m, "x")))) < 1e-3)
ref$score_ci <- invert(function(held, b) anova(held, update(held, . ~ . + x), test = "Rao")$Rao[2])

write_references("logistic")
