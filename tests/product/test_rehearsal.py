import polars as pl
import pytest
import yaml

import planlock
from support import PLAN

GROUPS = {
    "id": "id",
    "arm": ["a", "b"],
    "trio": ["p", "q", "r"],
    "x": "number",
    "y": "number",
    "hit": "binary",
    "truth": "binary",
}


def study(repo, hypothesis, n, **top):
    columns = {name: kind for name, kind in GROUPS.items() if name != "trio" or hypothesis.get("by") == "trio"}
    data = {"path": "data.csv", "columns": columns, "unit": "id"}
    plan = {"planlock": 1, "title": "T", "data": data, "sample": {"n": n}, "primary_outcome": "y"}
    repo.write("study.yaml", yaml.safe_dump(plan | {"hypotheses": {"H1": {"claim": "C", **hypothesis}}} | top))
    return repo.study


DESIGNS = [
    ({"test": "one_sample_t", "null_value": 3, "expect": {"effect": 0.4}}, 40),
    ({"test": "welch_t", "by": "arm", "alternative": "less", "expect": {"effect": 0.5}}, 80),
    (
        {"test": "student_t", "by": "arm", "alternative": "equivalent", "margin": 2, "expect": {"effect": 0, "sd": 4}},
        120,
    ),
    (
        {
            "test": "paired_t",
            "by": "arm",
            "alternative": "greater",
            "null_value": -1,
            "expect": {"effect": 0.1, "sd": 3},
        },
        30,
    ),
    ({"test": "anova", "by": "trio", "expect": {"effect": 0.3}}, 90),
    ({"test": {"name": "pearson", "with": "x"}, "expect": {"effect": 0.3}}, 70),
    ({"test": "two_proportion_z", "outcome": "hit", "by": "arm", "expect": {"proportions": [0.5, 0.35]}}, 300),
    (
        {
            "test": {"name": "mcnemar", "method": "chi_square"},
            "outcome": "hit",
            "by": "arm",
            "expect": {"proportions": [0.15, 0.07]},
        },
        200,
    ),
]


@pytest.mark.parametrize(("hypothesis", "n"), DESIGNS)
def test_made_up_data_have_the_power_of_the_formula_and_the_error_rate_of_the_null(repo, hypothesis, n):
    planned = study(repo, hypothesis, n)
    [formula] = planned.power().hypotheses
    assert formula.method == "formula"
    assert planned.rehearse(500).hypotheses[0].supported == pytest.approx(formula.power, abs=0.07)
    assert planned.rehearse(500, null=True).hypotheses[0].supported == pytest.approx(0.05, abs=0.035)
    assert repo.records() == []


@pytest.mark.parametrize(
    "hypothesis",
    [
        {
            "test": {"name": "paired_bootstrap", "statistic": "f1", "truth": "truth"},
            "outcome": "hit",
            "by": "arm",
            "expect": {"proportions": [0.95, 0.5]},
        },
        {"test": {"name": "mixed_model", "predictors": "arm", "groups": "id"}, "expect": {"effect": 1}},
        {
            "test": {"name": "logistic_model", "predictors": "x + arm", "terms": "x"},
            "outcome": "hit",
            "expect": {"effect": 1.5},
        },
        {"test": "friedman", "by": "trio", "expect": {"effect": 0.8}},
    ],
)
def test_a_large_expected_effect_is_found_in_a_report_marked_as_simulated(repo, hypothesis):
    report = study(repo, hypothesis, 100).rehearse(format="md", save_data=repo.root / "template.csv")
    assert report.results.simulated and report.results.supported
    text = repo.read("reports/study/rehearsal/results.md")
    assert "SIMULATED DATA" in text and all(
        "(simulated)" in line for line in text.splitlines() if line.startswith("## ")
    )
    assert pl.read_csv(repo.root / "template.csv")["id"].n_unique() == 100


def test_peeking_costs_what_a_correction_cannot_repay(repo):
    [family] = study(repo, {"test": "welch_t", "by": "arm"}, 100).rehearse(400, null=True, peek_every=20).families
    assert family.any_supported < 0.08 and 0.1 < family.any_peeking < 0.22  # Armitage et al. (1969): .14 for five looks


def test_power_without_a_formula_is_simulated():
    answer = planlock.power("wilcoxon", effect=0.5, n=35)
    # The signed-rank test has 3/pi of the t-test's efficiency. R: power.t.test(35 * 3 / pi, .5, type = "paired") is .80
    assert answer.method.startswith("simulation") and answer.power == pytest.approx(0.80, abs=0.04)


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (
            lambda plan: plan.replace("paired_t", "wilcoxon").replace("1..8", "1..5"),
            "smallest p that wilcoxon can give here is 0.062",
        ),
        (lambda plan: plan.replace("paired_t", "paired_bootstrap"), "paired_permutation holds its level"),
        (lambda plan: plan + "    outcome: [score, minutes]\nfamilies: {main: {correction: none}}", "no correction"),
        (lambda plan: plan + "    expect: {effect: 0.5}", "23% power"),
    ],
)
def test_check_and_lock_warn_alike(repo, edit, words):
    [warning] = repo.lock(edit(PLAN)).warnings
    assert words in warning and repo.study.check().warnings == (warning,)


