"""Which columns of the files a plan's rules and outcomes rest on."""

from collections.abc import Iterable
from typing import NamedTuple

from planlock.plan.data_schema import Files, Join, Step
from planlock.plan.hypothesis import Hypothesis
from planlock.plan.schema import Plan
from planlock.plan.steps import Catalog, columns_after


class Origin(NamedTuple):
    """A declared column."""

    path: tuple[str, ...]  # of its files
    name: str
    header: str


class Lineage:
    """Follows columns through the steps."""

    def __init__(self, plan: Plan, hypothesis: Hypothesis) -> None:
        self._columns: Catalog = plan.data.columns
        self._origins = _declared(plan.data, plan.data.columns)
        self.selecting: set[Origin] = set()  # what `exclude` and `where` read
        for step in plan.data.prepare:
            self._apply(step)
        if hypothesis.where:
            self.selecting |= self._read_by(hypothesis.where)
        for step in hypothesis.prepare:
            self._apply(step)

    def of(self, names: Iterable[str]) -> set[Origin]:
        """What these columns of the hypothesis's table are made from."""
        return {origin for name in names for origin in self._origins.get(name, ())}

    def _read_by(self, sql: str) -> set[Origin]:
        from planlock.plan.expressions import columns_in

        return self.of(columns_in(sql, self._columns))

    def _apply(self, step: Step) -> None:
        if step.exclude:
            self.selecting |= self._read_by(step.exclude)
        elif step.scale:
            self._origins[step.scale.name] = self.of(step.scale.items)
        elif step.unpivot:
            self._origins[step.unpivot.values_to] = self.of(step.unpivot.columns)
        elif step.join:
            self._origins |= _declared(step.join, step.join.columns.keys() - set(step.join.by))
        else:
            values = step.aggregate.values if step.aggregate else step.derive or {}
            self._origins |= {name: self._read_by(value.sql) for name, value in values.items()}
        self._columns = columns_after(step, self._columns)


def _declared(files: Files, names: Iterable[str]) -> dict[str, set[Origin]]:
    return {name: {Origin(files.path, name, files.columns[name].from_ or name)} for name in names}


def outcome_origins(plan: Plan) -> dict[str, set[Origin]]:
    """The declared columns that each outcome is made from, but for the outcomes of checks."""
    origins = {}
    for hypothesis in plan.hypotheses.values():
        if hypothesis.role != "check":
            lineage = Lineage(plan, hypothesis)
            for outcome in hypothesis.outcome:
                origins[outcome] = lineage.of([outcome])
    return origins


def lookup_tables(plan: Plan) -> list[Join]:
    """The joined files, but for those from which alone an outcome comes."""
    if not plan.joins():
        return []
    sources = [{origin.path for origin in origins} for origins in outcome_origins(plan).values()]
    joined = {path for paths in sources if plan.data.path not in paths for path in paths}
    return [join for join in plan.joins() if join.path not in joined]
