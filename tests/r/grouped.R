# Crossed, nested and generalised mixed models from lme4, and an unstructured covariance from nlme.

source("common.R")
suppressMessages(library(emmeans))
emm_options(msg.interaction = FALSE, lmer.df = "satterthwaite")

d <- read.csv("../stats/made_up_visits.csv", stringsAsFactors = TRUE)
d$dose <- factor(d$dose, c("low", "mid", "high"))
contrasts(d$dose) <- contr.sum(3)
contrasts(d$arm) <- contrasts(d$hand) <- c(.5, -.5)

linear <- function(model) {
  lmerTest::lmer(model, d, control = lme4::lmerControl("bobyqa", optCtrl = list(rhoend = 1e-12)))
}
variances <- function(model, groupings) c(lapply(lme4::VarCorr(model)[groupings], diag), sigma(model)^2)

crossed <- linear(y ~ arm * hand + dose + (hand | person) + (1 | item))
ref$crossed_hand <- coef(summary(crossed))["hand1", ]
ref$crossed_dose <- anova(crossed)["dose", 3:6]
ref$crossed_variances <- variances(crossed, c("person", "item"))
at_right <- emmeans(crossed, ~arm, at = list(hand = "right"))
ref$crossed_arm_at_right <- summary(pairs(at_right))[-1]
ref$crossed_means <- t(summary(at_right)[c("emmean", "SE", "lower.CL", "upper.CL")])

nested <- linear(y ~ arm + hand + (1 | site / seat))
ref$nested_arm <- coef(summary(nested))["arm1", ]

# Laplace's deviance, less a constant, for random intercepts. Its modes are found to the last digit.
laplace <- function(parameters, found) {
  spreads <- seq_along(lme4::getME(found, "theta"))
  z <- t(as.matrix(lme4::getME(found, "Zt")) * rep(parameters[spreads], diff(lme4::getME(found, "Gp"))))
  fixed <- model.matrix(found) %*% parameters[-spreads]
  y <- lme4::getME(found, "y")
  u <- numeric(ncol(z))
  for (step in 1:40) {
    mu <- family(found)$linkinv(drop(fixed + z %*% u))
    curvature <- crossprod(z, z * weights(found) * family(found)$variance(mu)) + diag(ncol(z))
    u <- u + solve(curvature, crossprod(z, weights(found) * (y - mu)) - u)
  }
  sum(family(found)$dev.resids(y, mu, weights(found))) + sum(u^2) + c(determinant(curvature)$modulus)
}

# glmer stops short of the modes, which shows in the third digit of its errors. So they are taken from the above.
generalised <- function(model, family) {
  control <- lme4::glmerControl("bobyqa", calc.derivs = FALSE, tolPwrss = 1e-13, optCtrl = list(rhoend = 1e-10))
  found <- lme4::glmer(model, d, family, control = control)
  best <- unlist(lme4::getME(found, c("theta", "fixef")))
  se <- sqrt(diag(2 * solve(optimHess(best, laplace, found = found))))
  rbind(best, se, 2 * pnorm(-abs(best / se)))[, c("fixef.arm1", "fixef.hand1")]
}
ref$binary <- generalised(hit ~ arm + hand + (1 | person), binomial)
ref$trials <- generalised(cbind(wins, tries - wins) ~ arm + hand + (1 | person) + (1 | item), binomial)
ref$poisson <- generalised(slips ~ arm + hand + (1 | person), poisson)

unstructured <- function(model, data) {
  data$visit <- as.integer(data$dose)
  control <- nlme::glsControl(tolerance = 1e-10, msTol = 1e-12)
  nlme::gls(model, data, nlme::corSymm(form = ~ visit | person), nlme::varIdent(form = ~ 1 | dose), control = control)
}
left <- d[d$hand == "left", ]
missed <- left[!(left$dose == "high" & left$seat == "n1" | left$dose == "mid" & left$site == "s2"), ]
visits <- unstructured(y ~ arm * dose + x, missed)
high <- (names(coef(visits)) == "arm1") - grepl("arm1:", names(coef(visits)))
ref$mmrm_x <- coef(summary(visits))["x", 1:2]
ref$mmrm_arm_at_high <- c(high %*% coef(visits), sqrt(high %*% vcov(visits) %*% high))

# With every visit and no covariate, a contrast at one visit is Student's test of that visit.
student <- t.test(y ~ arm, left[left$dose == "high", ], var.equal = TRUE)
ref$mmrm_complete <- c(-diff(student$estimate), student$stderr, student$parameter, student$p.value)

write_references("grouped")
