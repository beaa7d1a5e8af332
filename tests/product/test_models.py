"""Models from the plan to a verified report, and their power. The data are made up."""

import numpy as np
import pytest
import yaml

from planlock import PlanlockError, UsageError
from product.test_docs import DOCS, blocks
from support import plan_of, statuses

[(_, TRIAL)] = blocks(DOCS / "models.md", "yaml")
COLUMNS = {"id": "id", "item": "id", "arm": ["a", "b"], "time": ["t1", "t2", "t3"], "x": "number", "m": "number"}
COLUMNS |= {"y": "number", "hit": "binary", "died": "binary"}
CROSSED = {"name": "mixed_model", "predictors": "arm", "groups": ["id", "item"]}


def visits():
    random = np.random.default_rng(5)
    yield "patient,arm,week,baseline,pain"
    for patient in range(80):
        drug, baseline, own = patient % 2, random.normal(6, 1), random.normal()
        for step, week in enumerate(["w4", "w8", "w12"][: 2 if patient % 9 == 0 else 3]):
            pain = baseline / 2 + own - 0.8 * step * drug + random.normal(0, 1 + step / 3)
            yield f"{patient},{['placebo', 'drug'][drug]},{week},{baseline:.1f},{pain:.1f}"


def test_the_manuals_trial_goes_the_whole_way(repo):
    repo.lock(TRIAL)
    assert "trend" in repo.study.export().text
    repo.write("data/visits.csv", "\n".join(visits()))
    repo.study.run()
    results = repo.study.report(["md", "tex", "csv", "json"]).results
    assert not results.deviations
    assert (results.status, results.supported, results.counts.planned) == ("as_planned", True, 2)
    assert [fit.rows for fit in results.fits] == [231, 231]
    text = repo.read("reports/study/results.md")
    assert "At week w12, estimated mean pain was lower for drug" in text and "adjusted for baseline, was −" in text
    assert "| at week" not in text  # the rows described are those of the whole fit
    repo.commit()
    assert set(statuses(repo.study.verify()).values()) == {"passed"}


@pytest.mark.parametrize(
    ("hypothesis", "words"),
    [
        ({"test": "glmer"}, "called mixed_model"),
        ({"test": "ezANOVA"}, "called rm_anova"),
        ({"test": "ANCOVA"}, "called anova"),
        ({"test": CROSSED | {"groups": None, "random": "(1 + arm || id)"}}, "uncorrelated"),
        ({"test": CROSSED | {"groups": None, "random": "1 | id"}}, "as lme4 does"),
        ({"test": CROSSED | {"slopes": ["x"]}}, "Add x to the predictors"),
        ({"test": CROSSED | {"family": "binomial"}}, "Add trials"),
        ({"test": CROSSED, "by": "time"}, "time is no predictor"),
        ({"test": CROSSED, "at": {"arm": "a"}}, "belongs to a model with by"),
        ({"test": CROSSED, "by": "arm", "compare": {"contrasts": {"c": {"z": 1}}}}, "'z' is no level"),
        ({"test": CROSSED, "expect": {"hazard_ratio": 0.7}}, "no such ratio"),
        ({"test": CROSSED, "expect": {"effect": 1, "sd": {"id": 1, "residual": 1}}}, "of item too"),
        ({"test": {"name": "linear_model", "predictors": "arm * x"}, "by": "arm", "at": {"x": "median"}}, "no value"),
        ({"test": {"name": "mmrm", "predictors": "arm", "groups": "id", "visit": "time"}}, "Add time"),
        ({"test": {"name": "bootstrap", "statistic": "quantile"}}, "go together"),
        ({"test": "welch_t", "by": "arm", "compare": {"contrasts": {"c": [1, -1]}}}, "belong to a model"),
    ],
)
def test_a_model_that_cannot_be_right_is_refused(hypothesis, words):
    with pytest.raises(PlanlockError, match=words):
        plan_of(COLUMNS, hypothesis, data={"unit": "id"})


def planned(repo, n, **hypothesis):
    plan = yaml.safe_load(TRIAL) | {"sample": {"n": n}, "primary_outcome": "y"}
    plan["data"] |= {"columns": COLUMNS, "unit": "id"}
    repo.write("study.yaml", yaml.safe_dump(plan | {"hypotheses": {"H1": {"claim": "-", **hypothesis}}}))
    return repo.study


SURVIVAL = {"hazard_ratio": 0.6, "events": 0.6}
SPREADS = {"id": 1, "item": 1, "residual": 1, "id:arm": 0.5, "item:arm": 0.5}


@pytest.mark.parametrize(
    ("n", "hypothesis", "power"),
    [
        # Schoenfeld (1981): pnorm(sqrt(120 / 4) * -log(.6) - 1.96)
        (200, {"test": {"name": "log_rank", "event": "died"}, "by": "arm", "expect": SURVIVAL}, 0.80),
        (200, {"test": {"name": "cox_model", "predictors": "arm", "event": "died"}, "expect": SURVIVAL}, 0.80),
        # pnorm(log(1.3) / sqrt(1 / (100 * 2.6) + 1 / (100 * 2)) - 1.96)
        (
            200,
            {
                "test": {"name": "count_model", "family": "poisson", "predictors": "arm"},
                "by": "arm",
                "expect": {"rate_ratio": 1.3, "mean": 2},
            },
            0.80,
        ),
        # power.prop.test(100, 2 / 3, 1 / 2)
        (200, {"test": "two_proportion_z", "by": "arm", "outcome": "hit", "expect": {"odds_ratio": 2}}, 0.67),
        # power.t.test(20, .6, type = "paired")
        (
            20,
            {"test": {"name": "rm_anova", "within": "arm"}, "by": "arm", "expect": {"effect": 0.6}},
            0.72,
        ),
        # Westfall et al. (2014), counterbalanced: a t of .25 sqrt(3) / sqrt(.25 / 20 + .25 / 16 + 4 / 320), on 17 df
        (20, {"test": CROSSED, "expect": {"effect": 0.25, "groups": {"item": 16}, "sd": SPREADS}}, 0.53),
    ],
)
def test_a_rehearsal_finds_the_power_that_theory_gives(repo, n, hypothesis, power):
    [rate] = planned(repo, n, **hypothesis).rehearse(150).hypotheses
    assert rate.supported == pytest.approx(power, abs=0.12)


def test_a_rehearsal_exposes_a_model_without_slopes(repo):
    def false_positives(**options):
        test = {"name": "mixed_model", "predictors": "arm", "groups": "id", **options}
        return planned(repo, 20, test=test).rehearse(150, null=True).hypotheses[0].supported

    assert false_positives(slopes=[]) > 0.13 > 0.1 > false_positives(slopes=["arm"])


def test_power_asks_how_many_items_there_are(repo):
    with pytest.raises(UsageError, match="groups in item"):
        planned(repo, 20, test=CROSSED, expect={"effect": 0.3}).power()
