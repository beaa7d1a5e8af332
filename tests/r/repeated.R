# Repeated-measures analysis of variance from afex, on arms of unequal size.

source("common.R")
suppressMessages(library(emmeans))

d <- read.csv("../stats/made_up_visits.csv", stringsAsFactors = TRUE)
d$dose <- factor(d$dose, c("low", "mid", "high"))

# afex warns where it caps Huynh and Feldt's epsilon at 1, and where it drops a person.
quietly <- function(value) suppressWarnings(suppressMessages(value))
model <- function(data = d, within = c("dose", "hand"), between = "arm") {
  quietly(afex::aov_ez("person", "y", data, between = between, within = within))
}
table_of <- function(model, correction = "GG") {
  t(quietly(anova(model, correction = correction, es = "pes"))[c("F", "num Df", "den Df", "Pr(>F)", "pes")])
}

full <- model()
stopifnot(colnames(table_of(full)) == c("arm", "dose", "arm:dose", "hand", "arm:hand", "dose:hand", "arm:dose:hand"))
ref$greenhouse_geisser <- table_of(full)
ref$huynh_feldt <- table_of(full, "HF")
ref$none <- table_of(full, "none")
ref$epsilons <- quietly(summary(full))$pval.adjustments["dose", c("GG eps", "HF eps")]

ref$within_only <- table_of(model(d[d$hand == "left", ], "dose", NULL))
ref$lacking <- table_of(model(d[-1, ]))

tested <- function(grid) t(summary(grid, adjust = "none")[c("estimate", "SE", "df", "p.value")])
ref$dose_pairs <- tested(pairs(emmeans(full, ~dose, model = "multivariate")))
ref$arm_at_high <- tested(pairs(emmeans(full, ~arm, at = list(dose = "high"), model = "multivariate")))

write_references("repeated")
