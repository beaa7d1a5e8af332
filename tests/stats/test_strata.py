"""With strata or clusters, the estimate, its interval and its p are about one quantity."""

import pytest
from sacrebleu import corpus_bleu

from planlock.core.errors import PlanError
from stats.conftest import reference
from support import analyse, plan_of

R = reference("strata")
A, B, SITES = R["A"], R["B"], {"site": R["SITE"]}


def test_strata_weigh_as_in_a_linear_model(run, holds):
    found = run("permutation", A, B, more=SITES, strata="site", alternative="greater")
    holds(found, "estimate p", R["estimate"] + R["greater"])
    assert found.effect.value > 0
    assert found.details["values"][0] - found.details["values"][1] == pytest.approx(found.estimate.value)
    holds(run("permutation", A, B, more=SITES, strata="site"), "p", [2 * R["greater"][0]])
    holds(run("bootstrap", A, B, more=SITES, strata="site"), "estimate se", R["estimate"] + R["se"], rel=0.03)


def test_a_clustered_permutation_compares_the_clusters_means(run, holds):
    holds(run("permutation", A, B, more={"site": R["CLUSTER"]}, cluster="site"), "estimate p", R["clustered"])


@pytest.mark.parametrize("keys", [{"strata": "site"}, {"cluster": "block"}, {"strata": "site", "cluster": "row"}])
@pytest.mark.parametrize("alternative", ["two_sided", "less"])
def test_max_t_of_one_comparison_is_its_own_p(run, keys, alternative):
    more = SITES | {"block": R["CLUSTER"], "row": range(15)}
    top = {"families": {"main": {"correction": "max_t"}}}
    found = run("permutation", A, B, more=more, top=top, alternative=alternative, **keys)
    assert found.p_adjusted == pytest.approx(found.p)


@pytest.mark.parametrize(
    ("keys", "refusal"),
    [
        ({"cluster": ["item", "seed"]}, "nothing would be clustered"),
        ({}, "rows of one seed"),
        ({"cluster": "item"}, "rows of one seed"),
        ({"strata": "item"}, "another name than seed"),
        ({"cluster": "seed"}, None),
        ({"for_each": "item"}, None),
    ],
)
def test_pooled_seeds_are_refused(keys, refusal):
    columns = {"seed": "id", "item": ["i", "j"], "g": ["a", "b"], "y": "number"}
    hypothesis = {"test": "paired_bootstrap", "by": "g", "unit": ["seed", "item"], **keys}
    if refusal:
        with pytest.raises(PlanError, match=refusal):
            plan_of(columns, hypothesis)
    else:
        assert plan_of(columns, hypothesis).hypotheses["H1"].unit == ("seed", "item")


@pytest.mark.parametrize(
    ("references", "options", "splits"),
    [
        (["他们昨天晚上看了一部电影。", "这本书的内容非常有意思。"], {}, False),
        (["他们昨天晚上看了一部电影。", "这本书的内容非常有意思。"], {"tokenize": "zh"}, True),
        (["他们 昨天 晚上 看了 一部 电影", "这本 书 的 内容 非常 有意思"], {}, True),
        (["วันนี้อากาศดีมากเราไปเดินเล่นกัน", "เขาอ่านหนังสือที่ห้องสมุดทุกวัน"], {"tokenize": "zh"}, False),
        (["good morning", "thank you"], {}, False),
    ],
)
def test_bleu_needs_words(references, options, splits):
    outputs = [references[0], references[1][3:]]
    test = {"name": "bootstrap", "statistic": "bleu", "truth": "truth", **options}
    plan = plan_of({"y": "text", "truth": "text"}, {"test": test})
    [found] = analyse(plan, {"y": outputs, "truth": references}).comparisons
    assert (found.verdict != "not_computed") == splits
    if splits:
        assert found.estimate.value == pytest.approx(corpus_bleu(outputs, [references], **options).score)
