"""Mixed models against lmerTest, on sites of unequal size.

> mixed <- function(model) suppressMessages(lmerTest::lmer(model, d,
>   control = lme4::lmerControl("bobyqa", optCtrl = list(rhoend = 1e-12))))
> intercepts <- mixed(y ~ arm + x + dose + (1 | site)); slopes <- mixed(y ~ arm + x + dose + (x | site))
"""

from functools import partial

import pytest

MODEL = {"name": "mixed_model", "predictors": "arm + x + dose", "groups": "site"}
FIELDS = "estimate se df statistic p"


@pytest.fixture
def holds(holds):
    return partial(holds, rel=1e-4)


def test_random_intercepts(fit, holds):
    found = fit(MODEL)
    # R: coef(summary(intercepts))["arm1", ]
    holds(found["arm"], FIELDS, [1.4099556, 0.46239204, 52.603528, 3.0492643, 0.0035868507])
    # R: lmerTest::contest1D(intercepts, c(0, 0, 1, 0, 0), confint = TRUE)[c("lower", "upper")]
    holds(found["x"], "ci", [0.54655441, 1.0949827])
    # R: lme4::fixef(intercepts)["x"] * sd(d$x) / sd(d$y)
    holds(found["x"], "effect", [0.34512625])
    # R: anova(intercepts)["dose", 3:6]
    holds(found["dose"], "df statistic p", [2, 52.87285, 12.838939, 2.8517809e-05])
    assert found["x"].details["singular_fit"] is False


def test_random_slopes(fit, holds):
    found = fit(MODEL | {"slopes": ["x"]})
    # R: coef(summary(slopes))["x", ]
    holds(found["x"], FIELDS, [0.76401411, 0.26075333, 9.5406912, 2.9300263, 0.015775007])
    # R: coef(summary(slopes))["arm1", ]
    holds(found["arm"], FIELDS, [1.2984233, 0.29416957, 46.974682, 4.4138599, 5.9138202e-05])
    # R: anova(slopes)["dose", 3:6]
    holds(found["dose"], "df statistic p", [2, 48.646061, 20.940789, 2.7495621e-07])


def test_a_singular_fit(fit, holds):
    found = fit(MODEL | {"predictors": "x"}, outcome="flat")["x"]
    # R: coef(summary(mixed(flat ~ x + (1 | site))))["x", ]
    holds(found, FIELDS, [0.33207526, 0.07753031, 64, 4.283167, 6.3083992e-05])
    assert found.details["singular_fit"] is True


def test_the_slope_of_a_factor(fit, holds):
    found = fit(MODEL | {"predictors": "arm + x", "slopes": ["arm"]})["arm"]
    # R: coef(summary(mixed(y ~ arm + x + (arm | site))))["arm1", ]
    holds(found, FIELDS, [1.7329853, 0.58306359, 18.858542, 2.9722063, 0.0078734033])
