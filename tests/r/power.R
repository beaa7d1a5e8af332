# Power and sample size.

source("common.R")
library(pwr)

ref$student_t <- power.t.test(30, .5, strict = TRUE)$power
ref$welch_t_of_five <- power.t.test(30, .5, 1, .01, strict = TRUE)$power
ref$paired_t <- power.t.test(30, .1, type = "paired", strict = TRUE)$power
ref$one_sample_t_greater <- pwr.t.test(30, .4, .05, NULL, "one", "greater")$power
ref$one_sample_t_less <- pwr.t.test(30, -.4, .05, NULL, "one", "less")$power
ref$z_test <- pwr.norm.test(.4, 30)$power
ref$proportion <- pwr.p.test(.4, 30)$power
ref$two_proportions_by_effect <- pwr.2p.test(.4, 30)$power
ref$two_proportions <- power.prop.test(30, .8, .5, strict = TRUE)$power
ref$pearson <- pwr.r.test(30, .4)$power
ref$anova <- pwr.anova.test(4, 30, .25)$power
ref$chi_square <- pwr.chisq.test(.3, 90, 2)$power
ref$chi_square_fit <- pwr.chisq.test(.4, 30, 3)$power

ref$n_student_t <- ceiling(power.t.test(NULL, .3, power = .9, strict = TRUE)$n)
ref$n_paired_t <- ceiling(pwr.t.test(d = 2.5, power = .9, type = "paired")$n)
ref$n_two_proportions <- ceiling(power.prop.test(NULL, .62, .6, power = .9, strict = TRUE)$n)
ref$n_pearson <- ceiling(pwr.r.test(r = .2, power = .9)$n)
ref$n_anova <- ceiling(pwr.anova.test(3, f = .2, power = .9)$n)

ref$smallest_effect <- power.t.test(25, power = .8, strict = TRUE, tol = 1e-10)$delta

ref$anova_of_three <- pwr.anova.test(3, 30, .25)$power

write_references("power")
