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

write_references("logistic")
