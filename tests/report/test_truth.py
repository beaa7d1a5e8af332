"""Over the whole catalogue, each sentence is true of its numbers. The data are made up."""

import re

import numpy as np
import pytest
from scipy import stats

from planlock.core.errors import PlanlockError
from planlock.core.quantities import Kind
from planlock.methods.registry import catalogue, quantity, register
from planlock.report.wording.estimates import CLAUSES
from stats.test_properties import CASES, crossed_rows
from support import DIRECTED, PLAN, analyse, plan_of, prose, runs

NUMBER = r"(-?[\d,]*\.?\d+|-?∞)%?"
SUPPORT = r"as predicted|H1 was supported|We had predicted no direction|shows equivalence|found a equivalent"
TAILS = {
    "t": lambda value, df: 2 * stats.t.sf(abs(value), df),
    "z": lambda value: 2 * stats.norm.sf(abs(value)),
    "F": stats.f.sf,
    "χ2": stats.chi2.sf,
    "q": stats.studentized_range.sf,
}


def studies(name):
    """Each sign and size of effect, under each alternative, with ties in every other one."""
    case, random = CASES[name], np.random.default_rng(7)
    for number, alternative in enumerate(catalogue()[name].alternatives * 6):
        sizes = [int(random.integers(6, 30))] * case.groups if case.paired else random.integers(6, 30, case.groups)
        shift = random.normal(0, 0.7)
        y = np.concatenate([random.normal(shift * (group == 0), 1, size) for group, size in enumerate(sizes)])
        y = np.exp(y).round() if case.counts else y
        frame = {
            "y": (y > 0).astype(int) if case.binary else y.round(3 * (number % 2)),
            "g": np.repeat(list("abc"[: case.groups]), sizes),
            "unit": np.concatenate([np.arange(size) for size in sizes]) if case.paired else np.arange(len(y)),
            "x": random.normal(size=len(y)) + shift * y,
            "w": random.normal(size=len(y)),
            "site": np.arange(len(y)) % 3,
            **crossed_rows(sizes),
            "person": np.arange(len(y)) // 2,
            "visit": np.arange(len(y)) % 2,
            "ended": np.sign(np.arange(len(y)) % 4),
        }
        columns = dict.fromkeys(frame, "number") | {"y": "binary" if case.binary else "number", "g": list("abc")}
        columns |= {"visit": "binary", "ended": "binary"}
        keys = {"test": {"name": name, **case.options}, "alternative": alternative}
        if case.groups > 1:
            keys |= {"by": "g", "compare": list("abc"[: case.groups])}
        if name == "rm_anova" and number % 8:  # its terms have no sign
            keys["by"] = "visit"
        if alternative == "equivalent":
            keys["margin"] = 0.4
        top = {"resampling": {"draws": 499}, "families": {"main": {"correction": "none"}}}
        plan = plan_of(columns, keys | case.hypothesis, data={"unit": "unit"}, **top)
        analysis = analyse(plan, frame)
        yield plan, analysis.comparisons[0], prose(plan, analysis).replace("−", "-")


def value(text):
    return float(text.replace(",", "").replace("∞", "inf"))


def reach(text):
    return 0.51 * 10.0 ** -len(text.partition(".")[2])


def assert_direction(found, text):
    for word, first, second in re.findall(r"\b(higher|lower) for (\w)\b.*? than for (\w)\b", text):
        assert (first, second) == found.groups
        assert found.p <= 0.05
        if quantity(found.estimate.name).signed:
            assert (found.estimate.value > quantity(found.estimate.name).no_effect(0)) == (word == "higher")
        if found.estimate.name in ("mean_difference", "risk_difference"):
            assert (found.descriptives[0].mean > found.descriptives[1].mean) == (word == "higher")


def assert_interval(found, text):
    if not found.estimate.ci:
        return
    factor = 100 if re.search(r"percentage points|\d%\]", text.partition("relative change")[0]) else 1
    ratio = found.estimate.name.startswith("log_") and found.effect.value is not None
    estimate = found.effect if ratio else found.estimate
    low, high = (far if end is None else end for end, far in zip(estimate.ci, (-np.inf, np.inf), strict=True))
    if not (printed := re.search(rf"CI \[{NUMBER}, {NUMBER}\]", text)):
        assert estimate.value < 0.0005  # a share of the variance that would print as .000
        return
    for shown, end in zip(printed.groups(), (low, high), strict=True):
        assert value(shown) == pytest.approx(end * factor, abs=reach(shown))
    for word, null in re.findall(rf"The interval (excludes|includes) {NUMBER}", text):
        assert (low <= value(null) / factor <= high) == (word == "includes")
        assert (found.verdict == "supported") == (word == "includes")
    for side, bound in re.findall(rf"one-sided (lower|upper) bound is {NUMBER}", text):
        recorded = found.details["one_sided_bound"]
        assert value(bound) == pytest.approx(np.exp(recorded) if ratio else recorded * factor, abs=reach(bound))
        assert value(bound) >= value(null) if side == "lower" else value(bound) <= value(null)


