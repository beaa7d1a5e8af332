import numpy as np
import polars as pl
import pytest

from planlock.analysis.table import prepare
from planlock.core.errors import DataError
from planlock.data.load import load
from support import analyse, kinds, plan_of


@pytest.fixture
def prepared(tmp_path):
    def prepared(frame, columns, *steps):
        pl.DataFrame(frame, strict=False).write_csv(tmp_path / "data.csv")
        plan = plan_of(columns, {"test": "one_sample_t"}, data={"prepare": list(steps)})
        return prepare(plan, load(plan, tmp_path), ())

    return prepared


def test_a_condition_that_has_no_value_excludes_nothing(prepared):
    frame, columns = {"who": [*"aabbbb"], "y": [2, 2, -1, 1, 1, 90]}, {"who": "id", "y": "number"}
    rule = "abs(y - avg(y) over (partition by who)) / stddev(y) over (partition by who) > 1.4 or ln(y) > 50"
    assert prepared(frame, columns, {"exclude": rule}).frame["y"].to_list() == [2, 2, -1, 1, 1]


def test_derived_decimals_are_as_typed_and_columns_may_be_keywords(prepared):
    frame, columns = {"end": [4.2, 5.1], "order": [3.3, 4.2]}, {"end": "number", "order": "number"}
    table = prepared(frame, columns, {"derive": {"y": "end - order", "late": "order > 4"}}).frame
    assert table.select("y", "late").rows() == [(0.9, 0), (0.9, 1)]


def test_a_scale_reverses_items_and_reports_alpha(prepared):
    frame = {"a": [1, 2, 4, 5, 3], "b": [2, 2, 5, 4, None], "c": [5, 3, 2, 1, None]}
    scale = {"name": "y", "items": ["a", "b", "c"], "reverse": "c", "min_items": 2}
    table = prepared(frame, dict.fromkeys("abc", {"type": "number", "range": [1, 5]}), {"scale": scale})  # noqa: RUF024
    assert table.frame["y"].to_list() == pytest.approx([4 / 3, 7 / 3, None, 13 / 3, 14 / 3])
    # R: m <- cbind(c(1,2,4,5), c(2,2,5,4), c(1,3,4,5)); 3/2 * (1 - sum(apply(m, 2, var)) / var(rowSums(m)))
    assert table.flow[-1].alpha == pytest.approx(0.9456521739)


def test_steps_chain_and_the_flow_adds_up(prepared, tmp_path):
    (tmp_path / "norms.csv").write_text("who,norm\np,10\nq,20\n")
    frame = {"who": [*"ppqqr"], "pre": [1, 3, 5, 7, 9], "post": [2, 6, 6, 10, 0]}
    table = prepared(
        frame,
        {"who": "id", "pre": "number", "post": "number"},
        {"exclude": "post = 0", "reason": "left"},
        {"unpivot": {"columns": ["post", "pre"], "names_to": "time", "values_to": "score"}},
        {"aggregate": {"by": ["who", "time"], "values": {"score": "median(score)", "fewer": "count(score) - 3"}}},
        {"join": {"path": "norms.csv", "by": "who", "columns": {"who": "id", "norm": "number"}}},
        {"derive": {"y": "score / norm"}},
    )
    assert [step.rows for step in table.flow] == [5, 4, 8, 4, 4, 4]
    assert sorted(table.frame.select("who", "time", "y", "fewer").rows()) == [
        ("p", "post", 0.4, -1),
        ("p", "pre", 0.2, -1),
        ("q", "post", 0.4, -1),
        ("q", "pre", 0.3, -1),
    ]


def test_a_join_needs_one_row_for_each_key(prepared, tmp_path):
    (tmp_path / "norms.csv").write_text("who,norm\np,10\np,20\n")
    with pytest.raises(DataError, match="several rows for who p"):
        prepared(
            {"who": ["p"], "y": [1]},
            {"who": "id", "y": "number"},
            {"join": {"path": "norms.csv", "by": "who", "columns": {"who": "id", "norm": "number"}}},
        )


