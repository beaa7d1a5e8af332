"""What must hold of every test in the catalogue."""

import json
from dataclasses import dataclass, field

import numpy as np
import pytest

from planlock.methods.registry import catalogue, quantity

pytestmark = pytest.mark.filterwarnings("error")
ROWS = 24


@dataclass(frozen=True)
class Case:
    groups: int
    paired: bool = False
    binary: bool = False
    counts: bool = False  # small, whole and not negative
    dual: bool = False  # its interval and its p come from one method
    options: dict = field(default_factory=dict)
    hypothesis: dict = field(default_factory=dict)


MODEL = {"predictors": "x + w", "terms": ["x"]}
CASES = {
    "anova": Case(3),
    "aso": Case(2, hypothesis={"alternative": "greater"}),
    "binomial": Case(1, binary=True),
    "bootstrap": Case(2, dual=True),
    "chi_square": Case(3, binary=True),
    "chi_square_fit": Case(1, binary=True),
    "corrected_cv_t": Case(2, paired=True, dual=True, options={"test_fraction": 0.1}),
    "count_model": Case(1, counts=True, dual=True, options=MODEL),
    "cox_model": Case(1, counts=True, dual=True, options=MODEL | {"event": "ended"}),
    "fisher_exact": Case(2, binary=True),
    "friedman": Case(3, paired=True),
    "kruskal_wallis": Case(3),
    "ks": Case(2),
    "levene": Case(3),
    "lift": Case(2, dual=True),
    "linear_model": Case(1, dual=True, options=MODEL),
    "log_rank": Case(2, counts=True, options={"event": "ended"}),
    "logistic_model": Case(1, binary=True, dual=True, options=MODEL),
    "mann_whitney": Case(2, dual=True),
    "mcnemar": Case(2, paired=True, binary=True, dual=True),
    "mediation": Case(1, dual=True, options={"treatment": "x", "mediator": "w"}),
    "mmrm": Case(1, dual=True, options=MODEL | {"predictors": "x + w + visit", "groups": "person", "visit": "visit"}),
    "ordinal_model": Case(1, counts=True, dual=True, options=MODEL),
    "rm_anova": Case(1, options={"within": "visit", "subject": "person"}),
    "mixed_model": Case(1, dual=True, options=MODEL | {"groups": "site"}),
    "normal_likelihood_ratio": Case(1, options={"sigma": 1}),
    "one_sample_t": Case(1, dual=True),
    "paired_bootstrap": Case(2, paired=True, dual=True),
    "paired_permutation": Case(2, paired=True),
    "paired_t": Case(2, paired=True, dual=True),
    "pearson": Case(1, options={"with": "x"}),
    "permutation": Case(2),
    "proportion": Case(1, binary=True, dual=True),
    "seeds_and_items": Case(2, dual=True, options={"runs": "run", "items": ["item"]}),
    "shapiro_wilk": Case(1),
    "spearman": Case(1, options={"with": "x"}),
    "sprt": Case(1, binary=True, options={"p1": 0.7, "order_by": "x"}, hypothesis={"alternative": "greater"}),
    "student_t": Case(2, dual=True),
    "tukey_hsd": Case(3, hypothesis={"compare": ["a", "b"]}),
    "two_proportion_z": Case(2, binary=True),
    "welch_anova": Case(3),
    "welch_t": Case(2, dual=True),
    "wilcoxon": Case(2, paired=True, dual=True),
    "z_test": Case(1, dual=True, options={"sigma": 1}),
}


def where(condition):
    return pytest.mark.parametrize("name", [name for name, case in CASES.items() if condition(case)])


def made_up(name, seed=0, places=1):
    """Unequal groups, unless they are paired. One decimal place leaves ties."""
    case, random = CASES[name], np.random.default_rng(seed)
    groups = [random.normal(0.4 - 0.5 * at, 1, ROWS - 5 * at * (not case.paired)) for at in range(case.groups)]
    if case.counts:
        return [np.exp(values).round() for values in groups]
    return [(values > 0).astype(int) if case.binary else values.round(places) for values in groups]


