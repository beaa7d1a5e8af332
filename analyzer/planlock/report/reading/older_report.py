"""Holds a report that another release rendered against the record. Its wording is gone, so its numbers are checked."""

import csv
import io
import itertools
import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import yaml

from planlock.core.results import Comparison
from planlock.history.results import Dossier
from planlock.report.reading import finished, latex, markdown
from planlock.report.reading.manuscript import BREAK, CELL, ROW
from planlock.report.reading.printed import NUMBER, Index, Printed, normalised, numbers_in
from planlock.report.reading.recorded import p_values

INTERVAL = re.compile(rf"\[({NUMBER}|-∞)%?, ({NUMBER}|∞)%?\]")
STATISTIC = re.compile(rf"(?<!\w)(?:t|F|z|q|H|U|V|χ2)(?:\(([^()]*)\))? = ({NUMBER})")
P_VALUE = re.compile(rf"(?<!\w)p ([=<>]) ({NUMBER})")
PLAIN = {"md": markdown.plain, "tex": latex.printed, "html": finished.page_text}
MACRO = re.compile(r"planlock:([^\\\n]+)\\endcsname\{(.*)\}$", re.MULTILINE)
COUNT = r"(?<![\w.,])(\d[\d,]*) "
COUNTS = {
    "total": "comparisons? in total",
    "planned": "preregistered",
    "earlier": "from earlier runs",
    "exploratory": "exploratory",
    "other_plans": "from other plans",
    "declared": "declared as",
}
OVER_THE_RECORD = re.compile(r"in total|over all|on record|whole record|^\W*E\d")
MET = re.compile(r"met in (\d[\d,]*) of (\d[\d,]*) comparisons")


class Fault(NamedTuple):
    text: str
    follows_counts: bool = False  # another count of the comparisons on record would lead to it


def faults(files: Mapping[str, str], rendered: Mapping[str, str], dossier: Dossier) -> Iterator[Fault]:
    """Each number that is not the record's, with its place. `rendered` has the files as they would be now."""
    record = _Record(dossier, [line for name, text in rendered.items() for line in _prose(name, text)])
    for name, text in files.items():
        if name in KEYED:
            yield from _in_keyed(name, text, rendered[name])
        for number, line in enumerate(_prose(name, text), 1):
            for fault in record.faults(line):
                yield Fault(f"{name}, line {number}, has {fault}", bool(OVER_THE_RECORD.search(line)))
    for name in (name for name in files if name.startswith("results.") and name not in KEYED):
        parts = [other for other in files if other.endswith(name.removeprefix("results"))]
        lines = [line for part in parts for line in _prose(part, files[part])]
        yield from (Fault(f"{name} leaves out {what}") for what in record.omissions(lines))


def plain_lines(text: str, extension: str) -> list[str]:
    return re.sub(f"[{BREAK}{ROW}]", "", normalised(PLAIN[extension](text))).replace(CELL, " | ").split("\n")


def _prose(name: str, text: str) -> list[str]:
    return [] if name in KEYED else plain_lines(text, name.rpartition(".")[2])


def _leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, f"{path}.{key}")
    elif isinstance(value, list | tuple):
        for index, inner in enumerate(value, 1):
            yield from _leaves(inner, f"{path}.{index}")
    else:
        yield path.lstrip("."), value


def _macros(text: str) -> dict[str, Any]:
    return {key: plain_lines(value, "tex")[0] for key, value in MACRO.findall(text)}


def _cells(text: str) -> dict[str, Any]:
    rows = list(csv.DictReader(io.StringIO(text)))
    kept = {path: cell for path, cell in _leaves(rows) if not path.endswith(("reason", "_name"))}
    return kept | {"rows": len(rows)}


def _fields(text: str) -> dict[str, Any]:
    content = json.loads(text.replace('"elsewhere": ', '"elsewhere": 0'))  # `comparable` leaves it out
    kept = {
        path: value
        for path, value in _leaves(content)
        if not isinstance(value, str) or path.endswith(("verdict", "status", "hash"))
    }
    return kept | {key: len(content[key]) for key in ("comparisons", "deviations")}


def _variables(text: str) -> dict[str, Any]:
    return {key: str(value) for key, value in _leaves(yaml.safe_load(text)) if not key.endswith("result")}


