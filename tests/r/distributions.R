# Intervals from the noncentral distributions.

source("common.R")

ref$t_zero <- ncp_t(0, 5)[-1]
ref$t_fractional_df <- ncp_t(-2.5, 3.7)[-1]
ref$t_one_df <- ncp_t(3, 1)[-1]
ref$t_large <- ncp_t(20, 400)[-1]
ref$t_many_df <- ncp_t(4, 2e6)[-1]

ref$chi_square_tiny <- ncp_chisq(.01, 4)[-1]
ref$chi_square_small <- ncp_chisq(3, 1)[-1]
ref$chi_square_large <- ncp_chisq(900, 6)[-1]
ref$chi_square_huge <- ncp_chisq(2e4, 2)[-1]

ref$f_small <- eta2(.5, 2, 10)[-1]
ref$f_few_df <- eta2(40, 1, 2)[-1]
ref$f_large <- eta2(300, 3, 5000)[-1]
ref$f_huge <- eta2(15000, 1, 90000)[-1]

write_references("distributions")