def test_two_nulls_of_one_outcome_are_both_true(repo):
    planned = study(repo, {"test": "welch_t", "by": "arm"}, 100)
    plan = yaml.safe_load(repo.read("study.yaml"))
    plan["hypotheses"]["H2"] = plan["hypotheses"]["H1"] | {"alternative": "equivalent", "margin": 0.8}
    repo.write("study.yaml", yaml.safe_dump(plan))
    assert planned.rehearse(400, null=True).families[0].any_supported < 0.08


WIDE = """\
planlock: 1
title: T
data:
  path: data.csv
  columns: {id: id, arm: [a, b], pre: number, post: number}
  unit: id
sample: {n: 120}
primary_outcome: post
families: {main: {correction: none}}
hypotheses:
  apart: {claim: C, test: welch_t, by: arm, expect: {effect: 0.4}}
  paired: &long
    {claim: C, test: paired_t, by: time, outcome: y, expect: {effect: 0.2},
     prepare: [{unpivot: {columns: [post, pre], names_to: time, values_to: y}}]}
  mixed:
    {<<: *long, by: [], test: {name: mixed_model, predictors: time * arm, terms: "time:arm", groups: id},
     expect: {effect: 0.5}}
"""


def test_each_hypothesis_is_rehearsed_on_its_own_design(repo):
    repo.write("study.yaml", WIDE)
    rates = {one.id: one.supported for one in repo.study.rehearse(120).hypotheses}
    # R: power.t.test(60, .4), power.t.test(120, .2, type = "paired"), and power.t.test(60, .5) on the change scores
    assert rates == pytest.approx({"apart": 0.58, "paired": 0.58, "mixed": 0.78}, abs=0.12)


def test_an_unpivoted_factor_is_not_taken_for_independent_groups(repo):
    repo.write("study.yaml", WIDE.replace("paired_t", "welch_t"))
    assert any("every unit has each level of time" in warning for warning in repo.study.check().warnings)


OVER_SEEDS = """\
planlock: 1
title: Two systems
data:
  path: data.csv
  columns: {system: [a, b], seed: id, item: id, score: number, length: {type: number, range: [0, 100]}}
  unit: UNIT
sample: SAMPLE
primary_outcome: score
hypotheses:
  H1:
    claim: It differs.
    test: {name: seeds_and_items, items: item}
    by: system
    where: length > 99
    expect: {effect: 0.1, groups: {item: 12}}
"""


@pytest.mark.parametrize("unit", ["[seed, item]", "item"])
@pytest.mark.parametrize("sample", ["{seeds: 1..5}", "{n: 60}"])
def test_a_rehearsal_crosses_seeds_with_items(repo, unit, sample):
    repo.write("study.yaml", OVER_SEEDS.replace("UNIT", unit).replace("SAMPLE", sample))
    [comparison] = repo.study.rehearse().results.comparisons
    assert (comparison.n, comparison.details["items"]) == ((5, 5), 12)


def test_power_says_when_more_items_cannot_make_up_for_few_seeds(repo):
    repo.write("study.yaml", OVER_SEEDS.replace("UNIT", "[seed, item]").replace("SAMPLE", "{seeds: 1..5}"))
    assert "not reached" in repo.cli("power").stdout


def test_declared_benchmarks_are_as_many_units_as_there_are(repo):
    plan = OVER_SEEDS.replace("UNIT", "seed").replace("SAMPLE", "{seeds: 1..5}").replace("item: id", "task: [x, y, z]")
    steps = "[{aggregate: {by: [system, task], values: {score: avg(score)}}}]"
    own = f"test: wilcoxon\n    by: system\n    unit: task\n    prepare: {steps}"
    repo.write("study.yaml", plan[: plan.index("test: ")] + own)
    assert repo.study.rehearse().results.comparisons[0].n == (3, 3)
    assert any("smallest p" in warning for warning in repo.study.check().warnings)


def test_labels_that_are_written_as_numbers_can_agree(repo):
    plan = OVER_SEEDS.replace("UNIT", "item").replace("SAMPLE", "{n: 200}")
    repo.write("study.yaml", plan[: plan.index("test: ")] + "test: {name: bootstrap, statistic: kappa, truth: length}")
    assert repo.study.rehearse().results.comparisons[0].estimate.value > 0.2
