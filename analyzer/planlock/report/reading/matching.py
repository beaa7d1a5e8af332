"""Holds the results that a paper states against every comparison on record, to the digits printed."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from planlock.core.quantities import Kind
from planlock.methods.registry import quantity
from planlock.report.reading.claims import Claim, Interval, Remark, ReportedTest
from planlock.report.reading.printed import Index, Printed
from planlock.report.reading.recorded import Entry, p_values, statistics
from planlock.stats.sample import Array

Status = Literal["matches", "differs", "omitted", "unrecorded"]
FAR = 1e308  # an unbounded end
CHI_SQUARE = {"χ2", "χ", "x2", "chi2", "chi-2", "chisquare", "chi-square", "chisquared", "chi-squared"}
# How papers write each statistic. Programs differ in what they call those of rank tests.
SYMBOLS = {
    "chi_square": {*CHI_SQUARE, "g2", "h", "q"},
    "H": {*CHI_SQUARE, "h"},
    "U": {"u", "w"},
    "V": {"v", "w", "t"},
    "permuted_t": {"t"},
    "eps_min": {"εmin"},
    "log_likelihood_ratio": {"loglikelihoodratio"},
    "r": {"r", "rs", "rho", "ρ"},
}


class Verdict(NamedTuple):
    status: Status
    entries: Sequence[Entry] = ()


class Intervals:
    """Every estimate on record with its interval: in either sign, as a share and as a percentage."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = entries
        rows = [(place, *triple) for place, entry in enumerate(entries) for triple in entry.triples]
        places, value, low, high = np.array(rows, dtype=float).reshape(-1, 4).T
        low, high = np.nan_to_num(low, nan=-FAR), np.nan_to_num(high, nan=FAR)
        with np.errstate(over="ignore"):
            self.low = np.concatenate([low, -high, 100 * low, -100 * high]).clip(-FAR, FAR)
            self.high = np.concatenate([high, -low, 100 * high, -100 * low]).clip(-FAR, FAR)
            self.sizes = np.abs(np.concatenate([value, value, 100 * value, 100 * value]))
        self.owners = np.tile(places.astype(int), 4)
        self.by_low, self.by_high = Index(self.low), Index(self.high)

    def like(self, claim: Interval) -> tuple[list[Entry], list[Entry]]:
        """The entries that have all its numbers, and those that have two of the three."""
        low, high = claim.ends
        rows = np.union1d(self.by_low.at(low), self.by_high.at(high))
        both_ends = _near(self.low[rows], low) & _near(self.high[rows], high)
        sizes = self.sizes[rows]
        same = similar = both_ends
        if claim.estimate or not claim.certain:
            stated = [_near(sizes, number.unsigned) for number in claim.before]
            same = both_ends & np.logical_or.reduce([np.isnan(sizes), *stated])
        if claim.estimate:
            similar = both_ends | _near(sizes, claim.estimate.unsigned)
        return self._owners(rows[same]), self._owners(rows[similar])

    def _owners(self, rows: Array) -> list[Entry]:
        return [self.entries[place] for place in dict.fromkeys(self.owners[rows].tolist())]


