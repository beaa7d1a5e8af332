"""Runs and items as two sources of chance."""

from stats.conftest import reference
from support import analyse, plan_of

R = reference("seeds")
A, B = R["A"], R["B"]


def compared(a, b):
    columns = {"seed": "id", "item": "id", "g": ["a", "b"], "y": "number"}
    test = {"name": "seeds_and_items", "items": "item"}
    plan = plan_of(columns, {"test": test, "by": "g"}, data={"unit": ["seed", "item"]})
    rows = [(at // 6, at % 6, name, y) for name, scores in (("a", a), ("b", b)) for at, y in enumerate(scores)]
    return analyse(plan, dict(zip(columns, map(list, zip(*rows, strict=True)), strict=True)))


def test_both_sources_of_chance(holds):
    analysis = compared(A, B)
    holds(analysis.comparisons[0], "estimate se df p", R["complete"])
    assert (analysis.comparisons[0].n, analysis.deviations) == ((3, 4), ())


def test_an_item_that_one_run_lacks_is_missing_for_all(holds):
    analysis = compared([None, *A[1:]], B)
    holds(analysis.comparisons[0], "estimate se df p", R["without_first_item"])
    assert [deviation.kind for deviation in analysis.deviations] == ["missing_values"]


def test_one_run_each_is_the_paired_t_test(holds):
    holds(compared(A[:6], B[:6]).comparisons[0], "se df p", R["one_run_each"])
