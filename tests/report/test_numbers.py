import pytest

from planlock.core.results import Estimate
from planlock.report.numbers import NumberFormat, p_value, percent


@pytest.mark.parametrize(
    ("p", "alpha", "shown"),
    [
        (0.0312, 0.05, ".031"),
        (0.0625, 0.05, ".063"),
        (0.0004, 0.05, "< .001"),
        (0.9997, 0.05, "> .999"),
        (0.04996, 0.05, ".04996"),
        (0.0503, 0.05, ".0503"),
        (0.05, 0.05, ".050"),
        (0.00042, 0.0005, ".00042"),
        (0.00071, 0.0005, ".00071"),
        (1e-9, 0.0005, "< .0005"),
    ],
)
def test_rounding_never_hides_the_side_of_alpha(p, alpha, shown):
    assert p_value(p, alpha) == shown


@pytest.mark.parametrize(
    ("name", "value", "ci", "shown"),
    [
        ("mean_difference", -1e-9, (-0.5, 0.5), "0.00 [−0.50, 0.50]"),
        ("mean_difference", 0.00042, (0.0001, 0.00074), "0.00042 [0.00010, 0.00074]"),
        ("mean_difference", 1.2, (0.003, 2.4), "1.200 [0.003, 2.400]"),
        ("mean", 15234.2, (14000.4, 16468.1), "15,234 [14,000, 16,468]"),
        ("pearson_r", -0.41, (-0.7, -0.1), "−.41 [−.70, −.10]"),
        ("proportion", 0.7625, (0.6, 0.9), "76.3% [60.0%, 90.0%]"),
        ("risk_difference", 0.052, (0.01, 0.094), "5.2 [1.0, 9.4]"),
        ("odds_ratio", None, (2.5, None), "— [2.50, ∞]"),
    ],
)
def test_estimates_have_enough_digits_for_their_scale(name, value, ci, shown):
    estimate = Estimate(name=name, value=value, ci=ci, level=0.95)
    assert NumberFormat.of([estimate]).cell(estimate) == shown


def test_a_simultaneous_level_is_never_shown_as_certain():
    assert [percent(level) for level in (0.95, 1 - 0.05 / 3, 1 - 0.05 / 2000)] == ["95%", "98.3%", "99.9975%"]