KEYED = {
    "numbers.tex": _macros,
    "values.json": _variables,
    "_variables.yml": _variables,
    "comparisons.csv": _cells,
    "results.json": _fields,
}
EXACT = "comparisons.csv", "results.json"


def _in_keyed(name: str, text: str, rendered: str) -> Iterator[Fault]:
    """Keys outlive wording, so each value is held to its own."""
    try:
        found = KEYED[name](text)
    except (ValueError, LookupError, TypeError, csv.Error, yaml.YAMLError):
        yield Fault(f"{name} cannot be read")
        return
    for key, value in KEYED[name](rendered).items():
        if key in found and found[key] != value and not (name not in EXACT and _alike(found[key], value)):
            text = f"{name} has {found[key]} for {key}, where the record gives {value}"
            yield Fault(text, "count" in key or "history" in key)


def _alike(then: str, now: str) -> bool:
    """Whether two texts show the same numbers, though to other digits."""
    old, new = (list(numbers_in(normalised(text))) for text in (then, now))
    if not old or len(old) != len(new) or set("<>") & set(then) != set("<>") & set(now):
        return False
    return all(abs(a.value - b.value) <= max(a.reach, b.reach) for a, b in zip(old, new, strict=True))


def _numbers(value: Any) -> list[float]:
    return [leaf for _, leaf in _leaves(value) if isinstance(leaf, int | float)]


def _intervals(comparison: Comparison) -> list[Sequence[float | None]]:
    quantities = (comparison.estimate, comparison.effect)
    further = comparison.details.get("risk_ratio_ci")
    return [ends for ends in (*(quantity and quantity.ci for quantity in quantities), further) if ends]


def _whole(text: str) -> int:
    return int(text.replace(",", ""))


