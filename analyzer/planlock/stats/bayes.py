"""The default Bayes factor of a t-test."""

import math

import numpy as np
import scipy

from planlock.core.fields import Alternative

STEP = 0.1  # in log g. The integrand is smooth and dies away, where the trapezoid rule is exact to rounding


def jzs(t: float, df: float, n: float, scale: float, alternative: Alternative) -> float:
    """BF10 under a Cauchy prior on the effect size (Rouder et al. 2009). `n` is the effective sample size.

    The prior is a normal one whose variance g is inverse-gamma. One-sided, each g has the posterior odds of that side.
    """
    log_g = 2 * math.log(scale) + np.arange(-12, 40 + 2 * math.log1p(abs(t) / scale), STEP)
    kept = 1 / (1 + n * np.exp(log_g))  # of the observed effect, the share that is put down to chance
    prior = math.log(scale) - math.log(math.tau) / 2 - log_g / 2 - scale**2 / 2 * np.exp(-log_g)
    evidence = np.log(kept) / 2 - (df + 1) / 2 * (np.log1p(t * t * kept / df) - math.log1p(t * t / df))
    side = 1.0
    if alternative in ("greater", "less"):
        posterior_t = t * np.sqrt((1 - kept) * (df + 1) / (df + t * t * kept))
        side = 2 * scipy.special.stdtr(df + 1, posterior_t if alternative == "greater" else -posterior_t)
    log_factor = scipy.special.logsumexp(prior + evidence, b=side * STEP)
    return math.exp(min(max(log_factor, -700), 700))
