"""Analysis of variance against R, on unbalanced cells.

> anova_row <- function(model, type, term) { a <- car::Anova(lm(model, d), type = type)
>   c(a[term, "F value"], a[term, "Df"], a["Residuals", "Df"], a[term, "Pr(>F)"]) }
> g <- factor(rep(c("a", "b", "c"), c(7, 4, 5))); y <- c(A, B, C)
"""

import pytest

A = [12.1, 14.3, 11.8, 15.2, 13.9, 12.7, 16.4]
B = [10.2, 13.9, 7.4, 9.6]
C = [14.4, 15.6, 15.2, 16.8, 15.9]


def test_one_way(run, holds):
    found = run("anova", A, B, C)
    # R: report(r <- oneway.test(y ~ g, var.equal = TRUE))
    holds(found, "statistic df p", [9.8462622, 2, 13, 0.0024929686])
    # R: eta2(r$statistic, 2, 13)
    holds(found, "effect effect_ci", [0.60235558, 0.13478841, 0.74813977])


def test_welch_anova(run, holds):
    found = run("welch_anova", A, B, C)
    # R: report(oneway.test(y ~ g))
    holds(found, "statistic df p", [8.0364723, 2, 6.4720996, 0.017621461])
    # R: summary(lm(y ~ g))$r.squared
    holds(found, "effect", [0.60235558])


@pytest.mark.parametrize(
    ("ss_type", "term", "expected"),
    [
        # R: anova_row(y ~ arm * dose + x, 3, "arm")
        (3, "arm", [0.56064721, 1, 59, 0.45697435]),
        # R: anova_row(y ~ arm * dose + x, 3, "dose")
        (3, "dose", [5.2448286, 2, 59, 0.0080073598]),
        # R: anova_row(y ~ arm * dose + x, 3, "arm:dose")
        (3, "arm:dose", [0.26494966, 2, 59, 0.76815255]),
        # R: anova_row(y ~ arm * dose + x, 3, "x")
        (3, "x", [3.6408803, 1, 59, 0.061246823]),
        # R: anova_row(y ~ arm * dose + x, 2, "arm")
        (2, "arm", [0.82843958, 1, 59, 0.36642767]),
        # R: anova_row(y ~ arm * dose + x, 2, "dose")
        (2, "dose", [5.5774353, 2, 59, 0.0060454469]),
    ],
)
def test_two_factors_and_a_covariate(fit, holds, ss_type, term, expected):
    test = {"name": "anova", "ss_type": ss_type, "covariates": ["x"], "terms": [term]}
    holds(fit(test, by=["arm", "dose"])[term], "statistic df p", expected)


def test_adjusted_means(fit):
    means = fit({"name": "anova", "covariates": ["x"]}, by="dose")["dose"].details["adjusted_means"]
    # R: summary(emmeans::emmeans(lm(y ~ dose + x, d), "dose"))$emmean
    expected = [11.120835, 13.666433, 14.23698]
    assert [means[level] for level in ("low", "mid", "high")] == pytest.approx(expected)


def test_tukey_corrects_over_all_levels_whichever_are_reported(run_all, holds):
    top = {"families": {"main": {"correction": "none"}}}
    every = run_all("tukey_hsd", A, B, C, top=top)
    assert [found.groups for found in every] == [("a", "b"), ("a", "c"), ("b", "c")]
    [found] = run_all("tukey_hsd", A, B, C, compare=["b", "a"], top=top)
    # R: TukeyHSD(aov(y ~ g))$g["b-a", ]
    holds(found, "estimate ci p_adjusted", [-3.4964286, -6.4736191, -0.51923803, 0.02144946], rel=1e-5)
    # R: pairwise.t.test(y, g, "none")$p.value["b", "a"]
    holds(found, "p", [0.0084314414])
    # R: ncp_t(coef(summary(lm(y ~ g)))["gb", 3], 13) * sqrt(1 / 7 + 1 / 4)
    holds(found, "effect effect_ci", [-1.9436192, -3.3502972, -0.48256943])