class OnRecord:
    def __init__(self, entries: Sequence[Entry], declared: Sequence[float]) -> None:
        self.size, self.declared = len(entries), np.array(declared)
        self._covered: dict[tuple[int, type], Printed] = {}  # the result that each declared p stands for
        self.intervals = Intervals(entries)
        compared = [(entry, entry.comparison) for entry in entries if entry.comparison and not entry.p_then]
        self.statistics = [(entry, *each) for entry, comparison in compared for each in statistics(comparison)]
        self.by_statistic = Index(abs(value) for _, _, value, _ in self.statistics)
        self.sizes = [(entry, size) for entry, _ in compared for size in _sizes(entry)]
        self.by_size = Index(size for _, size in self.sizes)

    def judge(self, claim: Claim) -> Verdict | None:
        """None for what turns out to be no result."""
        match claim:
            case ReportedTest():
                return self._test(claim)
            case Interval():
                return self._interval(claim)
            case Remark():
                return self._remark(claim)
        return None

    def _test(self, claim: ReportedTest) -> Verdict:
        candidates = (self.statistics[place] for place in self.by_statistic.at(claim.value.unsigned).tolist())
        same = [
            entry
            for entry, name, _, df in candidates
            if claim.symbol in SYMBOLS.get(name, (name.lower(),)) and _same_degrees(claim.df, df)
        ]
        if verdict := self._among(claim, same, similar=same):
            return verdict
        # A letter such as d or W may name an effect size, and no statistic.
        as_estimate = not claim.df and self._remark(Remark(claim.start, claim.end, claim.p_values, [claim.value]))
        return as_estimate or Verdict("unrecorded")

    def _interval(self, claim: Interval) -> Verdict | None:
        verdict = self._among(claim, *self.intervals.like(claim))
        if claim.certain:
            return verdict or Verdict("unrecorded")
        return verdict if verdict and (claim.estimate or verdict.status == "matches") else None

    def _remark(self, claim: Remark) -> Verdict | None:
        places = (place for number in claim.before[:3] for place in self.by_size.places(number.unsigned))
        found = [entry for entry, _ in map(self.sizes.__getitem__, places) if _has_p(entry, claim)]
        return Verdict("matches", found) if found else None

    def _among(self, claim: ReportedTest | Interval, same: Sequence[Entry], similar: Sequence[Entry]) -> Verdict | None:
        """`same` have all its numbers but perhaps its p. None where nothing on record is like it."""
        if whole := [entry for entry in same if _has_p(entry, claim)]:
            return Verdict("matches", whole)
        if self._was_declared(claim, like_recorded=bool(similar)):
            return Verdict("matches")
        return Verdict("differs", same or similar) if similar else None

    def _was_declared(self, claim: ReportedTest | Interval, *, like_recorded: bool) -> bool:
        """Each declared p stands for one result. A recorded estimate may have another test's p, but a statistic not."""
        if not claim.p_values:
            return False
        relation, p = claim.p_values[0]
        if like_recorded and (relation != "=" or isinstance(claim, ReportedTest)):
            return False
        bounded = self.declared <= p.value if relation == "<" else self.declared >= p.value
        places = np.flatnonzero(_near(self.declared, p) if relation == "=" else bounded).tolist()
        number = claim.number.unsigned
        keys = [(place, type(claim)) for place in places]
        if any(self._covered[key].agrees(number) for key in keys if key in self._covered):
            return True
        if free := next((key for key in keys if key not in self._covered), None):
            self._covered[free] = number
        return bool(free)


def contradicts(entries: Sequence[Entry], name: str, number: Printed) -> bool:
    """Whether the record has a quantity of this symbol for these comparisons, and never with this value."""
    own = [size for entry in entries for size in _named_sizes(entry, name)]
    return bool(own) and not any(number.unsigned.shows(size) for size in own)


def _named_sizes(entry: Entry, name: str) -> Iterator[float]:
    for estimate in (entry.comparison.estimate, entry.comparison.effect) if entry.comparison else ():
        if estimate and estimate.value and re.sub(r"[*_^{}]", "", quantity(estimate.name).symbol or "") == name:
            yield abs(estimate.value)
            if quantity(estimate.name).kind is Kind.RATIO:
                yield 1 / estimate.value


def _near(values: Array, printed: Printed) -> Array:
    return np.asarray(np.abs(values - printed.value) <= printed.reach)


def _has_p(entry: Entry, claim: Claim) -> bool:
    if not entry.comparison:  # a marginal mean has no p, so one beside it is another result's
        return True
    recorded = entry.p_then or p_values(entry.comparison)
    return all(any(p.relates(relation, own) for own in recorded) for relation, p in claim.p_values)


def _same_degrees(printed: Sequence[Printed], df: Sequence[float]) -> bool:
    if not printed:
        return True
    if len(printed) == 2 and len(df) == 1:  # 1,234
        return abs(1000 * printed[0].value + printed[1].value - df[0]) <= printed[1].reach
    if len(printed) != len(df):
        return False
    return all(abs(shown.value - own) <= shown.reach for shown, own in zip(printed, df, strict=True))


def _sizes(entry: Entry) -> list[float]:
    """Its estimate, its effect size and its groups' means."""
    assert entry.comparison
    estimates = filter(None, [entry.comparison.estimate, entry.comparison.effect])
    values = *(estimate.value for estimate in estimates), *(group.mean for group in entry.comparison.descriptives)
    return [abs(value) for value in values if value is not None]
