"""The prose for every kind of result, under a snapshot. The data are made up."""

import math
import re
from pathlib import Path

import pytest
import yaml

from planlock.methods.registry import catalogue
from support import assert_current, compiled

PLAN = """\
planlock: 1
title: Every kind of result (made-up data)
data:
  path: data/runs.csv
  columns:
    who: id
    site: id
    arrival: number
    arm: [new, old, none]
    dose: [low, high]
    score: {type: number, label: test score, units: points}
    age: number
    flat: number
    passed: {type: binary, label: passing}
    truth: binary
  unit: who
sample: {n: 12}
primary_outcome: score
families: {main: {correction: none}, few: {correction: holm}, many: {correction: fdr_bh}, tukey: {correction: none}}
hypotheses:
"""
ONE, TWO = {"where": "arm = 'new'"}, {"by": "arm", "compare": ["new", "old"]}
APART, SEVERAL, YES = ONE | {"by": "dose"}, {"by": "arm", "unit": ["who", "arm"]}, {"outcome": "passed"}
HYPOTHESES = [
    ("one_sample_t", ONE | {"null_value": 50, "alternative": "greater"}),
    ({"name": "z_test", "sigma": 5}, ONE | {"null_value": 55}),
    ({"name": "normal_likelihood_ratio", "sigma": 5}, ONE | {"null_value": 55}),
    *((name, ONE | YES) for name in ("binomial", "proportion")),
    ({"name": "sprt", "p1": 0.9, "order_by": "arrival"}, ONE | YES | {"alternative": "greater"}),
    ("chi_square_fit", ONE | {"outcome": "dose", "role": "check", "family": None}),
    *((name, APART) for name in ("welch_t", "student_t", "mann_whitney", "ks", "permutation", "bootstrap")),
    ("aso", APART | {"alternative": "less"}),
    *((name, APART | YES) for name in ("two_proportion_z", "fisher_exact")),
    ("chi_square", APART | YES | {"fallback": {"when": "small_expected_counts", "test": "fisher_exact"}}),
    *((name, TWO) for name in ("wilcoxon", "paired_permutation", {"name": "corrected_cv_t", "test_fraction": 0.1})),
    ({"name": "paired_bootstrap", "statistic": "accuracy", "truth": "truth"}, TWO | YES),
    ("mcnemar", TWO | YES),
    ("paired_t", TWO | {"smallest_effect": 9, "family": "few"}),
    ("paired_t", TWO | {"alternative": "equivalent", "margin": 8, "family": "few"}),
    ("paired_t", TWO | {"alternative": "equivalent", "margin": 4, "family": "few"}),
    ("paired_t", TWO | {"outcome": "flat", "family": "few"}),
    ("paired_t", {"by": "arm", "compare": "all_pairs", "for_each": "dose", "require": "any", "family": "many"}),
    ("binomial", YES | {"for_each": ["arm", "dose"], "role": "estimate", "family": None}),
    *((name, SEVERAL) for name in ("welch_anova", "kruskal_wallis")),
    ("anova", SEVERAL | {"by": ["arm", "dose"]}),
    ("tukey_hsd", SEVERAL | {"family": "tukey"}),
    ("friedman", {"by": "arm"}),
    *(({"name": name, "with": "age"}, ONE) for name in ("pearson", "spearman")),
    ({"name": "linear_model", "predictors": "age + dose"}, ONE),
    ({"name": "logistic_model", "predictors": "age"}, ONE | YES),
    ({"name": "mixed_model", "predictors": "arm + age", "groups": "who"}, {}),
    ({"name": "seeds_and_items", "runs": "flat", "items": "who"}, TWO),
    ("shapiro_wilk", TWO | {"role": "check", "family": None}),
    ("levene", SEVERAL | {"role": "check", "family": None}),
    ({"name": "paired_t", "prior_scale": 0.707}, TWO | {"criterion": "bf10 > 10", "subgroups": "dose"}),
    ("paired_t", TWO | {"direction": "less"}),
    ("paired_t", TWO | {"direction": "greater", "only_if": "H23.supported"}),
    ({"name": "linear_model", "predictors": "age + dose + truth", "terms": "age + dose"}, ONE),
    ({"name": "linear_model", "predictors": "age * dose"}, ONE | {"by": "age", "at": {"dose": ["low", "high"]}}),
    ({"name": "linear_model", "predictors": "age * dose"}, ONE | {"by": "dose", "at": {"age": "mean + sd"}}),
    ({"name": "logistic_model", "predictors": "dose"}, YES | {"by": "dose", "unit": [], "scale": "response"}),
    ({"name": "count_model", "predictors": "dose"}, APART | {"outcome": "arrival"}),
    ({"name": "ordinal_model", "predictors": "dose"}, ONE | {"outcome": "arrival"}),
    ({"name": "cox_model", "predictors": "dose", "event": "truth"}, ONE),
    ({"name": "log_rank", "event": "truth"}, APART),
    ({"name": "mmrm", "predictors": "arm + age", "groups": "who", "visit": "arm"}, TWO),
    ({"name": "rm_anova", "within": "arm", "between": "dose"}, {}),
    ({"name": "rm_anova", "within": "arm"}, {"by": "arm", "compare": {"contrasts": {"trend": [1, 0, -1]}}}),
    ({"name": "mediation", "treatment": "arrival", "mediator": "age"}, ONE),
    ({"name": "paired_bootstrap", "statistic": "quantile", "q": 0.75}, TWO),
    ("lift", APART),
    ({"name": "lift", "per": "age", "covariate": "arrival"}, APART),
]


def data():
    yield "who,site,arrival,arm,dose,score,age,flat,passed,truth"
    for who in range(12):
        for step, arm in enumerate(["new", "old", "none"]):
            score = 55 + 4 * math.sin(who * 2.3) + 2 * math.sin(who * 5.1 + step * 1.7) - 3.5 * step + who % 2 * 3
            passed = int(math.sin(who * 3.7 + step) > step / 2 - 0.7)
            dose, age = ["low", "high"][who % 2], 20 + who * 7 % 13
            yield f"p{who},s{who % 4},{who},{arm},{dose},{score:.1f},{age},1,{passed},{int(who % 5 > 0)}"


@pytest.mark.generated
def test_the_wording_of_every_test_and_role(repo):
    hypotheses = {
        f"H{number}": {"claim": "A claim", "test": test, "family": "main", **keys}
        for number, (test, keys) in enumerate(HYPOTHESES, 1)
    }
    repo.lock(PLAN + "".join(f"  {line}\n" for line in yaml.safe_dump(hypotheses).splitlines()))
    results = repo.run("\n".join(data()))
    assert {one.test for one in results.comparisons} | {"chi_square", "script", "bradley_terry"} == {
        *catalogue(),
        "cochran_q",
    }
    repo.study.report()
    text = repo.read("reports/study/results.md")
    assert not re.search(r"no effect|a trend|marginally|\bnan\b|−0\.0+\b", text)
    assert_current(Path(__file__).with_name("every_result.md"), text[text.index("## Sample") :])
    assert "Every kind of result" in compiled(repo.root / "reports/study")
    assert_own_words_match(repo, "standalone.pdf", "standalone.tex")
    for style in "ml", "clinical":
        repo.study.report("md", style=style)
        assert_own_words_match(repo, "results.md")


def assert_own_words_match(repo, *names):
    found = repo.study.verify(paper=[repo.root / "reports/study" / name for name in names]).paper
    assert len(found) > len(HYPOTHESES)
    assert [result for result in found if result.status != "matches"] == []
