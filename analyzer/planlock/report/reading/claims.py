"""Finds the results in a text: a statistic with its p, or an estimate with its interval and any p beside that."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from planlock.report.reading import spellings
from planlock.report.reading.manuscript import BREAK, CELL, ROW
from planlock.report.reading.printed import Printed

NO_ESTIMATES = {"n", "se", "sd", "sem", "df", "k", "α", "mse", "bf10"}
COARSE = 0.01  # a number with one decimal is known less well
REACH = 160  # characters, from an estimate to its interval


@dataclass
class Claim:
    start: int
    end: int
    p_values: list[tuple[str, Printed]] = field(default_factory=list)  # each after its relation


@dataclass
class ReportedTest(Claim):
    symbol: str = ""
    value: Printed = field(kw_only=True)
    df: list[Printed] = field(default_factory=list)

    @property
    def number(self) -> Printed:
        return self.value


@dataclass
class Interval(Claim):
    ends: tuple[Printed, Printed] = field(kw_only=True)
    before: list[Printed] = field(default_factory=list)  # the numbers that could be its estimate, the nearest first
    estimate: Printed | None = None  # the nearest, where that is surely meant
    certain: bool = False  # it is no citation, range or pair of quartiles

    @property
    def number(self) -> Printed:
        return self.ends[1]


@dataclass
class Remark(Claim):
    """A p after some number. That is no result, but it may report a comparison that has no other."""

    before: list[Printed] = field(default_factory=list)


def find(text: str, most: int) -> list[Claim]:
    """It stops once it has more than `most`."""
    claims: list[Claim] = []
    last: Claim | None = None  # which a p may yet join
    passed, df = 0, list[Printed]()
    for item in spellings.ITEM.finditer(text):
        between = text[max(passed, item.start() - 4 * REACH) : item.start()]
        if not _joins(between):
            last, df = None, []
        if item["p"]:
            of_another = spellings.OF_ANOTHER.match(text, item.end())
            last = _with_p(item, None if of_another else last, between)
        elif item["degrees"]:
            df += _degrees(item["degrees"])
            if isinstance(last, ReportedTest) and not last.p_values:
                last.df, last.end = df, item.end()
        elif item["symbol"]:
            last = _after(last, _test(item, df, text))
        elif interval := _interval(item, between):
            _after(last, interval)
            # A p after an effect size's interval is still the statistic's.
            claims.append(interval)
            last = last if isinstance(last, ReportedTest) and not last.p_values else interval
        if last and last not in claims[-3:]:
            claims.append(last)
        passed = max(item.end(), last.end if last else 0)
        if len(claims) > most:
            return claims
    return [claim for claim in claims if claim.p_values or isinstance(claim, Interval)]


def beside(text: str, test: ReportedTest) -> list[re.Match[str]]:
    """The named numbers in its run of figures, such as b = 1.2, that have no interval."""
    before = spellings.FIGURES_BEFORE.search(text, max(0, test.start - REACH), test.start)
    after = spellings.FIGURES_AFTER.match(text, test.end)
    start, end = before.start() if before else test.start, after.end() if after else test.end
    return [figure for figure in spellings.FIGURE.finditer(text, start, end + REACH) if figure.start() < end]


def is_coarse_citation(text: str, claim: Claim) -> bool:
    """Whether it follows others' names, with so few digits that it may resemble a recorded result by chance."""
    lead = spellings.SENTENCE_END.split(text[max(0, claim.start - REACH) : claim.start])[-1]
    coarse = isinstance(claim, Interval | ReportedTest) and claim.number.reach > COARSE
    return coarse and bool(spellings.CITATION.search(lead))


def _after(last: Claim | None, claim: Claim) -> Claim:
    """The claim, with a p that came just before it, as in "b = 1.2, p = .04, 95% CI [0.1, 2.4]"."""
    if isinstance(last, Remark):
        claim.start, claim.p_values, last.p_values = last.start, last.p_values + claim.p_values, []
        if isinstance(claim, Interval) and not claim.before:
            claim.before = last.before
    return claim


def _joins(between: str) -> bool:
    """Whether the items on either side belong to one result: in one row of a table, or in one run of figures."""
    if BREAK in between or ROW in between:
        return False
    return CELL in between or (len(between) < REACH and bool(spellings.BETWEEN.fullmatch(between)))


def _degrees(text: str) -> list[Printed]:
    return [Printed.of(number) for number in re.findall(r"(?<!df)\d+(?:\.\d+)?", text)]


def _with_p(item: re.Match[str], last: Claim | None, between: str) -> Claim | None:
    p = Printed.of(item["p_value"])
    if p.value > 1:
        return last
    claim = last or Remark(item.start(), item.end(), before=_printed(_candidates(between)))
    claim.p_values.append((item["relation"].replace("=", "").strip() or "=", p))
    claim.end = item.end()
    return claim


def _test(item: re.Match[str], df: list[Printed], text: str) -> ReportedTest:
    if written := item["df"] or item["subscript"]:
        df = _degrees(written)
    symbol = re.sub(r"\s", "", item["symbol"]).lower()
    test = ReportedTest(item.start(), item.end(), symbol=symbol, value=Printed.of(item["value"]), df=df)
    if bare := spellings.BARE_P.match(text, item.end()):
        test.p_values.append((bare["relation"] or "=", Printed.of(bare["p_value"])))
        test.end = bare.end()
    return test


def _candidates(between: str) -> list[re.Match[str]]:
    """The numbers of its last sentence that could be an estimate, the last first."""
    start = max((found.end() for found in spellings.SENTENCE_END.finditer(between)), default=0)
    numbers = spellings.NUMBER.finditer(between, max(start, len(between) - REACH))
    return [found for found in numbers if (found["name"] or "").lower() not in NO_ESTIMATES][::-1]


def _printed(candidates: Iterable[re.Match[str]]) -> list[Printed]:
    return [Printed.of(found["number"]) for found in candidates]


def _interval(item: re.Match[str], between: str) -> Interval | None:
    labelled = bool(item["label"])
    low = Printed.of(item["low"] or item["first"] or item["start"])
    high = Printed.of(item["high"] or item["last"] or item["stop"])
    between = between[-REACH:]
    lead = spellings.LEVEL.sub("", between) if labelled else between
    if not (candidates := _candidates(lead)):
        return Interval(item.start(), item.end(), ends=(low, high), certain=True) if labelled else None
    before = _printed(candidates)
    nearest = before[0]
    if not labelled and low.whole and high.whole and nearest.whole:
        return None
    adjacent = bool(spellings.AFTER_ESTIMATE.fullmatch(lead, candidates[0].end()))
    in_units = nearest.reach <= 2 * high.reach and spellings.OF_UNITS.match(lead, candidates[0].end())
    meant = adjacent or (labelled and bool(in_units or _plausible(nearest, low, high)))
    # A number further off, such as that of a table, is no estimate if it is whole among decimals.
    before = [nearest, *(number for number in before[1:] if not number.whole or high.whole or nearest.whole)]
    inside = low.value <= nearest.value <= high.value
    like_an_interval = item["bracket"] == "[" and adjacent and inside and not (low.whole or high.whole)
    return Interval(
        item.start() - len(between) + candidates[0].start(),
        item.end(),
        ends=(low, high),
        before=before,
        estimate=nearest if meant else None,
        certain=labelled or like_an_interval,
    )


def _plausible(number: Printed, low: Printed, high: Printed) -> bool:
    """Whether it could be this interval's estimate, in either sign, even if it has drifted."""
    reach = max(high.value, -low.value) + abs(high.value - low.value)
    return not number.whole and abs(number.value) <= reach
