"""Any analysis, as a locked script that answers in broom's columns."""

import csv
import io
import math
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath, PureWindowsPath
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator

from planlock.core.fields import ANY_TYPE, CodeFiles, Names, Positive, Text, Texts, Types
from planlock.core.quantities import Kind, Quantity
from planlock.core.results import Statistic
from planlock.methods.base import OMNIBUS, Finding, Objection, Test
from planlock.methods.capabilities import External, HasTerms, WeighsEvidence
from planlock.methods.designs import Design, Process, Setting
from planlock.stats.question import Question
from planlock.stats.sample import Sample, Undefined

EstimateIs = Literal["difference", "ratio", "level", "omnibus"]
QUANTITIES = {
    "difference": Quantity("estimate", "estimate", Kind.COEFFICIENT),
    "ratio": Quantity("ratio", "ratio", Kind.RATIO),
    "level": Quantity("level", "level", Kind.LEVEL),
    "omnibus": Quantity("omnibus", "size", Kind.OMNIBUS),
}
# The least and the greatest value of each column.
COLUMNS = dict.fromkeys(["estimate", "statistic", "conf.low", "conf.high"], (-math.inf, math.inf))
COLUMNS |= dict.fromkeys(["std.error", "df", "bf10"], (0.0, math.inf)) | {"p.value": (0.0, 1.0)}
ABSENT = "", "NA"


class Call(NamedTuple):
    table: bytes
    outcome: str
    seed: int
    level: float


def _words(given: Any) -> Any:
    if not isinstance(given, str):
        return given
    if "\\" in given:
        raise ValueError("A backslash would be lost here. Write paths with /, or give the command as a list.")
    return shlex.split(given)


