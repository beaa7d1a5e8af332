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
    assert f"we conclude “{then}”" in text and "if the check split did not pass" in text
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
    section = repo.read("reports/study/results.md")
    assert "no direction was planned" in terminal and "We had predicted no direction" in section
    assert not re.search("supported|criterion was met", terminal + section)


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


def ruled(repo, hypotheses, gap, rows=40, **top):
    """Locks these rules, and writes two arms whose scores lie `gap` apart."""
    test = {"claim": "-", "test": "welch_t", "by": "arm"}
    plan = yaml.safe_load(PLAN) | {"hypotheses": {name: test | keys for name, keys in hypotheses.items()}}
    plan["data"] = {"path": "data/runs.csv", "columns": {"t": "number", "arm": ["a", "b"], "score": "number"}}
    repo.lock(yaml.safe_dump(plan | {"sample": {"n": rows}} | top))
    lines = (f"{row},{'ab'[row % 2]},{row // 2 % 5 / 10 + gap * (row % 2 == 0)}" for row in range(rows))
    repo.write("data/runs.csv", "\n".join(["t,arm,score", *lines]))
    return repo.study


@pytest.mark.parametrize(
    ("times", "gap", "then"),
    [(0.5, 0.2, "leakage"), (0.5, 0.16, "leakage"), (0.5, 0.14, "none"), (3, 0.9, "leakage"), (3, 0.8, "none")],
)
def test_a_gap_beyond_a_floor_and_the_spread(repo, times, gap, then):
    rule = {"role": "estimate", "criterion": f"estimate >= 0.15 and estimate >= {times} * (first_sd + second_sd)"}
    lines = [{"when": "H1.supported", "then": "leakage"}, {"then": "none"}]
    assert ruled(repo, {"H1": rule}, gap, conclusions={"c": lines}).run().conclusions[0].then == then


@pytest.mark.parametrize(("gap", "then"), [(0.3, "ship"), (-0.3, "do not ship"), (0.02, "inconclusive")])
def test_ship_or_not_by_the_interval(repo, gap, then):
    lines = [{"when": "H1.ci_low > 0", "then": "ship"}, {"when": "H1.ci_high < 0", "then": "do not ship"}]
    study = ruled(repo, {"H1": {}}, gap, conclusions={"c": [*lines, {"then": "inconclusive"}]})
    assert study.run().conclusions[0].then == then


@pytest.mark.parametrize("when", ["H1.supported", "H1.estimate > 0", "not H2.supported", "H1.verdict <> 'opposite'"])
def test_nothing_is_concluded_from_what_a_later_look_may_change(repo, when):
    hypotheses = {"H1": {"criterion": "estimate > 0"}, "H2": {"direction": "greater", "only_if": "H1.supported"}}
    sample = {"looks": [40, 80], "order_by": "t", "spending": "pocock"}
    lines = [{"when": when, "then": "ship", "gate": "open"}, {"then": "hold"}]
    results = ruled(repo, hypotheses, 0.02, sample=sample, conclusions={"c": lines}).run()
    assert (results.hypotheses[0].verdict, results.conclusions[0].then) == ("continue", "undetermined")
    assert not results.gate_open


def test_a_gate_needs_the_direction_of_what_lets_its_test_in(repo):
    hypotheses = {"H1": {}, "H2": {"direction": "less", "only_if": "H1.supported"}}
    lines = [{"when": "H2.supported", "then": "ship", "gate": "open"}, {"then": "hold"}]
    study = ruled(repo, hypotheses, -0.5, conclusions={"c": lines})
    with pytest.raises(UsageError, match="either sign"):
        study.run(gate=True)
    study.run()
    study.report()
    assert "only if H1 shows a significant difference in either direction" in repo.read("reports/study/results.md")


def test_an_opposite_result_ends_a_fixed_sequence(repo):
    families = {"main": {"correction": "fixed_sequence", "order": ["H1", "H2"]}}
    results = ruled(repo, {"H1": {"direction": "less"}, "H2": {"direction": "greater"}}, 0.5, families=families).run()
    assert [each.verdict for each in results.hypotheses] == ["opposite", "not_supported"]


def test_a_sensitivity_analysis_of_an_estimate_has_no_p(repo):
    hypotheses = {"E": {"role": "estimate", "criterion": "ci_low > 0"}, "S": {"role": "sensitivity", "of": "E"}}
    found = ruled(repo, hypotheses, 0.5).run().comparisons[1]
    assert (found.verdict, found.p) == ("supported", None)
