# Chi-square tests.

source("common.R")

r <- chisq.test(c(18, 9, 0))
ref$equal_shares <- report(r)
ref$equal_shares_effect <- sqrt(ncp_chisq(r$statistic, 2) / 27)

r <- chisq.test(c(18, 9, 13), p = c(.5, .3, .2))
ref$expected_shares <- report(r)
ref$expected_shares_effect <- sqrt(ncp_chisq(r$statistic, 2) / 40)

r <- chisq.test(rbind(c(18, 9, 3), c(6, 12, 8), c(4, 5, 15)))
ref$independence <- report(r)
ref$independence_effect <- sqrt(ncp_chisq(r$statistic, 4) / 80 / 2)

ref$absent_level <- report(chisq.test(rbind(c(18, 7), c(6, 12)), correct = FALSE))

ref$yates <- report(chisq.test(rbind(c(18, 7), c(6, 12))))
ref$yates_effect <- sqrt(chisq.test(rbind(c(18, 7), c(6, 12)), correct = FALSE)$statistic / 43)

write_references("tables")
