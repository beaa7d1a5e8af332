"""Linear models against R.

> library(sandwich); m <- lm(y ~ arm * x + dose, d)
> term <- function(name, v, df = m$df.residual) c(lmtest::coeftest(m, v, df)[name, ],
>   lmtest::coefci(m, name, vcov. = v, df = df))
> joint <- function(v, df = m$df.residual) { f <- car::linearHypothesis(m, c("dose1", "dose2"), vcov. = v)$F[2]
>   c(f, 2, df, pf(f, 2, df, lower.tail = FALSE)) }
"""

import pytest

MODEL = {"name": "linear_model", "predictors": "arm * x + dose"}
FIELDS = "estimate se statistic p ci"


def test_classical_errors(fit, holds):
    found = fit(MODEL)
    # R: term("arm1", vcov(m))
    holds(found["arm"], FIELDS, [-0.13366621, 3.0727585, -0.043500396, 0.9654471, -6.2800984, 6.012766])
    # R: term("x", vcov(m))
    holds(found["x"], FIELDS, [0.40516766, 0.42941789, 0.94352767, 0.34919499, -0.45379602, 1.2641313])
    # R: term("arm1:x", vcov(m))
    holds(found["arm:x"], FIELDS, [0.30117419, 0.85922793, 0.35051722, 0.7271782, -1.4175376, 2.0198859])
    # R: joint(vcov(m))
    holds(found["dose"], "statistic df p", [5.5894205, 2, 60, 0.0059430606])
    # R: eta2(term("x", vcov(m))[3]^2, 1, 60)
    holds(found["x"], "effect effect_ci", [0.014620478, 0, 0.11985905])
    # R: eta2(joint(vcov(m))[1], 2, 60)
    holds(found["dose"], "effect effect_ci", [0.15705287, 0.015599078, 0.30536322])


def test_hc3_errors(fit, holds):
    found = fit(MODEL | {"se": "hc3"})
    # R: term("x", vcovHC(m, "HC3"))
    holds(found["x"], FIELDS, [0.40516766, 0.5070109, 0.79913009, 0.4273672, -0.60900513, 1.4193405])
    # R: joint(vcovHC(m, "HC3"))
    holds(found["dose"], "statistic df p", [4.2401989, 2, 60, 0.018947385])


def test_clustered_errors(fit, holds):
    found = fit(MODEL | {"se": "cluster"}, cluster="site")
    # R: term("x", vcovCL(m, ~site, type = "HC1"), 9)
    holds(found["x"], FIELDS, [0.40516766, 0.53460795, 0.75787812, 0.46790319, -0.80419953, 1.6145349])
    # R: joint(vcovCL(m, ~site, type = "HC1"), 9)
    holds(found["dose"], "statistic df p", [15.364236, 2, 9, 0.0012535247])


@pytest.mark.parametrize(
    ("hypothesis", "expected"),
    [
        # R: set.seed(1); sqrt(vcovBS(lm(y ~ x, d), R = 20000)["x", "x"])
        ({}, [0.37580702]),
        # R: set.seed(1); sqrt(vcovBS(lm(y ~ x, d), ~site, R = 20000)["x", "x"])
        ({"cluster": "site"}, [0.48686583]),
    ],
)
def test_bootstrapped_errors(fit, holds, hypothesis, expected):
    holds(fit(MODEL | {"predictors": "x", "se": "bootstrap"}, **hypothesis)["x"], "se", expected, rel=0.04)


def test_a_coefficient_away_from_zero(fit, holds):
    test = MODEL | {"terms": ["x"]}
    found = fit(test, alternative="less", null_value=1.5)["x"]
    # R: b <- term("x", vcov(m)); pt((b[1] - 1.5) / b[2], 60)
    holds(found, "p", [0.0066794098])
    found = fit(test, alternative="equivalent", margin=[0.2, 2])["x"]
    # R: c(max(pt(c(.2 - b[1], b[1] - 2) / b[2], 60)), confint(m, "x", .9))
    holds(found, "p ci", [0.31727112, -0.31223885, 1.1225742])


def test_a_large_offset_costs_no_digits(fit, holds, trial):
    moved = trial.with_columns(x=trial["x"] + 1e7, y=trial["y"] + 1e7)
    # R: coef(summary(lm(y ~ x, d)))[2, ]
    holds(
        fit(MODEL | {"predictors": "x"}, moved)["x"],
        "estimate se statistic p",
        [0.53445011, 0.28966714, 1.8450492, 0.069658053],
    )
