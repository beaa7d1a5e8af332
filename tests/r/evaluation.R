# lift and bradley_terry, on made-up data.
source("common.R")
set.seed(3)

visits <- rpois(40, 3) + 1
before <- round(rgamma(40, 3) * visits, 1)
spend <- round(before + rgamma(40, 2) * visits * rep(c(1.5, 1), c(18, 22)), 1)
arm <- rep(c("a", "b"), c(18, 22))
ref$VISITS <- visits
ref$BEFORE <- before
ref$SPEND <- spend

# With CUPED, a mean is Welch's test on what the covariate leaves.
ref$cuped <- report(t.test(spend - coef(lm(spend ~ before))[2] * before ~ arm))
# A ratio is Welch's test on each group's ratio plus its linearised residuals.
ratio <- ave(spend, arm) / ave(visits, arm)
ref$ratio <- report(t.test(ratio + (spend - ratio * visits) / ave(visits, arm) ~ arm))

first <- sample(4, 80, replace = TRUE)
second <- (first + sample(0:2, 80, replace = TRUE)) %% 4 + 1
won <- (rbinom(80, 1, plogis((second - first) / 2)) + rbinom(80, 1, plogis((second - first) / 2))) / 2
judge <- rep(1:10, 8)
X <- outer(first, 2:4, "==") - outer(second, 2:4, "==")
fit <- glm(won ~ 0 + X, family = quasibinomial, control = list(epsilon = 1e-14))
ref$FIRST <- first
ref$SECOND <- second
ref$WON <- won
ref$fourth_against_first <- c(coef(fit)[3], sqrt(sandwich::vcovHC(fit, type = "HC0")[3, 3]))
ref$clustered <- sqrt(sandwich::vcovCL(fit, cluster = judge, type = "HC0", cadjust = TRUE)[3, 3])

write_references("evaluation")
