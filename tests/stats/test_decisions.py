"""Directions, criteria, conclusions and conditional analyses."""

import pytest

from planlock.core.errors import PlanError
from planlock.plan import gate
from planlock.plan.load import stored
from planlock.planning.cautions import cautions
from stats.conftest import reference
from support import analyse, plan_of

R = reference("decisions")
A, B = R["A"], R["B"]
COLUMNS = {"u": "id", "g": ["a", "b"], "site": ["n", "s", "w"], "hit": "binary"}
COLUMNS |= dict.fromkeys(["y", "noise", "flat", "weak"], "number")
FRAME = {
    "u": range(24),
    "g": ["a"] * 12 + ["b"] * 12,
    "site": ["n", "s", "w"] * 8,
    "y": A + B,  # a is higher, with p = .011
    "weak": [value - 0.5 for value in A] + B,  # p = .035
    "noise": A + A[::-1],
    "flat": [1] * 24,
    "hit": [1] * 11 + [0] * 3 + [1] * 8 + [0] * 2,
}
RISES, NOTHING = {"direction": "greater"}, {"outcome": "noise", "direction": "greater"}
CHECK = {"role": "check", "outcome": "y"}


def plan(top=None, **hypotheses):
    defaults = {"claim": "A claim.", "test": "welch_t", "by": "g"}
    whole = {name: keys if "of" in keys else defaults | keys for name, keys in hypotheses.items()}
    return plan_of(COLUMNS, {}, data={"unit": "u"}, hypotheses=whole, **top or {})


def verdicts(top=None, **hypotheses):
    return [hypothesis.verdict for hypothesis in analyse(plan(top, **hypotheses), FRAME).hypotheses]


def ruled(*lines):
    return {"conclusions": {"c": [*lines, {"then": "no"}]}, "families": {"main": {"correction": "none"}}}


@pytest.mark.parametrize(
    ("test", "groups", "keys", "expected"),
    [
        ({"name": "student_t", "prior_scale": 0.707}, (A, B), {}, "student"),
        ({"name": "student_t", "prior_scale": 0.707}, (A, B), {"alternative": "less"}, "student_less"),
        (
            {"name": "paired_t", "prior_scale": 0.5},
            (A, B),
            {"alternative": "greater", "paired": True},
            "paired_greater",
        ),
        ({"name": "one_sample_t", "prior_scale": 1}, (A,), {"null_value": 14}, "one_sample"),
    ],
)
def test_bayes_factors(run, test, groups, keys, expected):
    assert [run(test, *groups, **keys).bf10] == pytest.approx(R[expected], rel=1e-5)


def test_checks_of_assumptions(run, holds):
    holds(run("shapiro_wilk", A), "statistic p", R["shapiro"], rel=1e-5)
    holds(run("shapiro_wilk", A, B, paired=True), "statistic p", R["shapiro_paired"], rel=1e-5)
    holds(run("levene", A, B), "statistic df p", R["levene"])


@pytest.mark.parametrize(
    ("keys", "verdict"),
    [
        (RISES, "supported"),
        ({"direction": "less"}, "opposite"),
        ({"direction": "less", "compare": ["b", "a"]}, "supported"),
        ({"direction": "greater", "null_value": 5}, "opposite"),
        ({"direction": "less", "smallest_effect": 9}, "opposite"),
        ({"direction": "less", "test": "mann_whitney"}, "opposite"),
        (RISES | {"outcome": ["y", "noise", "weak"], "require": 3}, "not_supported"),
        ({"criterion": "first - second > 0.5 * (first_sd + second_sd) and n = 24"}, "supported"),
        ({"criterion": "estimate / (n - 24) > 0"}, "not_computed"),
        ({"criterion": "estimate >= 0.25", "outcome": "hit", "test": "fisher_exact", "role": "estimate"}, "supported"),
        (CHECK, "failed"),
        (CHECK | {"criterion": "p > 0.001"}, "passed"),
    ],
)
def test_verdicts(keys, verdict):
    assert verdicts(H1=keys) == [verdict]


