# Cox's model and the log-rank test from survival, on whole days with many ties.

source("common.R")
library(survival)

d <- read.csv("../stats/made_up_patients.csv")
d$dose <- factor(d$dose, c("low", "mid", "high"))
contrasts(d$dose) <- contr.sum(3)
d$arm <- factor(d$arm)
contrasts(d$arm) <- c(.5, -.5)
control <- coxph.control(1e-11)

# The estimate, its error, p, and the ratio with its interval.
wald <- function(b, se) c(b, se, 2 * pnorm(-abs(b / se)), exp(b + c(0, -1, 1) * qnorm(.975) * se))

# Those for arm and for x, and then the chi-square of dose with its p.
terms_of <- function(model) {
  b <- coef(model)
  v <- vcov(model)
  dose <- c("dose1", "dose2")
  joint <- b[dose] %*% solve(v[dose, dose], b[dose])
  c(lapply(c("arm1", "x"), function(k) wald(b[k], sqrt(v[k, k]))), joint, pchisq(joint, 2, lower.tail = FALSE))
}

ref$cox <- terms_of(coxph(Surv(days, died) ~ arm + x + dose, d, control = control))
ref$cox_strata <- terms_of(coxph(Surv(days, died) ~ arm + x + dose + strata(site), d, control = control))
ref$cox_cluster <- terms_of(coxph(Surv(days, died) ~ arm + x + dose, d, cluster = site, control = control))

crossed <- coxph(Surv(days, died) ~ arm * I(x - 6), d, control = control)
ref$cox_arm_at_6 <- wald(coef(crossed)[1], sqrt(vcov(crossed)[1, 1]))

chi_square <- function(model, data = d) {
  x <- survdiff(model, data)$chisq
  c(x, 1, pchisq(x, 1, lower.tail = FALSE))
}
log_rank <- function(model) {
  cox <- coxph(model, d, control = control)
  c(chi_square(model), wald(coef(cox), sqrt(vcov(cox)[1]))[-3])
}
ref$log_rank <- log_rank(Surv(days, died) ~ arm)
ref$log_rank_strata <- log_rank(Surv(days, died) ~ arm + strata(site))
ref$medians_events <- summary(survfit(Surv(days, died) ~ arm, d))$table[, c("median", "events")]
ref$no_events <- chi_square(Surv(days, died) ~ arm, transform(d, died = died * (arm == "a")))

# Each curve rests at exactly one half.
ref$FLAT <- c(1, 2, 5, 9, 3, 4, 8, 12)
ref$flat_medians <- summary(survfit(Surv(ref$FLAT) ~ rep(1:2, each = 4)))$table[, "median"]

write_references("survival")
