# Shared by the scripts in this folder, which `make references` runs. All data are made up.
#
# NAME.R puts values into `ref` and writes them to NAME.json, which tests/stats/test_NAME.py reads.
# Names in capitals are the input data, so that R and Python see the same numbers.

ref <- list()

# A flat list, with null for an infinite number. 17 digits keep a double exactly; jsonlite 1.8.4 stops at 15.
as_json <- function(value) {
  x <- as.numeric(unlist(value))
  stopifnot(length(x) > 0, !anyNA(x))
  sprintf("[%s]", toString(ifelse(is.finite(x), sprintf("%.17g", x), "null")))
}

write_references <- function(name) {
  entries <- sprintf('  "%s": %s', names(ref), sapply(ref, as_json))
  writeLines(c("{", paste(entries, collapse = ",\n"), "}"), paste0(name, ".json"))
}

read_trial <- function() {
  d <- read.csv("../stats/made_up_trial.csv")
  d$dose <- factor(d$dose, c("low", "mid", "high"))
  contrasts(d$dose) <- contr.sum(3)
  d$arm <- factor(d$arm)
  contrasts(d$arm) <- c(.5, -.5)
  d
}

report <- function(r) c(r$statistic, r$parameter, r$p.value, r$conf.int)

root <- function(f, range) uniroot(f, range, tol = 1e-13)$root

# The 95% interval of a noncentrality parameter.
ends <- function(cdf, range) {
  end <- function(a) if (cdf(range[1]) < a) range[1] else root(function(ncp) cdf(ncp) - a, range)
  c(end(.975), end(.025))
}

# Each of these gives an estimate, then its interval.
# pt warns about its precision next to 1, which the search meets only far from the roots.
ncp_t <- function(t, df) c(t, ends(function(ncp) suppressWarnings(pt(t, df, ncp)), t + c(-9, 9)))
ncp_chisq <- function(x, df) c(x, ends(function(ncp) pchisq(x, df, ncp), c(0, 3 * x + 50)))
eta2 <- function(f, df, error) {
  ncp <- ends(function(ncp) pf(f, df, error, ncp), c(0, 9 * f * df + 50))
  c(f * df / (f * df + error), ncp / (ncp + df + error + 1))
}
