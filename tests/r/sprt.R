# The sequential probability ratio test.

source("common.R")

ref$Y <- Y <- c(1, 1, 0, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0)

path <- function(y, p0, p1) cumsum(dbinom(y, 1, p1, log = TRUE) - dbinom(y, 1, p0, log = TRUE))

l <- path(Y, .5, .8)
i <- which(l >= log(20))[1]
ref$rejects <- c(i, l[i], exp(-l[i]), mean(Y[1:i]))

l <- path(Y, .5, .3)
ref$accepts <- c(which(l <= log(.2 / .95))[1], 1)

ref$undecided <- exp(-max(path(Y[1:3], .5, .8)))

write_references("sprt")
