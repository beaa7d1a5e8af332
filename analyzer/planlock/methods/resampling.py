"""The bootstrap and permutation tests."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np

from planlock.core.results import Statistic
from planlock.methods.base import ALL_ALTERNATIVES, Finding, Objection
from planlock.methods.capabilities import Cautions, PermutesJointly
from planlock.methods.designs import Design, Setting
from planlock.methods.resampled import Resampled, bootstrap_test
from planlock.stats.question import Question, Tails
from planlock.stats.resampling.bootstrap import BootstrapDistribution
from planlock.stats.resampling.max_t import Member
from planlock.stats.resampling.permutation import Permutation, shuffled_labels, swapped_pairs
from planlock.stats.resampling.schemes import shuffle_arrangements, swap_arrangements
from planlock.stats.resampling.systems import Systems
from planlock.stats.sample import Array, Group, Sample, Undefined

FEW_UNITS = 30


class BootstrapTest(Resampled, Cautions):
    """Is a `statistic` of one sample, or its difference between two groups, a given value? p is the level at which
    the bootstrap interval (`percentile` or `bca`, widened for small samples if `expand`) just reaches the null. For
    a difference in means, each of the `strata` weighs n1 n2 / n. BLEU takes sacreBLEU's `tokenize`. The
    effect size is Cohen's d for a mean, and otherwise the estimate.

    Source: Efron and Tibshirani (1993); Hesterberg (2015). In R, `boot::boot.ci`."""

    name: str = "bootstrap"
    label = "bootstrap test"
    null = "the statistic, or its difference between the groups, is {null}"
    designs: ClassVar[tuple[Design, ...]] = Design.TWO, Design.ONE
    alternatives = ALL_ALTERNATIVES

    def compute(self, sample: Sample, question: Question) -> Finding:
        found, spread = self.bootstrap(sample, question, 1.0)
        if isinstance(spread, Undefined):
            raise spread
        return bootstrap_test(found, spread, sample, question)

    def smallest_p(self, sizes: Sequence[int], question: Question) -> float:
        widening = (min(sizes), 1) if self.expand and min(sizes) > 1 else None
        floors = BootstrapDistribution(np.zeros(question.draws), 0.0, widening).floors()
        return float(question.p(lambda null: floors))

    def caution(self, sizes: Sequence[int], *, binary: bool, clustered: bool) -> str | None:
        if clustered:  # the exact tests take no clusters, and the plan does not say how many there are
            return None
        if Design.PAIRS in self.designs:
            exact, permuted = "mcnemar", "paired_permutation"
        else:
            exact, permuted = ("fisher_exact", "permutation") if len(sizes) == 2 else ("binomial", "wilcoxon")
        if binary and self.statistic == "mean":
            return f"A bootstrap p on a binary outcome is only approximate; {exact} is exact."
        if min(sizes) < FEW_UNITS:
            return f"A bootstrap p on under {FEW_UNITS} units can reject too often; {permuted} holds its level."
        return None


class PairedBootstrap(BootstrapTest):
    """Does a `statistic` differ between two systems on the same units? As `bootstrap`, drawing each unit for both
    systems at once. The effect size is Cohen's dz for a mean, and otherwise the estimate.

    Source: Efron and Tibshirani (1993); Koehn (2004). In R, `boot::boot.ci`."""

    name: str = "paired_bootstrap"
    label = "paired bootstrap test"
    designs = (Design.PAIRS,)


def _unit_names(group: Group, *, averaged: bool) -> Array:
    """Where clusters are `averaged`, each goes by the name of its first unit."""
    assert group.unit is not None
    if not averaged:
        return group.unit
    assert group.cluster is not None
    order = np.argsort(group.unit)
    return np.asarray(group.unit[order][np.unique(group.cluster[order], return_index=True)[1]])


class PermutationTest(Resampled, PermutesJointly):
    """Does a `statistic` differ between two groups? p comes from shuffling the labels (of Welch's t, for a mean), and
    is exact where there are no more arrangements than draws. With `cluster` a mean is that of the clusters' means,
    and `strata` weigh n1 n2 / n; with either, two-sided doubles the smaller tail. The interval is the bootstrap's.

    Source: Janssen (1997); Phipson and Smyth (2010)."""

    name: str = "permutation"
    label = "permutation test"
    null = "{outcome} has the same distribution for {first} and {second}"
    designs: ClassVar[tuple[Design, ...]] = (Design.TWO,)
    averages_clusters = True

    def null_template(self, design: Design) -> str:
        if self.statistic == "mean" and design is Design.TWO:
            return super().null_template(design)
        return self.null + ", but for a shift of {null}" if self.locates else self.null

    def objections(self, setting: Setting) -> Iterator[Objection]:
        yield from super().objections(setting)
        if setting.null and not self.locates:
            yield (
                "null_value",
                f"A permutation of {self.statistic} can only test 0. Use the bootstrap for other values.",
            )

    def _permutation(self, systems: Systems, sample: Sample, draws: int, *, merge: bool = True) -> Permutation:
        of_means = self.statistic == "mean"
        if systems.matched:
            pairs = systems.as_differences() if of_means else systems
            return swapped_pairs(pairs, draws, of_means=of_means, merge=merge)
        plain = sample.groups[0].cluster is None and sample.groups[0].strata is None
        return shuffled_labels(systems, draws, of_means=of_means, plain=plain, merge=merge)

    def compute(self, sample: Sample, question: Question) -> Finding:
        found, spread = self.bootstrap(sample, question, 0.7 if question.intervals else 0.0)
        if isinstance(spread, Undefined):
            found = found._replace(reason=f"there is no interval, because {spread}")
        systems = self.systems(sample, question, question.null)
        backwards = systems.backwards
        permutation = self._permutation(systems.swapped() if backwards else systems, sample, question.draws)
        p, floor = permutation.test(question, 0.3, backwards=backwards, lacking=self.metric.lacking)
        found = found._replace(p=p, p_floor=floor)
        if permutation.studentized and abs(permutation.observed) < 1e8:
            t = -permutation.observed if backwards else permutation.observed
            found = found._replace(statistic=Statistic(name="permuted_t", value=t))
        if not (exact := permutation.scheme.arrangements):
            return found.noting({"floor_basis": f"{question.draws:,} draws"})
        found = found._replace(method=f"exact {self.label}").noting({"arrangements": exact})
        if sample.groups[0].cluster is not None or floor > 2 / exact:
            return found.noting({"floor_basis": "the rearrangements of these data"})
        return found

    def family_member(self, sample: Sample, question: Question) -> Member:
        systems = self.systems(sample, question, question.null)
        permutation = self._permutation(systems, sample, question.draws, merge=False)
        averaged = sample.groups[0].cluster is not None and not systems.clusters
        names = systems.joined([_unit_names(group, averaged=averaged) for group in sample.groups])
        assert names is not None
        order = np.argsort(names)
        first = np.unique(permutation.scheme.blocks.index[order], return_index=True)[1]
        return Member(permutation, names[order][first], question.alternative)

    def smallest_p(self, sizes: Sequence[int], question: Question) -> float:
        if Design.PAIRS in self.designs:
            exact, single = swap_arrangements(sizes[0], question.draws), False
        else:
            exact = shuffle_arrangements([sum(sizes)], sizes[:1], question.draws)
            single = self.statistic == "mean" and not (exact and sizes[0] == sizes[1])
        chance = 1 / (exact or question.draws + 1)
        return chance if single else float(question.side(Tails(chance, chance)))


class PairedPermutation(PermutationTest):
    """Does a `statistic` differ between two systems on the same units? p comes from swapping the systems within
    pairs, and is exact where there are no more arrangements than draws. The interval is the paired bootstrap's.

    Source: Fisher (1935); Phipson and Smyth (2010)."""

    name: str = "paired_permutation"
    label = "paired permutation test"
    null = "within a pair, {outcome} is exchangeable between {first} and {second}"
    designs = (Design.PAIRS,)