def crossed_rows(sizes):
    """Each group is one run, on items of which all groups have the first."""
    return {"run": [0] * sum(sizes), "item": [item for size in sizes for item in range(size)]}


@pytest.fixture
def run(run):
    def run_case(name, groups, options=None, columns=None, **changes):
        case, rows, random = CASES[name], sum(map(len, groups)), np.random.default_rng(99)
        more = {"x": random.normal(size=rows), "w": random.normal(size=rows), "site": np.arange(rows) % 5}
        more |= crossed_rows(list(map(len, groups)))
        more |= {"person": np.arange(rows) // 2, "visit": np.arange(rows) % 2 == 0, "ended": np.ones(rows, dtype=bool)}
        return run(
            {"name": name, **case.options, **(options or {})},
            *groups,
            kind="binary" if case.binary else "number",
            paired=case.paired,
            more=more | (columns or {}),
            top={"resampling": {"draws": 999}, "families": {"main": {"correction": "none"}}},
            **case.hypothesis | changes,
        )

    return run_case


def assert_sound(found):
    json.dumps(found.model_dump(), allow_nan=False)
    if found.verdict == "not_computed":
        assert found.reason
        assert found.p is None
        return
    assert 0 < found.p <= found.p_adjusted <= 1
    assert found.p_floor is None or 0 < found.p_floor <= found.p
    for each in found.estimate, found.effect:
        assert found.reason or None not in (each.value, each.ci)
        assert not each.ci or None in each.ci or each.ci[0] <= each.ci[1]


def test_every_test_has_a_case():
    assert CASES.keys() == catalogue().keys() - {
        "bradley_terry",
        "script",
    }  # these take other tables, and have own tests


@where(lambda case: case.groups > 1)
@pytest.mark.parametrize("seed", range(3))
def test_swapping_the_groups_mirrors_the_result(run, name, seed):
    groups, alternatives = made_up(name, seed), catalogue()[name].alternatives
    swapped = [groups[1], groups[0], *groups[2:]]
    for alternative, mirror in ("two_sided", "two_sided"), ("greater", "less"):
        if alternative in alternatives:
            one, other = run(name, groups, alternative=alternative), run(name, swapped, alternative=mirror)
            assert other.p == pytest.approx(one.p)
            signed = one.estimate.name.endswith(("difference", "log_hazard_ratio", "shift", "pseudomedian"))
            expected = [one.estimate.value, *one.estimate.ci]
            expected = [-expected[at] for at in (0, 2, 1)] if signed else expected
            assert [other.estimate.value, *other.estimate.ci] == pytest.approx(expected)


@where(lambda case: True)
def test_a_test_declares_what_it_lacks(run, name):
    found, test = run(name, made_up(name)), catalogue()[name]
    assert found.statistic or "statistic" in test.lacks
    assert found.estimate.se or "se" in test.lacks or not quantity(found.estimate.name).signed


@where(lambda case: True)
def test_row_order_changes_nothing(run, name):
    groups = made_up(name)
    found = run(name, groups)
    assert found.p is not None
    assert run(name, groups, order=np.random.default_rng(1).permutation(sum(map(len, groups)))) == found


@where(lambda case: not (case.binary or case.counts))
@pytest.mark.parametrize("scale", [1e-30, 0.37, 1e30])
def test_a_change_of_scale_leaves_p_alone(run, name, scale):
    groups, options = made_up(name), {"sigma": scale} if "sigma" in CASES[name].options else {}
    assert run(name, [values * scale for values in groups], options).p == pytest.approx(run(name, groups).p)


@where(lambda case: case.groups > 1 and not case.binary)
def test_a_common_offset_leaves_p_alone(run, name):
    groups = made_up(name)
    assert run(name, [values + 1e6 for values in groups]).p == pytest.approx(run(name, groups).p)


@where(lambda case: case.dual)
@pytest.mark.parametrize("seed", range(2))
def test_an_interval_ends_where_p_passes_alpha(run, name, seed):
    groups = made_up(name, seed, places=9)
    low, high = run(name, groups).estimate.ci
    step = (high - low) * 1e-5
    for inside, outside in (low + step, low - step), (high - step, high + step):
        assert run(name, groups, null_value=outside).p <= 0.05 * (1 + 1e-9) < run(name, groups, null_value=inside).p


DEGENERATE = {
    "all ones": lambda groups: [np.ones_like(values) for values in groups],
    "all zeros": lambda groups: [np.zeros_like(values) for values in groups],
    "constant within groups": lambda groups: [np.full_like(values, at % 2) for at, values in enumerate(groups)],
    "identical groups": lambda groups: [groups[0]] * len(groups),
    "an empty group": lambda groups: [[] if groups[1:] else [None], *groups[1:]],
    "a group all missing": lambda groups: [[None] * len(groups[0]), *groups[1:]],
    "one row": lambda groups: [values[:1] for values in groups],
    "one row in one group": lambda groups: [groups[0][:1], *groups[1:]],
    "two rows": lambda groups: [values[1:3] for values in groups],
    "three rows": lambda groups: [values[:3] for values in groups],
}


@where(lambda case: True)
@pytest.mark.parametrize("damage", DEGENERATE)
def test_degenerate_data_give_a_reason_or_a_sound_result(run, name, damage):
    found = run(name, DEGENERATE[damage](made_up(name)))
    assert_sound(found)
    assert found.verdict == "not_computed" or damage not in ("an empty group", "a group all missing")


@where(lambda case: not case.binary and "sigma" not in case.options)
def test_rounding_error_is_not_a_finding(run, name):
    groups = [
        np.array([0.1 + 0.2 if at or row == 0 else 0.3 for row in range(ROWS)]) for at in range(CASES[name].groups)
    ]
    found = run(name, groups)
    assert_sound(found)
    assert found.verdict != "supported"


@where(lambda case: case.groups > 1 and not (case.binary or case.counts) and case is not CASES["levene"])
def test_a_huge_effect_has_a_positive_p(run, name):
    found = run(name, [values - at * 1e9 for at, values in enumerate(made_up(name))])
    assert_sound(found)
    assert found.verdict == "supported"


X = np.arange(ROWS) / 10


@pytest.mark.parametrize(
    ("name", "y", "changes", "reason"),
    [
        ("logistic_model", X > 1, {"columns": {"x": X}}, "separate"),
        ("logistic_model", (X > 1) | (np.arange(ROWS) % 2 == 0), {"columns": {"x": 1.0 * (X > 1)}}, "separate"),
        ("linear_model", 3 * X + 0.1, {"columns": {"x": X}}, "fits exactly"),
        ("mixed_model", np.arange(ROWS) % 5 + X, {"columns": {"x": X}}, "fits exactly"),
        ("pearson", 3 * X + 0.1, {"columns": {"x": X}}, "on a line"),
        *[(name, None, {"columns": {"x": X, "w": 0.3 * X + 7}}, "collinear") for name in CASES if "model" in name],
        *[
            (name, None, {"columns": {"x": X * 0 + 0.1}}, "not vary")
            for name in ("pearson", "spearman", "linear_model")
        ],
        ("mixed_model", None, {"columns": {"site": X * 0}}, "only one"),
        ("mixed_model", None, {"columns": {"site": X}}, "too few rows"),
        (
            "linear_model",
            None,
            {"columns": {"site": X * 0}, "options": {"se": "cluster"}, "cluster": "site"},
            "only one",
        ),
        ("linear_model", None, {"columns": {"x": 1.0 * (X == 0)}, "options": {"se": "hc3"}}, "one observation"),
    ],
)
def test_a_model_that_cannot_be_fitted_says_why(run, name, y, changes, reason):
    found = run(name, made_up(name) if y is None else [y], **changes)
    assert found.verdict == "not_computed"
    assert reason in found.reason


@pytest.mark.parametrize("name", ["bootstrap", "paired_bootstrap", "permutation", "paired_permutation"])
def test_resampling_needs_two_clusters_and_two_classes(run, name):
    groups = made_up(name)
    ones = [1] * sum(map(len, groups))
    for found in (
        run(name, groups, columns={"site": ones}, cluster="site"),
        run(name, groups, {"statistic": "auc", "truth": "truth"}, {"truth": ones}),
    ):
        assert found.verdict == "not_computed"
        assert_sound(found)
