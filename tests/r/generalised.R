# Logistic models with robust errors, count models and ordinal models, and their predictions.

source("common.R")
suppressMessages(library(emmeans))

d <- read.csv("../stats/made_up_patients.csv")
d$dose <- factor(d$dose, c("low", "mid", "high"))
contrasts(d$dose) <- contr.sum(3)
d$arm <- factor(d$arm)
contrasts(d$arm) <- c(.5, -.5)
d$grade <- ordered(d$grade, c("poor", "fair", "good", "best"))
control <- glm.control(1e-13, 200)

# The estimate, its error, p, and the ratio with its interval.
wald <- function(b, se) c(b, se, 2 * pnorm(-abs(b / se)), exp(b + c(0, -1, 1) * qnorm(.975) * se))

# Those for arm and for x, and then the chi-square of dose with its p.
terms_of <- function(model, v = vcov(model)) {
  b <- coef(model)
  dose <- c("dose1", "dose2")
  joint <- b[dose] %*% solve(v[dose, dose], b[dose])
  c(lapply(c("arm1", "x"), function(k) wald(b[k], sqrt(v[k, k]))), joint, pchisq(joint, 2, lower.tail = FALSE))
}

logistic <- glm(hit ~ arm + x + dose, binomial, d, control = control)
ref$hc0 <- terms_of(logistic, sandwich::vcovHC(logistic, "HC0"))
ref$cluster <- terms_of(logistic, sandwich::vcovCL(logistic, d$site, "HC0"))

rates <- falls ~ arm + x + dose + offset(log(weeks))
negative_binomial <- MASS::glm.nb(rates, d, control = control)
ref$poisson <- terms_of(glm(rates, poisson, d, control = control))
ref$negative_binomial <- terms_of(negative_binomial)
ref$no_exposure <- terms_of(MASS::glm.nb(falls ~ arm + x + dose, d, control = control))
ref$underdispersed <- terms_of(glm(weeks ~ arm + x + dose, poisson, d, control = control))

ordinal <- ordinal::clm(grade ~ arm + x + dose, data = d, control = list(gradTol = 1e-10))
ref$ordinal <- terms_of(ordinal)
pair <- summary(pairs(emmeans(ordinal, ~dose)))[2, ]
ref$ordinal_low_high <- wald(pair$estimate, pair$SE)

means <- function(model, ...) t(summary(emmeans(model, ~arm, ...), type = "response")[c(2, 3, 5, 6)])
ref$logistic_means <- means(logistic)
ref$count_means <- means(negative_binomial, offset = 0)

# The prediction averaged over the rows, and then its gradient.
averaged <- function(model, ...) {
  x <- model.matrix(delete.response(terms(model)), transform(d, ...), model$contrasts, xlev = model$xlevels)
  linear <- drop(x %*% coef(model))
  c(mean(model$family$linkinv(linear)), colMeans(model$family$mu.eta(linear) * x))
}
delta <- function(model, z) c(z[1], sqrt(z[-1] %*% vcov(model) %*% z[-1]))
arms <- function(model) {
  each <- lapply(c("a", "b"), function(level) do.call(averaged, list(model, arm = factor(level, c("a", "b")))))
  lapply(c(list(each[[1]] - each[[2]]), each), delta, model = model)
}
contrasts(d$arm) <- contrasts(d$dose) <- NULL
ref$risk_difference <- arms(logistic)
ref$rate_difference <- arms(negative_binomial)
ref$risk_per_x <- delta(logistic, averaged(logistic, x = x + 1) - averaged(logistic))

write_references("generalised")