def test_the_sign_is_that_of_the_look_that_crossed():
    y = [3.0, 4, 5, 4, 3, 5, 4, 4] + [-5.0, -5, -4, -4] * 2
    sample = {"looks": [8, 16], "spending": "pocock", "order_by": "at"}
    looking = plan_of({"y": "number", "at": "number"}, {"test": "one_sample_t", **RISES}, sample=sample)
    [found] = analyse(looking, {"y": y, "at": range(16)}).comparisons
    assert (found.estimate.value < 0, found.verdict) == (True, "supported")


@pytest.mark.parametrize(
    ("when", "then"),
    [
        ("H1.supported and not H2.supported", "yes"),
        ("H2[y].supported + H2[noise].supported + H2[weak].supported = H2.n_supported", "yes"),
        ("H2[y].estimate > H2['weak'].estimate and \"H-3\".verdict = 'not_computed'", "yes"),
        ("H1.ci_low > 1", "no"),
        ('"H-3".supported', "undetermined"),
        ('H1.supported or "H-3".supported', "yes"),
    ],
)
def test_conclusions(when, then):
    hypotheses = {"H1": RISES, "H2": RISES | {"outcome": ["y", "noise", "weak"]}, "H-3": RISES | {"outcome": "flat"}}
    whole = plan(ruled({"when": when, "then": "yes", "gate": "open"}), **hypotheses)
    analysis = analyse(whole, FRAME)
    assert (analysis.conclusions[0].then, gate.is_open(whole, analysis)) == (then, then == "yes")


def test_a_failed_check_shuts_the_gate_unless_the_plan_provides_for_it():
    for when, is_open in ("H1.supported", False), ("H1.supported and not C.passed", True):
        whole = plan(ruled({"when": when, "then": "yes", "gate": "open"}), H1=RISES, C=CHECK)
        analysis = analyse(whole, FRAME)
        assert (gate.is_open(whole, analysis), not analysis.deviations) == (is_open, is_open)


def test_what_is_not_tested_leaves_no_trace_but_its_place():
    analysis = analyse(plan(H1=RISES, H2={"outcome": "flat", "only_if": "H1.estimate > 9"}), FRAME)
    tested, skipped = analysis.comparisons
    assert (skipped.verdict, skipped.n, skipped.descriptives, analysis.deviations) == ("not_tested", (), (), ())
    assert tested.p_adjusted == pytest.approx(2 * tested.p)


def test_no_member_of_a_family_lets_itself_in():
    assert verdicts(H1={"outcome": "weak"}, H2={"only_if": "H1.supported"}) == ["not_supported", "not_tested"]
    assert verdicts(H1=RISES, H2={"outcome": "weak", "only_if": "H1.supported"}) == ["supported"] * 2


def test_two_chains_in_one_family_are_no_circle():
    chains = {"A": RISES, "B": {"only_if": "A.supported"}, "C": NOTHING, "D": {"only_if": "C.supported"}}
    assert verdicts({"families": {"main": {"alpha": 0.1}}}, **chains)[1::2] == ["supported", "not_tested"]


def test_a_ladder_of_fallbacks():
    steps = [{"when": "not C.passed", "test": "student_t"}, {"when": "not_computable", "test": "mann_whitney"}]
    _, on_flat, on_y = analyse(plan(C=CHECK, H1={"outcome": ["flat", "y"], "fallback": steps}), FRAME).comparisons
    assert (on_flat.test, on_y.test) == ("mann_whitney", "student_t")
    assert on_flat.details["fallback"]["because"].startswith("the check C did not pass, and with Student's t-test")


def test_a_sensitivity_analysis_inherits_and_is_judged_unadjusted():
    variant = {"claim": "-", "role": "sensitivity", "of": "H1", "test": "student_t"}
    whole = plan(H1=RISES | {"outcome": "weak"}, H2=NOTHING, S1=variant, S2=variant | {"direction": "null"})
    assert [each.verdict for each in analyse(whole, FRAME).hypotheses] == ["not_supported"] * 2 + ["supported"] * 2
    assert stored(whole.canonical()) == whole
    assert [whole.hypotheses[name].direction for name in ("S1", "S2")] == ["greater", None]


