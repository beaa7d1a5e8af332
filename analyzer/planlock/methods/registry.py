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
from planlock.methods.models import anova, linear, logistic, mixed

TESTS: list[type[Test]] = [
    anova.Anova,
    anova.TukeyHsd,
    anova.WelchAnova,
    aso.AlmostStochasticOrder,
    assumptions.Levene,
    assumptions.ShapiroWilk,
    correlation.Pearson,
    correlation.Spearman,
    ks.KolmogorovSmirnov,
    linear.LinearModel,
    logistic.LogisticModel,
    mcnemar.McNemar,
    means.CorrectedCvT,
    means.NormalLikelihoodRatio,
    means.OneSampleT,
    means.PairedT,
    means.StudentT,
    means.WelchT,
    means.ZTest,
    mixed.MixedModel,
    proportions.Binomial,
    proportions.Proportion,
    ranks.MannWhitney,
    ranks.Wilcoxon,
    resampling.BootstrapTest,
    resampling.PairedBootstrap,
    resampling.PairedPermutation,
    resampling.PermutationTest,
    seeds.SeedsAndItems,
    several_ranks.Friedman,
    several_ranks.KruskalWallis,
    sprt.Sprt,
    tables.ChiSquare,
    tables.ChiSquareFit,
    two_proportions.FisherExact,
    two_proportions.TwoProportionZ,
]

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


def quantity(name: str) -> Quantity:
    if name not in _QUANTITIES:
        raise PlanlockError(f"No test of this planlock gives '{name}', so it cannot be put in words. Upgrade planlock.")
    return _QUANTITIES[name]
