# Analysis of variance, on unbalanced cells.

source("common.R")

ref$A <- A <- c(12.1, 14.3, 11.8, 15.2, 13.9, 12.7, 16.4)
ref$B <- B <- c(10.2, 13.9, 7.4, 9.6)
ref$C <- C <- c(14.4, 15.6, 15.2, 16.8, 15.9)

y <- c(A, B, C)
g <- factor(rep(c("a", "b", "c"), lengths(list(A, B, C))))
d <- read_trial()

anova_row <- function(model, type, term) {
  a <- car::Anova(lm(model, d), type = type)
  c(a[term, "F value"], a[term, "Df"], a["Residuals", "Df"], a[term, "Pr(>F)"])
}

r <- oneway.test(y ~ g, var.equal = TRUE)
ref$one_way <- report(r)
ref$one_way_effect <- eta2(r$statistic, 2, 13)

ref$welch <- report(oneway.test(y ~ g))
ref$welch_effect <- summary(lm(y ~ g))$r.squared

ref$type3_arm <- anova_row(y ~ arm * dose + x, 3, "arm")
ref$type3_dose <- anova_row(y ~ arm * dose + x, 3, "dose")
ref$type3_interaction <- anova_row(y ~ arm * dose + x, 3, "arm:dose")
ref$type3_x <- anova_row(y ~ arm * dose + x, 3, "x")
ref$type2_arm <- anova_row(y ~ arm * dose + x, 2, "arm")
ref$type2_dose <- anova_row(y ~ arm * dose + x, 2, "dose")

ref$adjusted_means <- summary(emmeans::emmeans(lm(y ~ dose + x, d), "dose"))$emmean

ref$tukey <- TukeyHSD(aov(y ~ g))$g["b-a", ]
ref$tukey_unadjusted_p <- pairwise.t.test(y, g, "none")$p.value["b", "a"]
ref$tukey_effect <- ncp_t(coef(summary(lm(y ~ g)))["gb", 3], 13) * sqrt(1 / 7 + 1 / 4)

write_references("anova")
