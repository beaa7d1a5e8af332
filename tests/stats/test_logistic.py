"""Logistic models against R.

> logit <- function(model) glm(model, binomial, d, control = list(epsilon = 1e-14))
> m <- logit(hit ~ arm + x + dose)
"""

import pytest

MODEL = {"name": "logistic_model", "predictors": "arm + x + dose"}


def test_wald(fit, holds):
    found = fit(MODEL, outcome="hit")
    # R: coef(summary(m))["arm1", ]
    holds(found["arm"], "estimate se statistic p", [1.2237132, 0.65013069, 1.8822572, 0.059801101])
    # R: exp(c(coef(m)["x"], confint.default(m, "x")))
    holds(found["x"], "effect effect_ci", [1.2177087, 0.85016316, 1.7441529])
    # R: car::Anova(m, test.statistic = "Wald")["dose", ]
    holds(found["dose"], "df statistic p", [2, 2.8896481, 0.23578757])


@pytest.mark.parametrize(
    ("method", "term", "expected"),
    [
        # R: anova(logit(hit ~ arm + dose), m, test = "LRT")[2, "Pr(>Chi)"]
        ("likelihood_ratio", "x", [0.27541746]),
        # R: anova(logit(hit ~ arm + x), m, test = "LRT")[2, "Pr(>Chi)"]
        ("likelihood_ratio", "dose", [0.22538533]),
        # R: anova(logit(hit ~ arm + dose), m, test = "Rao")[2, "Pr(>Chi)"]
        ("score", "x", [0.2779669]),
        # R: anova(logit(hit ~ arm + x), m, test = "Rao")[2, "Pr(>Chi)"]
        ("score", "dose", [0.22746204]),
    ],
)
def test_other_methods(fit, holds, method, term, expected):
    holds(fit(MODEL | {"method": method, "terms": [term]}, outcome="hit")[term], "p", expected, rel=1e-5)


def test_likelihood_ratio_away_from_zero(fit, holds):
    test = MODEL | {"method": "likelihood_ratio", "terms": ["x"]}
    found = fit(test, outcome="hit", alternative="less", null_value=1.5)["x"]
    # R: pnorm(-sqrt(deviance(logit(hit ~ arm + dose + offset(1.5 * x))) - deviance(m)))
    holds(found, "p", [2.4837216e-09])
