"""Every test, by the name that a plan gives it, and every quantity, by the name that results give it."""

from planlock.core.errors import PlanlockError
from planlock.core.quantities import Quantity
from planlock.methods import (
    aso,
    assumptions,
    correlation,
    ks,
    mcnemar,
    means,
    proportions,
    ranks,
    resampling,
    seeds,
    several_ranks,
    sprt,
    tables,
    two_proportions,
)
from planlock.methods.base import Test
from planlock.methods.models import anova, generalised, linear, mediation, mixed, repeated, survival

TESTS: list[type[Test]] = [
    anova.Anova,
    anova.TukeyHsd,
    anova.WelchAnova,
    aso.AlmostStochasticOrder,
    assumptions.Levene,
    assumptions.ShapiroWilk,
    correlation.Pearson,
    correlation.Spearman,
    generalised.CountModel,
    generalised.LogisticModel,
    generalised.OrdinalModel,
    ks.KolmogorovSmirnov,
    linear.LinearModel,
    mcnemar.McNemar,
    means.CorrectedCvT,
    means.NormalLikelihoodRatio,
    means.OneSampleT,
    means.PairedT,
    means.StudentT,
    means.WelchT,
    means.ZTest,
    mediation.Mediation,
    mixed.MixedModel,
    mixed.Mmrm,
    proportions.Binomial,
    proportions.Proportion,
    ranks.MannWhitney,
    ranks.Wilcoxon,
    repeated.RmAnova,
    resampling.BootstrapTest,
    resampling.PairedBootstrap,
    resampling.PairedPermutation,
    resampling.PermutationTest,
    seeds.SeedsAndItems,
    several_ranks.Friedman,
    several_ranks.KruskalWallis,
    sprt.Sprt,
    survival.CoxModel,
    survival.LogRank,
    tables.ChiSquare,
    tables.ChiSquareFit,
    two_proportions.FisherExact,
    two_proportions.TwoProportionZ,
]

# What other software and the literature call them.
OTHER_NAMES = {
    "anova": ("ancova", "aov", "factorial_anova", "one_way_anova"),
    "count_model": ("glm.nb", "negative_binomial", "poisson", "poisson_regression"),
    "cox_model": ("cox", "coxph", "cox_regression"),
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
    if not name or name in _BY_NAME:
        raise ValueError(f"{test.__name__} needs a name of its own.")
    for given in test.gives:
        if _QUANTITIES.setdefault(given.name, given) != given:
            raise ValueError(f"{test.__name__} gives another meaning to {given.name}.")
    _BY_NAME[name] = test


for _test in sorted(TESTS, key=lambda test: test.model_fields["name"].default):
    register(_test)


def catalogue() -> dict[str, type[Test]]:
    return _BY_NAME


def called(other: str) -> str | None:
    """The test that goes by this name elsewhere."""
    other = other.strip().lower().replace("-", "_").replace(" ", "_")
    return next((name for name, others in OTHER_NAMES.items() if other in others), None)


def quantity(name: str) -> Quantity:
    if name not in _QUANTITIES:
        raise PlanlockError(f"No test of this planlock gives '{name}', so it cannot be put in words. Upgrade planlock.")
    return _QUANTITIES[name]
