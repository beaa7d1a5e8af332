import json
import tracemalloc

import pytest
import yaml

import planlock
from planlock.core.digest import digest
from planlock.core.errors import PlanError
from planlock.plan import comparisons
from planlock.plan.diff import changes
from planlock.plan.load import stored, validate
from planlock.plan.source import parse
from support import PLAN


def load(text):
    return validate(parse("study.yaml", text.encode() if isinstance(text, str) else text))


def refusal(text):
    with pytest.raises(PlanError) as caught:
        load(text)
    return str(caught.value)


SPELT_OUT = PLAN.replace("seeds: 1..8", "seeds: [1, 2, 3, 4, 5, 6, 7, 8]").replace(
    "  unit: seed", "  unit: [seed]\n  format: csv"
) + (
    "    compare: [warm, cold]\n    outcome: score\n    alternative: two_sided\n    null_value: 0\n    family: main\n"
    "families: {main: {correction: holm, alpha: 5e-2}}\nresampling: {seed: 0, draws: 9999}\nconfidence: .95\n"
)


@pytest.mark.parametrize(
    "retyped",
    [
        SPELT_OUT,
        yaml.safe_dump(yaml.safe_load(PLAN)),
        json.dumps(yaml.safe_load(PLAN), indent="\t"),
        ("# café\n" + PLAN).replace("\n", "\r\n").encode("utf-16"),
        ("# café\n" + PLAN).encode("cp1252"),
        "\ufeff---\n" + PLAN + "...\n",
        PLAN.replace("  ", "\t"),
        PLAN.replace("  ", "\u00a0\u00a0"),
        PLAN.replace("Warm-up against none", "“Warm-up against none”"),
        PLAN.replace("data/runs", ".\\data\\runs"),
        PLAN.replace("score: number", "score: &n {type: number}").replace(
            "minutes: number", "minutes: {<<: *n, from: minutes}"
        ),
    ],
)
def test_retyping_a_plan_keeps_its_hash(retyped):
    assert load(retyped).hash() == load(PLAN).hash()


def test_a_hash_never_moves():
    assert load(PLAN).hash() == "54ecbfcae245788f24c4f657860cc99693ef53d4551501912236ed390d30868d"


def test_the_stored_form_loads_as_the_same_plan():
    plan = load(
        PLAN + "    for_each: {}\n    smallest_effect: 2\n    fallback: {when: not_computable, test: wilcoxon}\n"
    )
    again = stored(json.loads(json.dumps(plan.canonical(), sort_keys=True)))
    assert again == plan and digest(again.canonical()) == plan.hash()


def test_a_difference_names_its_field():
    assert changes(load(PLAN), load(PLAN.replace("paired_t", "wilcoxon"))) == [
        ("hypotheses.H1.test", "paired_t", "wilcoxon")
    ]
    assert [one.field for one in changes(load(PLAN), load(PLAN + "confidence: 0.9"))] == ["confidence"]


def test_labels_stay_text():
    plan = load(PLAN.replace("[warm, cold]", "[no, 010, 1:30, null]") + "    compare: {each_vs: null}\n")
    assert plan.hypotheses["H1"].compare.pairs == (("no", "null"), ("010", "null"), ("1:30", "null"))


def test_comparisons_multiply_and_set_the_default_draws():
    text = PLAN.replace("minutes: number", "m01..m10: number\n    task: t1..t5").replace("[warm, cold]", "[a, b, c, d]")
    plan = load(
        text.replace("paired_t", "paired_permutation")
        + "    outcome: m01..m10\n    for_each: task\n    compare: all_pairs\n"
    )
    hypothesis = plan.hypotheses["H1"]
    assert comparisons.size(hypothesis) == len(list(comparisons.expand(hypothesis))) == 300
    assert plan.resampling.draws == 60_000


