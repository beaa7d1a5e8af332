# Planned looks. The boundaries come from the joint normal distribution of the looks.

source("common.R")

ref$Y <- Y <- c(0.9, -0.4, 1.3, 0.2, 0.8, 1.1, -0.6, 0.7, 1.5, 0.3, 0.4, -0.1)

# The chance of crossing any of the boundaries z, at the information fractions t.
crossed <- function(z, t, sides) {
  lower <- if (sides == 2) -z else rep(-30, length(z))
  sigma <- sqrt(outer(t, t, pmin) / outer(t, t, pmax))
  1 - mvtnorm::pmvnorm(lower, z, sigma = sigma, algorithm = mvtnorm::Miwa(1024))[1]
}
bounds <- function(t, spent, sides) {
  z <- qnorm(1 - spent[1] / sides)
  for (k in 2:length(t)) z[k] <- root(function(b) crossed(c(z, b), t[1:k], sides) - spent[k], c(1, 6))
  z
}
obf <- function(t, a, sides) bounds(t, sides * 2 * pnorm(qnorm(a / sides / 2) / sqrt(t)), sides)
pocock <- function(t, a, sides) bounds(t, a * log(1 + (exp(1) - 1) * t), sides)

ref$obrien_fleming_uneven <- obf(c(.3, .5, .9, 1), .05, 2)
ref$obrien_fleming_one_side <- obf(1:3 / 3, .05, 1)
ref$pocock <- pocock(1:3 / 3, .05, 2)
ref$pocock_uneven_one_side <- pocock(c(.1, .8, 1), .05, 1)

m <- mean(Y[1:10])
ref$second_look <- c(2 * pnorm(-m * 10^.5), m + c(-1, 1) * obf(1:3 / 3, .05, 2)[2] / 10^.5)
ref$second_look_p <- root(function(a) obf(1:2 / 3, a, 2)[2] - m * 10^.5, c(.05, .3))

write_references("looks")
