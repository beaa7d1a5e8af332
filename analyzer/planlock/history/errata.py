"""The faults that a release corrected, and what each could touch. A difference that one explains accuses nobody."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from planlock.core.deviations import Deviation
from planlock.core.fields import ColumnType
from planlock.core.records import Exploration, Look, Run
from planlock.core.release import precedes
from planlock.core.results import Comparison
from planlock.history.chain import History
from planlock.history.counting import tally
from planlock.methods.base import Test
from planlock.methods.correlation import PERMUTED_UNITS
from planlock.methods.models.generalised import LogisticModel
from planlock.methods.models.mixed import MixedModel
from planlock.methods.resampled import Resampled
from planlock.methods.several_ranks import is_enumerated
from planlock.plan.data_schema import Files, Format, format_of
from planlock.plan.schema import Plan
from planlock.stats.question import DEFAULT_DRAWS


def _nothing(*subject: object) -> bool:
    return False


@dataclass(frozen=True)
class Erratum:
    release: str
    subject: str  # completes "planlock corrected ..."
    reading: Callable[[Files], bool] = _nothing  # the values that these files give
    numbers: Callable[[Plan, Comparison], bool] = _nothing  # of this recorded comparison
    deviation: Callable[[Run, Deviation], bool] = _nothing  # whether the run has this one
    counts: Callable[[History, Run], bool] = _nothing  # of the comparisons on record


def _expressions(plan: Plan, comparison: Comparison) -> list[str]:
    """Every one on the way to the comparison."""
    hypothesis = plan.hypotheses[comparison.hypothesis]
    steps = (*plan.data.prepare, *hypothesis.prepare)
    return [*filter(None, [hypothesis.where]), *(sql for step in steps for sql in step.expressions)]


def _computes(pattern: str) -> Callable[[Plan, Comparison], bool]:
    return lambda plan, comparison: any(re.search(pattern, sql, re.I | re.S) for sql in _expressions(plan, comparison))


def _reads(*formats: Format) -> Callable[[Files], bool]:
    return lambda files: any((files.format or format_of(path)) in (*formats, None) for path in files.path)


def _declares(kind: ColumnType) -> Callable[[Files], bool]:
    return lambda files: any(column.type == kind for column in files.columns.values())


def _seed_with_missing_value(run: Run, deviation: Deviation) -> bool:
    return deviation.kind == "seeds_missing" and any(comparison.dropped for comparison in run.analysis.comparisons)


def _model_as_one_group(run: Run, deviation: Deviation) -> bool:
    modelled = any(comparison.term and not comparison.groups for comparison in run.analysis.comparisons)
    return modelled and deviation.kind == "sample_size" and "in each group" in deviation.planned


def _shares_only_a_lookup_table(history: History, run: Run) -> bool:
    def files(plan: str) -> set[str]:
        seen = [look.data.files for look in history.of(plan, Look) if look.data]
        return {mark for hashes in seen for pair in hashes.items() for mark in pair}

    apart = history.by_plan.keys() - {run.plan, *tally(history, run.plan, run).sharing}
    return any(files(run.plan) & files(other) for other in apart)


def _eps_min_above_one(plan: Plan, comparison: Comparison) -> bool:
    return comparison.test == "aso" and comparison.statistic is not None and comparison.statistic.value > 1


def _test(plan: Plan, comparison: Comparison) -> Test:
    tests = plan.hypotheses[comparison.hypothesis].tests
    return next((test for test in tests if test.name == comparison.test), tests[0])


def _small_ranks(plan: Plan, comparison: Comparison) -> bool:
    units = max(comparison.n, default=0)
    if comparison.test == "friedman":
        return is_enumerated(len(comparison.n), units, plan.resampling.draws or DEFAULT_DRAWS)
    return comparison.test == "spearman" and units <= PERMUTED_UNITS


def _strata_or_clusters(plan: Plan, comparison: Comparison) -> bool:
    hypothesis = plan.hypotheses[comparison.hypothesis]
    if comparison.test == "permutation":
        return bool(hypothesis.strata or hypothesis.cluster)
    return comparison.test == "bootstrap" and bool(hypothesis.strata and hypothesis.by)


def _clustered_model(plan: Plan, comparison: Comparison) -> bool:
    return comparison.test == "linear_model" and bool(plan.hypotheses[comparison.hypothesis].cluster)


def _zeros_and_smallest_effect(plan: Plan, comparison: Comparison) -> bool:
    return bool(comparison.details.get("zero_differences") and plan.hypotheses[comparison.hypothesis].smallest_effect)


def _sequence_with_any(plan: Plan, comparison: Comparison) -> bool:
    family = plan.families.get(comparison.family or "")
    return bool(family and any(plan.hypotheses[name].require == "any" for name in family.order))


def _wald_beside_another_test(plan: Plan, comparison: Comparison) -> bool:
    test = _test(plan, comparison)
    return isinstance(test, LogisticModel) and test.method != "wald"


def _mixed_model_at_a_boundary(plan: Plan, comparison: Comparison) -> bool:
    """There the optimum is flat, and two engines part."""
    test = _test(plan, comparison)
    return isinstance(test, MixedModel) and bool(
        test.slopes or not comparison.computed or comparison.details.get("singular_fit")
    )


def _bleu(plan: Plan, comparison: Comparison) -> bool:
    test = _test(plan, comparison)
    return isinstance(test, Resampled) and test.statistic == "bleu"


def _explored_an_estimate(history: History, run: Run) -> bool:
    explorations = (record for name in history.by_plan for record in history.of(name, Exploration))
    return any(comparison.role == "estimate" for record in explorations for comparison in record.analysis.comparisons)


# The changelog lists these for users.
ERRATA = [
    Erratum("0.2.0", "the rounding of halves", numbers=_computes(r"\bround\s*\(")),
    Erratum("0.2.0", "logarithms and powers", numbers=_computes(r"\b(ln|log\w*|exp|pow|power)\s*\(")),
    Erratum("0.2.0", "what `else` does with missing values", numbers=_computes(r"\belse\b|\bif\s*\(")),
    Erratum("0.2.0", "whole numbers that wrapped around", numbers=_computes(r"\)\s*-|-\s*(sum)?\(|\*|cast\s*\(|::")),
    Erratum("0.2.0", "the order in which sums are added", numbers=_computes(r"\b(sum|avg)\s*\(|([-+][^-+]*){32}")),
    Erratum("0.2.0", "the reading of times", reading=_declares("datetime")),
    Erratum("0.2.0", "the reading of CSV files", reading=_reads("csv")),
    Erratum("0.2.0", "the reading of workbooks", reading=_reads("excel")),
    Erratum("0.2.0", "the reading of durations and short floats", reading=_reads("spss", "stata", "parquet")),
    Erratum("0.2.0", "the reading of evaluation logs", reading=_reads("lm_eval", "inspect")),
    Erratum("0.2.0", "the reading of text, ids and empty rows", reading=_reads("json", "jsonl", "lines")),
    Erratum("0.2.0", "calling a seed absent whose value is missing", deviation=_seed_with_missing_value),
    Erratum("0.2.0", "holding a model's whole sample to `per_group`", deviation=_model_as_one_group),
    Erratum("0.2.0", "taking a shared lookup table for shared data", counts=_shares_only_a_lookup_table),
    Erratum("0.2.0", "an eps_min above 1", numbers=_eps_min_above_one),
    Erratum("0.2.0", "the p of Spearman's and Friedman's tests in small samples", numbers=_small_ranks),
    Erratum("0.2.0", "resampling with strata or clusters", numbers=_strata_or_clusters),
    Erratum("0.2.0", "a clustered model's effect size, and levels in one cluster", numbers=_clustered_model),
    Erratum("0.2.0", "Wilcoxon's smallest effect, where pairs tie", numbers=_zeros_and_smallest_effect),
    Erratum("0.2.0", "a fixed sequence over `require: any`", numbers=_sequence_with_any),
    Erratum("0.2.0", "a Wald interval beside another test", numbers=_wald_beside_another_test),
    Erratum(
        "0.2.0", "mixed models, at a boundary or with a slope that is no predictor", numbers=_mixed_model_at_a_boundary
    ),
    Erratum("0.2.0", "the BLEU of text that was not split into words", numbers=_bleu),
    Erratum("0.2.0", "leaving explored estimates uncounted", counts=_explored_an_estimate),
]


def since(run: Run) -> list[Erratum]:
    """The corrections that the run did not have."""
    return [erratum for erratum in ERRATA if precedes(run.release, erratum.release)]


def of_reading(run: Run, plan: Plan) -> list[Erratum]:
    """Those that can have changed what the run's files give."""
    return [erratum for erratum in since(run) if any(map(erratum.reading, plan.files()))]


def of_numbers(run: Run, plan: Plan) -> list[Erratum]:
    """Those that can have changed some comparison of the run."""
    comparisons = run.analysis.comparisons
    return [erratum for erratum in since(run) if any(erratum.numbers(plan, comparison) for comparison in comparisons)]


def subjects(errata: Iterable[Erratum]) -> str:
    return "; ".join(dict.fromkeys(erratum.subject for erratum in errata))


def explanation(run: Run, errata: Iterable[Erratum]) -> str:
    """The sentence that names them."""
    return f"The run was made with planlock {run.release}, and a later release corrected {subjects(errata)}."
