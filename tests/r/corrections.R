# Corrections for several comparisons. The adjusted values of P go by planlock's name for each.

source("common.R")

ref$P <- P <- c(0.012, 0.3, 0.004, 0.041, 0.012, 0.049)
ref$A <- A <- c(1, 2, 3, 5)
ref$B <- B <- c(4, 6, 7, 9)

ref$holm <- p.adjust(P, "holm")
ref$bonferroni <- p.adjust(P, "bonferroni")
ref$hochberg <- p.adjust(P, "hochberg")
ref$hommel <- p.adjust(P, "hommel")
ref$sidak <- 1 - (1 - P)^6
ref$fdr_bh <- p.adjust(P, "BH")
ref$fdr_by <- p.adjust(P, "BY")
ref$fixed_sequence <- cummax(P)
ref$none <- p.adjust(P, "none")

ref$holm_with_one_absent <- p.adjust(t.test(A, B)$p.value, "holm", n = 2)

ref$simultaneous_ci <- t.test(A, B, conf.level = 1 - .05 / 3)$conf.int

write_references("corrections")
