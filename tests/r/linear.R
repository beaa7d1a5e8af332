# Linear models.

source("common.R")
library(sandwich)

d <- read_trial()
ref$arm_at_zero <- coef(summary(lm(y ~ arm * x + dose, d)))["arm1", ]
d$x <- d$x - mean(d$x)
m <- lm(y ~ arm * x + dose, d)

term <- function(name, v, df = m$df.residual) {
  c(lmtest::coeftest(m, v, df)[name, ], lmtest::coefci(m, name, vcov. = v, df = df))
}
joint <- function(v, df = m$df.residual) {
  f <- car::linearHypothesis(m, c("dose1", "dose2"), vcov. = v)$F[2]
  c(f, 2, df, pf(f, 2, df, lower.tail = FALSE))
}

ref$arm <- term("arm1", vcov(m))
ref$x <- term("x", vcov(m))
ref$interaction <- term("arm1:x", vcov(m))
ref$dose <- joint(vcov(m))
ref$x_effect <- eta2(term("x", vcov(m))[3]^2, 1, 60)
ref$dose_effect <- eta2(joint(vcov(m))[1], 2, 60)

ref$hc3_x <- term("x", vcovHC(m, "HC3"))
ref$hc3_dose <- joint(vcovHC(m, "HC3"))

ref$clustered_x <- term("x", vcovCL(m, ~site, type = "HC1"), 9)
ref$clustered_dose <- joint(vcovCL(m, ~site, type = "HC1"), 9)

cr2 <- clubSandwich::vcovCR(m, d$site, "CR2")
ref$cr2_x <- clubSandwich::coef_test(m, cr2)["x", c("beta", "SE", "tstat", "df_Satt", "p_Satt")]
ref$cr2_x_ci <- clubSandwich::conf_int(m, cr2)["x", c("CI_L", "CI_U")]
htz <- clubSandwich::Wald_test(m, clubSandwich::constrain_zero(c("dose1", "dose2")), cr2, test = "HTZ")
ref$cr2_dose <- htz[c("Fstat", "df_num", "df_denom", "p_val")]
# With a coefficient for each site, every cluster has a leverage of 1.
within <- lm(y ~ x + factor(site), d)
ref$cr2_within <- clubSandwich::coef_test(within, "CR2", cluster = d$site)["x", c("SE", "df_Satt")]

means <- emmeans::emmeans(lm(y ~ arm * hit, transform(d, hit = factor(hit))), "arm")
ref$arm_over_binary <- summary(pairs(means))[c("estimate", "SE", "p.value")]

set.seed(1)
ref$bootstrap_se <- sqrt(vcovBS(lm(y ~ x, d), R = 20000)["x", "x"])
set.seed(1)
ref$cluster_bootstrap_se <- sqrt(vcovBS(lm(y ~ x, d), ~site, R = 20000)["x", "x"])

b <- term("x", vcov(m))
ref$x_less <- pt((b[1] - 1.5) / b[2], 60)
ref$x_equivalent <- c(max(pt(c(.2 - b[1], b[1] - 2) / b[2], 60)), confint(m, "x", .9))

ref$x_alone <- coef(summary(lm(y ~ x, d)))[2, ]

write_references("linear")