def assert_statistic(text):
    """As statcheck would read it."""
    pattern = (
        r"(?<!'s )\b(t|z|F|χ2|q)(?:\(([\d., ]+?)(?:, N = \d+)?\))? = (-?[\d.]+), p ([=<>]) (\.\d+)( for|, one|, the l)?"
    )
    for name, df, statistic, relation, p, sided in re.findall(pattern, text):
        degrees = list(map(float, filter(None, df.split(", "))))
        ends = [TAILS[name](float(statistic) + slack, *degrees) for slack in (-0.006, 0, 0.006)]
        if relation == "=" and not sided:
            assert min(ends) - 0.001 <= float(p) <= max(ends) + 0.001, text
        elif relation == "<" and not sided:
            assert min(ends) < float(p), text


@pytest.mark.parametrize("name", CASES)
def test_each_sentence_is_true_of_its_numbers(name):
    computed = [(found, text) for _, found, text in studies(name) if found.estimate]
    assert len(computed) >= 5
    for found, text in computed:
        assert {quantity(found.estimate.name), quantity(found.effect.name)} <= set(catalogue()[name].gives)
        assert bool(re.search(SUPPORT, text)) == (found.verdict == "supported"), text
        assert len(text.split()) <= 100  # which leaves room for the claim and the method
        assert_direction(found, text)
        assert_interval(found, text)
        assert_statistic(text)


def test_every_kind_has_its_sentence_and_no_other_has_one():
    assert CLAUSES.keys() == set(Kind)
    with pytest.raises(PlanlockError, match="cannot be put in words"):
        quantity("hunch")


def test_a_subclass_cannot_take_its_parents_name():
    class Helper(catalogue()["welch_t"]):
        pass

    with pytest.raises(ValueError, match="a name of its own"):
        register(Helper)


def test_the_look_that_crossed_leads():
    y = [3.0, 4, 5, 4, 3, 5, 4, 4] + [-4.0, -5, -3, -4] * 2
    sample = {"looks": [8, 16], "spending": "pocock", "order_by": "at"}
    plan = plan_of({"y": "number", "at": "number"}, {"test": "one_sample_t"}, sample=sample)
    text = prose(plan, analyse(plan, {"y": y, "at": range(16)}))
    assert text.startswith("The boundary was crossed at look 1 of 2 (8 observations). There, the mean y was 4.00")
    assert "At look 2 of 2 (16 observations), the mean y was 0.00" in text


@pytest.mark.parametrize(
    ("test", "groups", "keys", "words"),
    [
        ("wilcoxon", ([2, 3, 4, 1, 1, 1], [1] * 6), {}, "Among the 3 of 6 pairs that differed"),
        (
            "paired_t",
            ([5, 6, 7, 8], [4.9, 6, 6.8, 7.9]),
            {"alternative": "less", "null_value": 1},
            "a non-inferior to b",
        ),
        ("paired_t", ([5, 6, 7, 8], [4.9, 6, 6.8, 7.9]), {"alternative": "equivalent", "margin": 1}, "margin of ±1"),
    ],
)
def test_a_result_says_what_it_is_about(test, groups, keys, words):
    n = len(groups[0])
    plan = plan_of({"u": "id", "g": ["a", "b"], "y": "number"}, {"test": test, "by": "g", "unit": "u", **keys})
    frame = {"u": [*range(n)] * 2, "g": ["a"] * n + ["b"] * n, "y": [float(y) for group in groups for y in group]}
    assert words in prose(plan, analyse(plan, frame))


def test_the_flow_ends_at_those_analysed(repo):
    repo.lock(PLAN.replace("  unit: seed", "  unit: seed\n  missing: drop") + "    where: seed <> '8'\n")
    results = repo.run(runs().replace("1,warm,61.5", "1,warm,"))
    repo.study.report()
    last = re.findall(r"^\|(.*)\|$", repo.read("reports/study/tables/flow.md"), re.MULTILINE)[-1]
    assert re.findall(r"\d+", last) == [str(results.comparisons[0].n[0]), "12"]
    assert " units" not in repo.read("reports/study/results.md")
    repo.edit("reports/study/tables/flow.md", last, last.replace("6", "7"))
    assert [check.status for check in repo.study.verify().checks if check.check == "report"] == ["failed"]


def test_an_amended_test_is_not_called_preregistered(repo):
    second = "  H2: {claim: Time., test: paired_t, by: schedule, outcome: minutes}\n"
    repo.lock(DIRECTED.replace("paired_t", "welch_t") + second)
    repo.run(runs())
    repo.edit("study.yaml", "welch_t", "paired_t")
    repo.study.amend("The runs share their seeds.")
    repo.study.run()
    repo.study.report()
    section = repo.read("reports/study/results.md")
    assert "H1, as amended, was" in section and "H2 was not supported" in section and "as predicted" not in section


def test_an_explored_estimate_is_a_look(repo):
    repo.lock(PLAN)
    [planned] = repo.run(runs()).comparisons
    repo.study.explore(test="paired_t", by="schedule", outcome="minutes", role="estimate")
    results = repo.study.report().results
    assert (results.counts.exploratory, results.comparisons[0].p_history) == (1, pytest.approx(2 * planned.p))
