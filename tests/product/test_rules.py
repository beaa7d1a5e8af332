"""Decision rules from the plan to a verified report. The data are made up."""

import re

import numpy as np
import pytest
import yaml

from planlock import UsageError
from product.test_docs import DOCS, blocks
from support import PLAN, runs, statuses

[(_, LAUNCH)] = blocks(DOCS / "decisions.md", "yaml")


def visits(lift):
    random = np.random.default_rng(4)
    yield "visitor,form,device,signed_up,seconds"
    for visitor in range(4000):
        short, phone = visitor % 2, visitor // 2 % 2
        signed_up, seconds = int(random.random() < 0.3 + lift * short), random.gamma(3, 10 - 3 * short)
        yield f"{visitor},{['long', 'short'][short]},{['desktop', 'phone'][phone]},{signed_up},{seconds:.1f}"


@pytest.mark.parametrize(
    ("lift", "then", "second", "status"), [(0.1, "ship", "supported", 0), (-0.1, "roll back", "not_tested", 6)]
)
def test_the_manuals_rules_go_the_whole_way(repo, lift, then, second, status):
    repo.lock(LAUNCH)
    assert "H1.verdict = 'opposite'" in repo.study.export().text
    repo.write("data/visits.csv", "\n".join(visits(lift)))
    assert f"launch: {then}" in repo.cli("run", "--gate", status=status).stdout
    results = repo.study.report(["md", "tex", "csv", "json"]).results
    assert (results.hypotheses[1].verdict, results.counts.planned) == (second, repo.study.check().planned)
    text = repo.read("reports/study/results.md")
    assert f"The conclusion is “{then}”" in text and "if the check split did not pass" in text
    repo.commit()
    assert set(statuses(repo.study.verify()).values()) == {"passed"}


def test_a_difference_without_a_direction_is_no_support(repo):
    repo.lock(PLAN)
    repo.write("data/runs.csv", runs())
    with pytest.raises(UsageError, match="either sign"):
        repo.study.run(gate=True)
    assert repo.study.status().plans[0].runs == 0
    terminal = repo.cli("run").stdout
    assert repo.study.report().results.hypotheses[0].verdict == "supported"
    for text in terminal, repo.read("reports/study/results.md"):
        assert "no direction was planned" in text and not re.search("supported|criterion was met", text)


def test_a_compound_rule_has_its_rates(repo):
    plan = yaml.safe_load(LAUNCH)
    plan["hypotheses"]["H1"]["expect"] = {"proportions": [0.34, 0.3]}
    repo.write("study.yaml", yaml.safe_dump(plan))
    found = repo.study.rehearse(repeat=200)
    first, second, _ = found.hypotheses
    assert first.supported == pytest.approx(repo.study.power().hypotheses[0].power, abs=0.1)
    assert second.not_tested == pytest.approx(1 - first.supported)
    assert found.conclusions[0].rates["ship"] == pytest.approx(first.supported, abs=0.011)


def test_three_of_four_horizons_against_both_rivals(repo):
    """A rule of the kind that reproductions state: a win counts only beyond the spread over seeds."""
    horizons, models = ["96", "192", "336", "720"], ["linear", "fed", "auto"]
    wins = " + ".join(f"(H1[{horizon}].n_supported = 2)" for horizon in horizons)
    test = {"claim": "-", "role": "estimate", "test": "welch_t", "by": "model", "for_each": "horizon"}
    pairs = {"compare": [["linear", "fed"], ["linear", "auto"]], "criterion": "second - first > first_sd + second_sd"}
    plan = yaml.safe_load(PLAN) | {
        "hypotheses": {"H1": test | pairs},
        "conclusions": {"claim": [{"when": f"{wins} >= 3", "then": "confirmed"}, {"then": "not confirmed"}]},
    }
    plan["data"]["columns"] = {"seed": "id", "model": models, "horizon": horizons, "score": "number"}
    repo.lock(yaml.safe_dump(plan))
    rows = (
        f"{seed},{model},{horizon},{seed % 3 + 9 * (model != 'linear') * (horizon != '96')}"
        for seed in range(1, 9)
        for model in models
        for horizon in horizons
    )
    results = repo.run("\n".join(["seed,model,horizon,score", *rows]))
    assert (results.conclusions[0].then, results.counts.planned) == ("confirmed", 8)
