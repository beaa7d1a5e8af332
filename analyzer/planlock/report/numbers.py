"""Numbers in APA 7 style: one formatter each for p, degrees of freedom, statistics and intervals."""

import math
from dataclasses import dataclass
from typing import Self

from planlock.core.quantities import Kind
from planlock.core.results import Comparison, Estimate, Statistic, passes
from planlock.methods.registry import quantity
from planlock.report.text import Rich, Trusted, say

MOST_DECIMALS = 12
MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
SYMBOLS = {
    "statistic": "statistic",
    "chi_square": "χ^{2}",
    "eps_min": "ε_{min}",
    "permuted_t": "Welch's *t*",
    "log_likelihood_ratio": "log likelihood ratio",
    "successes": "successes",
}


def fixed(value: float, decimals: int, *, bounded: bool = False) -> Trusted:
    if abs(value) >= 1e15 or (decimals > MOST_DECIMALS and value):
        return Trusted(f"{value:.2e}".replace("-", "−"))
    text = f"{abs(value) * (1 + 4e-16):,.{min(decimals, MOST_DECIMALS)}f}"  # halves go up
    sign = "−" if value < 0 and text.strip("0.,") else ""
    return Trusted(sign + (text[1:] if bounded and text.startswith("0.") else text))


def count(value: int) -> Trusted:
    return Trusted(f"{value:,}")


def exact(value: float, *, bounded: bool = False) -> Trusted:
    """A number from the plan, as it was typed."""
    text = f"{value:,.12f}".rstrip("0").rstrip(".") if not 0 < abs(value) < 1e-10 else f"{value:g}"
    decimals = len(text.partition(".")[2])
    return (
        Trusted(text.replace("-", "−")) if "e" in text or not bounded else fixed(value, max(decimals, 2), bounded=True)
    )


def significant(value: float) -> Trusted:
    """To three digits, for a number that may be of any size."""
    if not value:
        return Trusted("0")
    if not 1e-4 <= abs(value) < 1e6:
        return Trusted(f"{value:.2e}".replace("-", "−"))
    return fixed(value, max(0, 2 - math.floor(math.log10(abs(value)))))


def percent(level: float) -> Trusted:
    decimals = max(1, 1 - math.floor(math.log10(100 * (1 - level))))
    return Trusted(f"{100 * level:.{decimals}f}".rstrip("0").rstrip(".") + "%")


def p_value(p: float, alpha: float = 0.05) -> Trusted:
    """Three decimals, and more where rounding would hide which side of alpha it is on."""
    if p < min(0.001, alpha if alpha >= 0.001 else alpha / 10):
        return Trusted(f"< {exact(min(0.001, alpha), bounded=True)}")
    if p >= 0.9995:
        return Trusted("> .999")
    on_alpha = math.isclose(p, alpha, rel_tol=1e-9)
    for decimals in range(3, MOST_DECIMALS + 1):
        shown = round(p * (1 + 1e-12), decimals)  # halves go up: .0625 is .063
        clear = math.isclose(shown, alpha) if on_alpha else shown != alpha and passes(shown, alpha) == passes(p, alpha)
        if clear and (p >= 0.001 or shown * 10**decimals >= 10):
            break
    return fixed(shown, decimals, bounded=True)


def p_equals(p: float, alpha: float = 0.05) -> Rich:
    text = p_value(p, alpha)
    return say("*p* {p}" if text[0] in "<>" else "*p* = {p}", p=text)


def degrees(df: float) -> Trusted:
    return Trusted(f"{df:.0f}" if abs(df - round(df)) < 0.005 else f"{df:.2f}")


def statistic(value: Statistic, n: int | None = None) -> Rich:
    inside = list(map(degrees, value.df))
    if n and value.name == "chi_square":
        inside.append(Trusted(f"*N* = {n:,}"))
    symbol = SYMBOLS.get(value.name, f"*{value.name}*")
    if inside:
        symbol += f"({', '.join(inside)})"
    counts = not value.df and value.name not in ("z", "D", "W", "eps_min") and value.value % 0.5 == 0
    decimals = 3 if value.name in ("t", "z") and abs(value.value) < 0.005 else 2  # statcheck takes 0.00 for 0.005
    shown = exact(value.value) if counts else fixed(value.value, decimals, bounded=value.name in ("D", "W"))
    return say(symbol + " = {value}", value=shown)


def decimals_for(spread: float, least: int = 2) -> int:
    """Enough to show two digits of the spread."""
    if not spread:
        return least
    needed = 1 - math.floor(math.log10(spread))
    return max(needed, least if spread < 100 else 0)


