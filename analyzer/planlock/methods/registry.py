"""Every test, by the name that a plan gives it, and every quantity, by the name that results give it."""

import importlib

from planlock.core.errors import PlanlockError
from planlock.core.quantities import Quantity
from planlock.methods.base import Test

# Each class by its place under `methods`. A run imports only those that its plan names.
TESTS = {
    "anova": "models.anova.Anova",
    "aso": "aso.AlmostStochasticOrder",
    "binomial": "proportions.Binomial",
    "bootstrap": "resampling.BootstrapTest",
    "bradley_terry": "models.contests.BradleyTerry",
    "chi_square": "tables.ChiSquare",
    "chi_square_fit": "tables.ChiSquareFit",
    "corrected_cv_t": "means.CorrectedCvT",
    "count_model": "models.generalised.CountModel",
    "cox_model": "models.survival.CoxModel",
    "fisher_exact": "two_proportions.FisherExact",
    "friedman": "several_ranks.Friedman",
    "kruskal_wallis": "several_ranks.KruskalWallis",
    "ks": "ks.KolmogorovSmirnov",
    "levene": "assumptions.Levene",
    "lift": "lift.Lift",
    "linear_model": "models.linear.LinearModel",
    "log_rank": "models.survival.LogRank",
    "logistic_model": "models.generalised.LogisticModel",
    "mann_whitney": "ranks.MannWhitney",
    "mcnemar": "mcnemar.McNemar",
    "mediation": "models.mediation.Mediation",
    "mixed_model": "models.mixed.MixedModel",
    "mmrm": "models.mixed.Mmrm",
    "normal_likelihood_ratio": "means.NormalLikelihoodRatio",
    "one_sample_t": "means.OneSampleT",
    "ordinal_model": "models.generalised.OrdinalModel",
    "paired_bootstrap": "resampling.PairedBootstrap",
    "paired_permutation": "resampling.PairedPermutation",
    "paired_t": "means.PairedT",
    "pearson": "correlation.Pearson",
    "permutation": "resampling.PermutationTest",
    "proportion": "proportions.Proportion",
    "rm_anova": "models.repeated.RmAnova",
    "script": "script.Script",
    "seeds_and_items": "seeds.SeedsAndItems",
    "shapiro_wilk": "assumptions.ShapiroWilk",
    "spearman": "correlation.Spearman",
    "sprt": "sprt.Sprt",
    "student_t": "means.StudentT",
    "tukey_hsd": "models.anova.TukeyHsd",
    "two_proportion_z": "two_proportions.TwoProportionZ",
    "welch_anova": "models.anova.WelchAnova",
    "welch_t": "means.WelchT",
    "wilcoxon": "ranks.Wilcoxon",
    "z_test": "means.ZTest",
}

# What other software and the literature call them.
OTHER_NAMES = {
    "anova": ("ancova", "aov", "factorial_anova", "one_way_anova"),
    "bradley_terry": ("elo", "arena"),
    "count_model": ("glm.nb", "negative_binomial", "poisson", "poisson_regression"),
    "cox_model": ("cox", "coxph", "cox_regression"),
    "lift": ("cuped", "delta_method", "ratio_of_means"),
    "linear_model": ("lm", "ols", "regression", "linear_regression", "emmeans", "moderation"),
    "log_rank": ("survdiff", "kaplan_meier"),
    "logistic_model": ("glm", "logit", "logistic_regression"),
    "mixed_model": ("lmer", "glmer", "lme", "lme4", "lmm", "glmm", "mixedlm", "multilevel", "hlm"),
    "ordinal_model": ("clm", "polr", "proportional_odds"),
    "rm_anova": ("ezanova", "aov_ez", "afex", "mixed_anova", "repeated_measures", "repeated_measures_anova"),
}

_BY_NAME: dict[str, type[Test]] = {}
_QUANTITIES: dict[str, Quantity] = {}


def register(test: type[Test]) -> None:
    """Neither a test nor a quantity may take the name of another."""
    name = test.model_fields["name"].default
    if not name or name in _BY_NAME or (name in TESTS and not TESTS[name].endswith(f".{test.__name__}")):
        raise ValueError(f"{test.__name__} needs a name of its own.")
    for given in test.gives:
        if _QUANTITIES.setdefault(given.name, given) != given:
            raise ValueError(f"{test.__name__} gives another meaning to {given.name}.")
    _BY_NAME[name] = test


def named(name: str) -> type[Test] | None:
    if name in TESTS and name not in _BY_NAME:
        module, _, test = TESTS[name].rpartition(".")
        register(getattr(importlib.import_module(f"planlock.methods.{module}"), test))
    return _BY_NAME.get(name)


def catalogue() -> dict[str, type[Test]]:
    """All of them, in the order of their names."""
    return {name: test for name in sorted({*TESTS, *_BY_NAME}) if (test := named(name))}


def called(other: str) -> str | None:
    """The test that goes by this name elsewhere."""
    other = other.strip().lower().replace("-", "_").replace(" ", "_")
    return next((name for name, others in OTHER_NAMES.items() if other in others), None)


def quantity(name: str) -> Quantity:
    if name not in _QUANTITIES:
        catalogue()
    if name not in _QUANTITIES:
        raise PlanlockError(f"No test of this planlock gives '{name}', so it cannot be put in words. Upgrade planlock.")
    return _QUANTITIES[name]