class _Record:
    """The numbers that a report may show. A line that gives a result may show those of that comparison only."""

    def __init__(self, dossier: Dossier, rendered: Sequence[str]) -> None:
        self.results = results = dossier.results
        self.comparisons = [
            *results.comparisons,
            *(comparison for _, explored in dossier.explorations for comparison in explored.comparisons),
            *(dossier.registered.comparisons if dossier.registered else ()),
        ]
        self.own = [[*_numbers(comparison.model_dump()), sum(comparison.n)] for comparison in self.comparisons]
        self.every = Index(itertools.chain(*self.own))
        self.intervals = [
            (at, ends) for at, comparison in enumerate(self.comparisons) for ends in _intervals(comparison)
        ]
        self.by_low_end = Index(-1e308 if low is None else low for _, (low, _) in self.intervals)
        self.by_statistic = Index(
            comparison.statistic.value if comparison.statistic else -1e308 for comparison in self.comparisons
        )
        self.context = _context(dossier)
        self.tallies = {number.value for line in rendered for number in numbers_in(line) if number.whole}

    def faults(self, line: str) -> Iterator[str]:
        given: set[int] = set()
        for text, candidates in self._results(line):
            given.update(candidates)
            if not candidates and not self.context.quotes(text):
                yield f"{text}, which no comparison has"
        yield from self._in_counts(line)
        yield from self._in_p_values(line, [self.comparisons[at] for at in given] or self.comparisons)
        known = Index(number for at in given for number in self.own[at]) if given else self.every
        for number in numbers_in(P_VALUE.sub("", re.sub(r"[<>] \.\d+", "", line))):
            if not (known.holds(number) or self.context.holds(number) or self._is_tally(number)):
                yield f"{number.text}, which the record does not give there"

    def omissions(self, lines: Sequence[str]) -> Iterator[str]:
        given = {at for line in lines for _, candidates in self._results(line) for at in candidates}
        shown = {self.comparisons[at].hypothesis for at in given}
        planned = [
            comparison.hypothesis
            for comparison in self.results.comparisons
            if comparison.estimate and comparison.estimate.ci
        ]
        yield from (f"the result of {name}" for name in dict.fromkeys(planned) if name not in shown)
        text = " ".join(lines)
        if not re.search(COUNT + COUNTS["total"], text):
            yield "the count of comparisons"
        if self.results.deviations and not re.search(rf"\b{len(self.results.deviations):,} deviation", text):
            yield "the count of deviations"

    def _results(self, line: str) -> Iterator[tuple[str, list[int]]]:
        """Each interval and statistic, with the comparisons that have it."""
        for found in INTERVAL.finditer(line):
            yield found[0], self._with_interval(*found.groups())
        for found in STATISTIC.finditer(line):
            if not line[: found.start()].endswith("Cramér's "):
                yield found[0], self._with_statistic(*found.groups(""))

    def _with_interval(self, *texts: str) -> list[int]:
        ends = [None if "∞" in text else Printed.of(text) for text in texts]
        places = self.by_low_end.places(ends[0]) if ends[0] else range(len(self.intervals))
        return [
            at
            for at, recorded in (self.intervals[place] for place in places)
            if all(end.shows(value) if end else value is None for end, value in zip(ends, recorded, strict=True))
        ]

    def _with_statistic(self, degrees: str, value: str) -> list[int]:
        printed = list(numbers_in(degrees.partition("N =")[0]))
        return [
            at
            for at in self.by_statistic.places(Printed.of(value))
            if (statistic := self.comparisons[at].statistic)
            and len(printed) == len(statistic.df)
            and all(map(Printed.shows, printed, statistic.df))
        ]

    def _in_p_values(self, line: str, comparisons: Sequence[Comparison]) -> Iterator[str]:
        labelled = [(found[0], *found.groups()) for found in P_VALUE.finditer(line)]
        in_cells = [(found[0], *found.groups()) for found in re.finditer(r"(?<!p )([<>]) (\.\d+)", line)]
        for text, relation, number in labelled + in_cells:
            printed = Printed.of(number)
            recorded = (p for comparison in comparisons for p in p_values(comparison))
            if not (any(printed.relates(relation, p) for p in recorded) or self.context.quotes(text)):
                yield f"{text}, which is not the recorded p"

    def _in_counts(self, line: str) -> Iterator[str]:
        if re.search(COUNT + COUNTS["total"], line):
            for name, words in COUNTS.items():
                recorded, found = getattr(self.results.counts, name), re.search(COUNT + words, line)
                if found and _whole(found[1]) != recorded:
                    yield f"{found[0]}, where the record gives {recorded:,}"
        for found in MET.finditer(line):
            sizes = Counter(comparison.hypothesis for comparison in self.results.comparisons)
            met = Counter(
                comparison.hypothesis for comparison in self.results.comparisons if comparison.verdict == "supported"
            )
            if tuple(map(_whole, found.groups())) not in {(met[name], size) for name, size in sizes.items()}:
                yield f"{found[0]}, which is true of no hypothesis"

    def _is_tally(self, number: Printed) -> bool:
        """Such as the number of a table, or how many findings survive."""
        return number.whole and (number.value in self.tallies or number.value <= len(self.comparisons) + 10)


class _Context:
    """What is no result: the plan's own numbers, the flow, and whatever the authors' words hold."""

    def __init__(self, facts: Any) -> None:
        self.words = normalised("\n".join(leaf for _, leaf in _leaves(facts) if isinstance(leaf, str)))
        self.quoted = {*re.findall(r"\d*\.\d+", self.words), *re.findall(r"\d+", self.words)}
        self.quoted |= set(re.findall(NUMBER, self.words))
        self.numbers = Index(_numbers(facts))

    def holds(self, number: Printed) -> bool:
        digits = number.text.lstrip("-")
        return self.numbers.holds(number) or digits in self.quoted or (len(digits) > 7 and self.quotes(digits))

    def quotes(self, text: str) -> bool:
        return text in self.words


def _context(dossier: Dossier) -> _Context:
    analyses = [dossier.results, *(explored for _, explored in dossier.explorations)]
    records = [*dossier.locks, *dossier.declarations, *(record for record, _ in dossier.explorations), dossier.run]
    return _Context(
        [
            [record.model_dump(exclude={"analysis"}) for record in records if record],
            [witness.model_dump(exclude={"token"}) for witness, _ in dossier.witnesses],
            [analysis.model_dump(exclude={"comparisons"}) for analysis in analyses],
            [
                (comparison.null, comparison.reason, comparison.groups, comparison.slice)
                for analysis in analyses
                for comparison in analysis.comparisons
            ],
            0.05,  # the alpha of a check
        ]
    )