def _spread(estimate: Estimate) -> float:
    """Half of its interval's width; without one, its own size."""
    low, high = estimate.ci or (None, None)
    return abs(estimate.value or 0) if low is None or high is None else (high - low) / 2


@dataclass(frozen=True)
class NumberFormat:
    """How one quantity is written."""

    decimals: int = 2
    bounded: bool = False
    factor: float = 1.0
    suffix: str = ""  # on each number
    units: str = ""  # after the last
    ratio: bool = False

    @classmethod
    def of(cls, estimates: list[Estimate], binary: bool = False, units: str | None = None, null: float = 0.0) -> Self:
        """One scale for all, so that a column lines up."""
        measure = quantity(estimates[0].name)
        if measure.bounded and not measure.signed:  # a share of variance is read against 1, not against its interval
            return cls(2 if max(estimate.value or 0 for estimate in estimates) >= 0.1 else 3, True)
        share = measure.share or (binary and measure.in_units)
        factor = 100.0 if share else 1.0
        spreads = sorted(map(_spread, estimates))
        spread = factor * next(filter(None, spreads[(len(spreads) - 1) // 2 :]), 0.0)
        if measure.kind is Kind.RATIO:  # its lower end is the smallest number
            lows = ((estimate.ci and estimate.ci[0]) or estimate.value or 1.0 for estimate in estimates)
            spread = min(spread * 4, max(lows) * 4, 1.0)
        decimals = decimals_for(spread * (2 if measure.bounded else 1), 1 if share or spread >= 10 else 2)
        if len(estimates) == 1:  # an end just off the null is not shown as on it
            values = (*(estimates[0].ci or ()), estimates[0].value)
            gaps = [abs(value - measure.no_effect(null)) * factor for value in values if value is not None]
            hidden = [gap for gap in gaps if 10 ** -(decimals + 2) < gap <= 10**-decimals / 2]
            decimals = max([decimals, *(math.ceil(-math.log10(gap)) for gap in hidden)])
        if (share or (units == "%" and measure.in_units)) and measure.kind is Kind.DIFFERENCE:
            return cls(decimals, factor=factor, units="percentage points")
        if share:
            return cls(decimals, factor=factor, suffix="%")
        return cls(
            decimals, measure.bounded, units=(units or "") if measure.in_units else "", ratio=measure.kind is Kind.RATIO
        )

    def number(self, value: float | None) -> Trusted:
        return Trusted(
            "" if value is None else fixed(value * self.factor, self.decimals, bounded=self.bounded) + self.suffix
        )

    def with_units(self, text: Trusted) -> Rich:
        return say("{number} {units}" if self.units else "{number}", number=text, units=self.units)

    def amount(self, value: float | None) -> Rich:
        return self.with_units(self.number(value))

    def planned(self, value: float) -> Trusted:
        """To four digits, since the margin of a ratio is planned as its rounded logarithm."""
        return Trusted(
            exact(float(f"{value * self.factor:.{4 if self.ratio else 10}g}"), bounded=self.bounded and value != 0)
            + self.suffix
        )

    def ends(self, estimate: Estimate) -> tuple[Trusted, Trusted]:
        low, high = estimate.ci or (None, None)
        return self.number(low) or Trusted("−∞"), self.number(high) or Trusted("∞")

    def interval(self, estimate: Estimate) -> Trusted:
        return Trusted("[{}, {}]".format(*self.ends(estimate)) if estimate.ci else "")

    def labelled_interval(self, estimate: Estimate) -> Trusted:
        return Trusted(f"{percent(estimate.level)} CI {self.interval(estimate)}" if estimate.ci else "")

    def cell(self, estimate: Estimate | None) -> Trusted:
        return Trusted(f"{self.number(estimate.value) or '—'} {self.interval(estimate)}".strip() if estimate else "")


def at_floor(comparison: Comparison) -> bool:
    return bool(comparison.p and comparison.p_floor and comparison.p <= comparison.p_floor * (1 + 1e-9))


def floor_matters(comparison: Comparison) -> bool:
    """Not where the p is 1, or passes below anything that a reader sees."""
    p = comparison.p or 0.0
    return at_floor(comparison) and p < 0.9995 and (p >= 0.001 or comparison.verdict != "supported")


def day(at: str) -> Trusted:
    """A record's date, the same in every zone and locale."""
    return Trusted(f"{int(at[8:10])} {MONTHS[int(at[5:7]) - 1]} {at[:4]}")


def moment(at: str) -> Trusted:
    """A record's time, the same in every zone and locale."""
    return Trusted(f"{at[:10]} at {at[11:16]} UTC")