def test_subgroups(holds):
    _, *levels, test = analyse(plan(H1={"subgroups": "site"}), FRAME).comparisons
    assert [level.estimate.value for level in levels] == pytest.approx(R["subgroups"])
    holds(test, "statistic df p", R["cochran"])


def test_subgroups_of_a_model_that_adjusts_for_them():
    model = {"name": "linear_model", "predictors": "g + site", "terms": ["g"]}
    _, *levels, _ = analyse(plan(H1={"test": model, "by": [], "subgroups": "site"}), FRAME).comparisons
    assert [level.estimate.value for level in levels] == pytest.approx(R["subgroups"])


def test_subgroups_that_share_clusters_are_not_tested():
    keys = {"test": "bootstrap", "cluster": "noise", "subgroups": "site"}
    analysis = analyse(plan({"resampling": {"draws": 99}}, H1=keys), FRAME | {"noise": [k // 3 for k in range(24)]})
    assert "not independent" in analysis.comparisons[-1].reason
    assert [deviation.kind for deviation in analysis.deviations] == ["not_computed"]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        (RISES | {"alternative": "less"}, "for a two-sided test"),
        (RISES | {"test": "kruskal_wallis"}, "has no sign"),
        (RISES | {"test": {"name": "linear_model", "predictors": "site"}, "by": []}, "joint"),
        (RISES | {"criterion": "p < 0.1"}, "Remove direction"),
        ({"criterion": "y > 1"}, "y means nothing here"),
        ({"criterion": "estimate"}, "not a condition"),
        ({"criterion": "estimate > avg(estimate)"}, "on its own"),
        ({"criterion": "se < 1", "test": "mann_whitney"}, "no se here"),
        ({"criterion": "bf10 > 3"}, "prior_scale"),
        ({"criterion": "p < 0.05", "role": "estimate"}, "tests nothing"),
        ({"require": 2}, "never be met"),
        ({"require": 0}, "how many"),
        ({"only_if": "H1.supported"}, "circle"),
        ({"only_if": "H9.supported"}, "no hypothesis H9"),
        ({"only_if": "H2.passed"}, "only a check passes"),
        ({"only_if": "H2.estimate > 0"}, "2 comparisons fit"),
        ({"only_if": "H2[z].supported"}, "no comparison has"),
        ({"only_if": "H2.verdict = 'suported'"}, "Did you mean 'supported'"),
        ({"fallback": {"when": "H2.supported", "test": "student_t"}}, "Only a check"),
        ({"fallback": {"when": "singular", "test": "student_t"}}, "singular_fit"),
        ({"fallback": [{"when": "not_computable", "test": "student_t"}, {"test": "ks"}]}, r"fallback.*2.*when"),
        ({"role": "sensitivity"}, "go together"),
        ({"subgroups": "g"}, "part of the comparison"),
    ],
)
def test_a_rule_that_is_wrong_is_refused(keys, words):
    with pytest.raises(PlanError, match=words):
        plan(H1=keys, H2={"outcome": ["y", "weak"]})


@pytest.mark.parametrize(
    ("keys", "warning"),
    [
        ({"claim": "A lowers y."}, "either sign"),
        ({"claim": "A lowers y.", "direction": "either"}, None),
        ({"outcome": "hit", "test": "two_proportion_z", "criterion": "estimate >= 5"}, "never holds"),
        ({"outcome": "hit", "test": "two_proportion_z", "criterion": "second < 90"}, "always holds"),
        ({"outcome": "hit", "test": "two_proportion_z", "criterion": "estimate >= 0.05 and p < 0.001"}, None),
        ({"criterion": "estimate >= 5"}, None),
    ],
)
def test_warnings(keys, warning):
    found = " ".join(cautions(plan(H1=keys)))
    assert warning in found if warning else not found