def test_all_problems_come_at_once_with_line_value_and_fix():
    text = PLAN.replace("paired_t", "paired_tt") + "  H2: {claim: x, test: paired_t, by: shedule}\nconfidance: 0.9\n"
    message = refusal(text)
    assert "3 problems" in message
    assert "study.yaml:17: hypotheses.H1.test (found: paired_tt)" in message and "Did you mean 'paired_t'?" in message
    assert "study.yaml:19: hypotheses.H2.by (found: shedule)" in message and "Did you mean 'schedule'?" in message
    assert "study.yaml:20: confidance" in message and "Did you mean 'confidence'?" in message


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("planlock: 1", "planlock: 2\nnovelty: x", "upgrade planlock"),
        ("title: Warm-up", "title: Note: warm-up", "quote this"),
        ("    by: schedule", "    by: schedule\n    by: schedule", "repeated"),
        ("    by: schedule", "    by: schedule\n    cluster: seed", "cannot honour cluster"),
        ("    by: schedule", "    by: schedule\n    margin: 2", "go together"),
        ("    by: schedule", "    by: schedule\n    compare: [warm, hot]", "not a level"),
        (
            "    by: schedule",
            "    by: schedule\n    fallback: {when: not_computable, test: welch_t}",
            "cannot stand in",
        ),
        ("paired_t", "mcnemar", "Declare it as binary"),
        ("paired_t", "{name: wilcoxon, exact_upto: 5}", "Did you mean 'exact_up_to'"),
        ("paired_t", "{name: paired_bootstrap, statistic: auc}", "Add truth"),
        ("  unit: seed\n", "", "Add unit"),
        ("[warm, cold]", "[warm, cold, tepid]", "all_pairs"),
        ("score: number", "score: {type: number, rnage: [0, 1]}", "Did you mean 'range'"),
        ("data/runs.csv", "/home/me/runs.csv", "relative to the plan"),
        ("data/runs.csv", "data/{model}.csv", "no column 'model'"),
        ("data/runs.csv", "data/runs.bin", "Add format"),
        ("seeds: 1..8", "seeds: 8", "{count: 8}"),
        ("seeds: 1..8", "n: [9, 3]", "smaller number first"),
        ("seeds: 1..8", "looks: [4, 8]", "spending"),
        ("hypotheses:", "families: {main: {correction: max_t}}\nhypotheses:", "permutation tests"),
        ("hypotheses:", "families: {main: {alpha: 5%}}\nhypotheses:", "no percent sign"),
        ("hypotheses:", "collect: {command: python train.py}\nhypotheses:", "No shell"),
    ],
)
def test_a_mistake_is_named_with_its_fix(old, new, words):
    assert words in refusal(PLAN.replace(old, new))


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ("random() < 0.5", "function of the data"),
        ("score > extract(year from current_date)", "current_date is not a column"),
        ("seed in (select 1 from read_csv('x'))", "Subqueries"),
        ("score < 5 minutes", "not one SQL expression"),
        ("score < 5 -- or score > 9", "would hide"),
        ("row_number() = 1", "order by"),
        ("schedule in ('warm', 'hot')", "'hot' is not a level"),
        ("case schedule when 'hot' then true else false end", "'hot' is not a level"),
        ("schedule = 1", "are text"),
        ("score + 1", "not a condition"),
        ("seed > 3", "seed is id"),
    ],
)
def test_a_condition_is_checked_with_the_plan(sql, words):
    assert words in refusal(PLAN + f"    where: {json.dumps(sql)}\n")


BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12)
)


@pytest.mark.parametrize(
    "text",
    [
        BOMB,
        "a: " + "[" * 100_000,
        PLAN + "#" * 3_000_000,
        PLAN.replace("1..8", "1..999999999999"),
        PLAN.replace("[warm, cold]", "g1..g5000") + "    compare: all_pairs\n",
        PLAN.replace("minutes: number", "a: a1..a900\n    b: b1..b900") + "    for_each: [a, b]\n",
    ],
    ids=["aliases", "nesting", "size", "range", "pairs", "slices"],
)
def test_a_plan_past_a_limit_is_refused_in_little_memory(text):
    tracemalloc.start()
    message, peak = refusal(text), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "limit" in message and peak < 50e6


def test_the_schema_names_every_key_and_test():
    schema = planlock.schema()
    assert set(schema["required"]) == {"planlock", "title", "data", "sample", "primary_outcome", "hypotheses"}
    assert "paired_t" in schema["$defs"]["Test"]["anyOf"][0]["enum"]
    assert "from" in schema["$defs"]["Column"]["anyOf"][0]["properties"]