class Script(Test, External, HasTerms, WeighsEvidence):
    """Whatever your own `command` computes, from the unit, the outcome and `inputs`. Only the files of `code` are there
    when it runs. Each of `terms` is one comparison, read from the table that it writes. See [scripts](scripts.md)."""

    name: str = "script"
    command: Annotated[tuple[Text, ...], BeforeValidator(_words), Field(min_length=1)]
    code: Annotated[CodeFiles, Field(min_length=1)]
    terms: Annotated[dict[Text, EstimateIs] | Texts, Field(min_length=1)]
    inputs: Names = ()
    method: Text = Field("script", alias="label")
    estimate_is: EstimateIs = "difference"
    timeout: Positive = 3600
    tolerance: Annotated[float, Field(gt=0, lt=1)] = 1e-6
    label = "script"
    null = "{term} is {null}"
    designs = (Design.ONE,)
    alternatives = OMNIBUS
    gives = tuple(QUANTITIES.values())
    honours = ("null_value",)
    outcome_types = ANY_TYPE

    @model_validator(mode="after")
    def _locked_program(self) -> Self:
        program = PureWindowsPath(self.command[0])  # which knows both separators
        if len(program.parts) > 1 and not (program.anchor or self.runs_own_program):
            raise ValueError(f"{self.command[0]} would run unlocked. List it under code, or name a program on PATH.")
        if len(set(self.terms)) < len(self.terms):
            raise ValueError("A term is listed twice. List it once.")
        return self

    @property
    def runs_own_program(self) -> bool:
        return str(PurePosixPath(self.command[0])) in self.code

    def _kinds(self) -> dict[str, EstimateIs]:
        if isinstance(self.terms, dict):
            return dict(sorted(self.terms.items()))
        return dict.fromkeys(self.terms, self.estimate_is)

    def method_name(self, question: Question) -> str:
        return self.method

    def agreement(self) -> float:
        return self.tolerance

    def code_reference(self) -> str:
        return shlex.join(self.command)

    def code_files(self) -> tuple[str, ...]:
        return self.code

    def columns(self) -> tuple[str, ...]:
        return self.inputs

    def has_prior(self) -> bool:
        return True

    def tested_terms(self) -> tuple[str, ...]:
        return tuple(self._kinds())

    def joint_terms(self, levels: Mapping[str, Sequence[str]]) -> tuple[str, ...]:
        return tuple(term for term, kind in self._kinds().items() if kind == "omnibus")

    def null_of(self, term: str) -> str:
        nulls = {"ratio": "is 1", "omnibus": "explains nothing"}
        return f"{{term}}, for {{outcome}}, {nulls.get(self._kinds().get(term, ''), 'is {null}')}"

    def needs(self) -> Iterator[tuple[str, str, Types]]:
        return (("inputs", name, ANY_TYPE) for name in self.inputs)

    def process(self) -> Process:
        return Process(predictors=self.inputs, effects=tuple((name,) for name in self.inputs[:1]))

    def objections(self, setting: Setting) -> Iterator[Objection]:
        if setting.null and {"ratio", "omnibus"} & set(self._kinds().values()):
            yield "null_value", "A ratio is held against 1, and an omnibus size against 0. Write a criterion."

    def compute(self, sample: Sample, question: Question) -> Finding:
        if question.function is None:
            raise Undefined("the script was not run")
        written = question.function(self, Call(sample.table, sample.outcome, question.seed, question.level))
        row = _row(written, sample.term)
        if not math.isfinite(row.get("estimate", math.nan)):
            raise Undefined(f"the script gave no finite estimate of {sample.term}")
        ends = row.get("conf.low", -math.inf), row.get("conf.high", math.inf)
        if ends[0] > ends[1]:
            raise Undefined(f"the script's interval for {sample.term} runs backwards")
        quantity = QUANTITIES[self._kinds()[sample.term]]
        if quantity.kind is Kind.RATIO and row["estimate"] < 0:
            raise Undefined(f"the script's {sample.term} is negative, so it is no ratio")
        bounded = any(map(math.isfinite, ends))
        estimate = question.between(quantity, row["estimate"], ends if bounded else None, row.get("std.error"))
        statistic = None
        if math.isfinite(row.get("statistic", math.nan)):
            df = (row["df"],) if math.isfinite(row.get("df", math.nan)) else ()
            statistic = Statistic(name="statistic", value=row["statistic"], df=df)
        return Finding(
            estimate,
            estimate,
            statistic,
            row.get("p.value", 1.0),
            has_p="p.value" in row,
            bf10=min(max(row["bf10"], 1e-300), 1e300) if "bf10" in row else None,
            # A script that ignores its seed gives a new result each time, and each is counted.
            variant=f"{row['estimate']:.9g} {row.get('p.value', 1.0):.9g}",
        )


def _row(written: bytes, term: str) -> dict[str, float]:
    """The term's numbers, without those that are absent. No reason quotes a cell, since it could hold anything."""
    try:
        header, *rows = csv.reader(io.StringIO(written.decode("utf-8-sig", errors="replace"), newline=None))
    except (csv.Error, ValueError):
        raise Undefined("what the script wrote is no CSV table") from None
    names = [name.strip().replace("_", ".") for name in header]
    if any(names.count(name) > 1 for name in ("term", *COLUMNS)) or not {"term", "estimate"} <= set(names):
        raise Undefined("the script's table needs the columns term and estimate, and none of its columns twice")
    found = [row for row in rows if "".join(row[names.index("term") :][:1]).strip() == term]
    if len(found) != 1:
        raise Undefined(f"the script's table has {'several rows' if found else 'no row'} for {term}")
    if len(found[0]) != len(names):
        raise Undefined(f"the script's row for {term} has not as many cells as its header")
    cells = {name: cell.strip() for name, cell in zip(names, found[0], strict=True) if name in COLUMNS}
    return {name: _number(cell, name, term) for name, cell in cells.items() if cell not in ABSENT}


def _number(cell: str, column: str, term: str) -> float:
    least, greatest = COLUMNS[column]
    try:
        if least <= float(cell) <= greatest:
            return float(cell)
    except ValueError:
        pass
    raise Undefined(f"the script's {column} of {term} is not a number that it can be")
