# Mixed models from lmerTest, on sites of unequal size.

source("common.R")

d <- read_trial()
control <- lme4::lmerControl("bobyqa", optCtrl = list(rhoend = 1e-12))
mixed <- function(model) suppressMessages(lmerTest::lmer(model, d, control = control))
intercepts <- mixed(y ~ arm + x + dose + (1 | site))
slopes <- mixed(y ~ arm + x + dose + (x | site))

ref$intercepts_arm <- coef(summary(intercepts))["arm1", ]
ref$intercepts_x_ci <- lmerTest::contest1D(intercepts, c(0, 0, 1, 0, 0), confint = TRUE)[c("lower", "upper")]
ref$intercepts_x_effect <- lme4::fixef(intercepts)["x"] * sd(d$x) / sd(d$y)
ref$intercepts_dose <- anova(intercepts)["dose", 3:6]

ref$slopes_x <- coef(summary(slopes))["x", ]
ref$slopes_arm <- coef(summary(slopes))["arm1", ]
ref$slopes_dose <- anova(slopes)["dose", 3:6]

ref$singular_x <- coef(summary(mixed(flat ~ x + (1 | site))))["x", ]

ref$factor_slope_arm <- coef(summary(mixed(y ~ arm + x + (arm | site))))["arm1", ]

write_references("mixed")