def test_aggregates_are_the_same_to_the_last_bit_in_any_row_order(prepared):
    random = np.random.default_rng(0)
    frame = pl.DataFrame({"who": random.integers(0, 30, 150_000), "x": random.normal(size=150_000)})
    step = {"aggregate": {"by": "who", "values": {"y": "avg(x) + sum(x) + stddev(x)"}}}
    tables = [
        prepared(frame.sample(fraction=1, shuffle=True, seed=seed), {"who": "id", "x": "number"}, step).frame
        for seed in range(3)
    ]
    assert all(table.equals(tables[0]) for table in tables)


PAIRS = {"who": [*"aabbccdd"], "arm": [*"xz"] * 4, "y": [1, 3, 2, 7, 4, 5, 9, 1], "crashed": [0] * 7 + [1]}


@pytest.mark.parametrize(
    ("arms", "rule", "found"),
    [
        ("xzxzxzxz", "crashed = 1", set()),
        ("xzxzxzqq", "arm not in ('x', 'z')", set()),
        ("xzxzxzqq", "crashed = 1", {"levels_unplanned"}),
        ("xzxzxzxq", "y > 50", {"levels_unplanned", "missing_values"}),
    ],
)
def test_what_the_plan_excludes_raises_no_deviation(arms, rule, found):
    columns = {"who": "id", "arm": ["x", "z"], "y": "number", "crashed": "binary"}
    plan = plan_of(columns, {"test": "paired_t", "by": "arm"}, data={"unit": "who", "prepare": [{"exclude": rule}]})
    analysis = analyse(plan, PAIRS | {"arm": [*arms]})
    assert (kinds(analysis), analysis.comparisons[0].n) == (found, (3, 3))


LOSSES = {
    "who": [*"aabbccdd", None, "e"],
    "arm": [*"xzxzxzxz", "x", None],
    "y": [1, 3, 2, 7, 4, None, 9, 1, 5, 5],
    "w": [None, 3, 2, 7, 4, 1, 9, 2, 5, 5],
}
LOSS_COLUMNS = {"who": "id", "arm": ["x", "z"], "y": "number", "w": "number"}


def test_each_loss_is_a_step_that_names_its_column_and_who_is_left():
    analysis = analyse(plan_of(LOSS_COLUMNS, {"test": "paired_t", "by": "arm"}, data={"unit": "who"}), LOSSES)
    assert [(step.step, step.note, step.groups) for step in analysis.hypotheses[0].flow] == [
        ("missing", "arm", {"x": 5, "z": 4}),
        ("missing", "who", {"x": 4, "z": 4}),
        ("missing", "y", {"x": 4, "z": 3}),
        ("unpaired", None, {"x": 3, "z": 3}),
    ]
    assert analysis.deviations[0].actual.endswith("lacked who, 1 row lacked y, 1 row lacked a partner.")


def test_several_outcomes_each_lose_their_own_rows():
    analysis = analyse(plan_of(LOSS_COLUMNS, {"test": "welch_t", "by": "arm", "outcome": ["y", "w"]}), LOSSES)
    left = [tuple(step.groups.values()) for step in analysis.hypotheses[0].flow[1:]]
    assert left == [one.n for one in analysis.comparisons] == [(5, 3), (4, 4)]


def test_a_seed_without_a_value_is_not_absent():
    plan = plan_of({"seed": "id", "y": "number"}, {"test": "one_sample_t"}, sample={"seeds": [1, 2, 3]})
    assert kinds(analyse(plan, {"seed": [1, 2, 3], "y": [1, float("nan"), 4]}, (1, 2, 3))) == {"missing_values"}


def test_an_aggregate_says_what_it_passed_over(prepared):
    step = {"aggregate": {"by": "who", "values": {"y": "avg(y)"}}}
    table = prepared({"who": [*"aab"], "y": [1, None, 2]}, {"who": "id", "y": "number"}, step)
    assert table.flow[-1].note == "who, without missing values (1 of y)"
