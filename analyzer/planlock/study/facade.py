"""The Python API. Each verb imports its module on use, so that none pays for the others."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from planlock.core.errors import UsageError
from planlock.study.repository import Repository, default_warn, shown
from planlock.study.workspace import Progress, Workspace

if TYPE_CHECKING:
    from planlock.core.results import Results
    from planlock.history.audit import Audit
    from planlock.history.checks import Verification
    from planlock.planning.rehearsal import Characteristics
    from planlock.study.check import Checked
    from planlock.study.collect import Collected
    from planlock.study.demo import Demonstrated
    from planlock.study.init import Started
    from planlock.study.lock import Locked
    from planlock.study.notes import Declared, Explained
    from planlock.study.overview import Overview
    from planlock.study.power import PlanPower, Power
    from planlock.study.report import Exported, Report

PathLike = str | os.PathLike[str]
Warn = Callable[[str], None]


def _absolute(path: PathLike) -> Path:
    """The absolute path. A file keeps its own name even if it is a link, since that name may be a plan's."""
    if not isinstance(path, str | os.PathLike):
        raise UsageError(f"The path of a file is expected here, not a {type(path).__name__}.")
    given = Path(path).expanduser()
    return given.resolve() if given.is_dir() else given.parent.resolve() / given.name


def _optional(path: PathLike | None) -> Path | None:
    return None if path is None else _absolute(path)


def _formats(given: str | Sequence[str]) -> Sequence[str]:
    return [given] if isinstance(given, str) else given


class Study:
    """One plan in its repository. Without a path, or with a folder, it is the repository's only plan.

    `value` in a method is the command line's `--for`: the value of a standing plan's `repeat_for`.
    """

    def __init__(
        self, path: PathLike | None = None, *, warn: Warn = default_warn, progress: Progress | None = None
    ) -> None:
        self.path = _absolute(path or ".")
        self._warn = warn
        self._progress = progress

    def __repr__(self) -> str:
        return f"Study({shown(self.path)!r})"

    def _repository(self, *, offline: bool = False) -> Repository:
        return Repository(self.path if self.path.is_dir() else self.path.parent, self._warn, offline)

    def _workspace(self) -> Workspace:
        repository = self._repository()
        return Workspace(repository.only_plan() if self.path.is_dir() else self.path, repository, self._progress)

    def _named(self) -> Workspace | None:
        return None if self.path.is_dir() else self._workspace()

    def check(self, data: PathLike | None = None) -> Checked:
        """Validate the plan, and warn if it cannot succeed. `data` is a pilot file to try."""
        from planlock.study.check import check

        return check(self._workspace(), _optional(data))

    def power(
        self, *, n: int | None = None, power: float | None = None, plot: PathLike | None = None, force: bool = False
    ) -> PlanPower:
        """The power of each hypothesis that has an `expect`, and the sample that it needs."""
        from planlock.study.power import of_plan

        return of_plan(self._workspace(), n, power, _optional(plot), force=force)

    def rehearse(
        self,
        repeat: int | None = None,
        *,
        null: bool = False,
        peek_every: int | None = None,
        seed: int = 0,
        save_data: PathLike | None = None,
        out: PathLike | None = None,
        format: str | Sequence[str] = (),
        jobs: int | None = None,
        scheduler: str | None = None,
        force: bool = False,
    ) -> Report | Characteristics:
        """A mock report on made-up data or, with `repeat`, the plan's power or false-positive rates."""
        from planlock.study import rehearse

        if repeat is None and peek_every is None:
            return rehearse.mock_report(
                self._workspace(),
                _formats(format),
                _optional(out),
                _optional(save_data),
                null=null,
                seed=seed,
                force=force,
            )
        if repeat is None or save_data or format:
            raise UsageError("--peek-every goes with --repeat; --save-data and --format go without it.")
        return rehearse.characteristics(
            self._workspace(),
            repeat,
            _optional(out),
            null=null,
            peek_every=peek_every,
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
            force=force,
        )

    def lock(self, *, push: bool = False, sign: bool = False, timestamp: str | None = None) -> Locked:
        """Commit the plan with its lock, and tag it. On a locked plan, only add the witnesses asked for."""
        from planlock.study.lock import Witnesses, lock

        return lock(self._workspace(), Witnesses(push, sign, timestamp))

    def amend(self, reason: str, *, push: bool = False, sign: bool = False, timestamp: str | None = None) -> Locked:
        """Lock the edited plan as its next version."""
        from planlock.study.lock import Witnesses, amend

        return amend(self._workspace(), reason, Witnesses(push, sign, timestamp))

    def collect(
        self,
        *,
        jobs: int | None = None,
        timeout: float | None = None,
        scheduler: str | None = None,
        value: str | None = None,
    ) -> Collected:
        """Run the plan's command for each planned seed and condition that has not succeeded yet."""
        from planlock.study.collect import collect

        return collect(self._workspace(), value, jobs, timeout, scheduler)

    def run(self, *, value: str | None = None, gate: bool = False) -> Results:
        """Execute the locked plan, record it, and only then return the results.

        With `gate`, a plan is refused whose gate would open for a result of either sign. Read `gate_open` then.
        """
        from planlock.study.run import run

        return run(self._workspace(), value, gated=gate)

    def explain(
        self, id: str, reason: str, *, type: str | None = None, impact: str | None = None, value: str | None = None
    ) -> Explained:
        """Record why a deviation happened. The start of its id is enough."""
        from planlock.study.notes import explain

        return explain(self._workspace(), id, reason, type, impact, value)

    def explore(
        self,
        hypotheses: Mapping[str, Any] | None = None,
        *,
        file: PathLike | None = None,
        data: Any = None,
        columns: Mapping[str, Any] | None = None,
        value: str | None = None,
        **hypothesis: Any,
    ) -> Results:
        """Unplanned comparisons, recorded and counted: one from keywords, several as in a plan, or a `file` of them.

        `data` is a polars or pandas data frame to analyse in place of the plan's files.
        """
        from planlock.study.explore import explore, source_of

        return explore(self._workspace(), source_of(_optional(file), hypotheses, hypothesis, columns), value, data)

    def declare(
        self,
        comparisons: int | None = None,
        note: str = "",
        *,
        p_values: Sequence[float] = (),
        file: PathLike | None = None,
        search: PathLike | None = None,
        score: str | None = None,
        by: str | None = None,
        experiment: str | None = None,
        lower: bool = False,
    ) -> Declared:
        """Count comparisons that were made elsewhere, or show the trials of a `search` that came before."""
        from planlock.study.notes import declare, read_p_values

        workspace = self._workspace()
        if search and (comparisons is not None or len(p_values) or file):
            raise UsageError("The trials of a --search are no comparisons. Declare those apart.")
        if search:
            from planlock.study import search as searching

            return searching.declare(
                workspace, searching.TrialLog(_absolute(search), score, by, experiment, lower), note
            )
        if score or by or experiment or lower:
            raise UsageError("--score, --by, --experiment and --lower go with --search FILE.")
        known = [float(p) for p in p_values]
        if file:
            known += read_p_values(_absolute(file))
        return declare(workspace, comparisons, note, known)

    def report(
        self,
        format: str | Sequence[str] = (),
        *,
        out: PathLike | None = None,
        force: bool = False,
        value: str | None = None,
        style: str | None = None,
        columns: int | None = None,
    ) -> Report:
        """Render the results section from the record: md, tex and values by default; also html, docx, csv and json.

        `style` is apa, ml or clinical, and `columns` 1 or 2. Both are remembered.
        """
        from planlock.study.report import chosen_layout, report

        layout = chosen_layout(style, columns)
        return report(self._workspace(), _formats(format), _optional(out), value, layout, force=force)

    def export(
        self, template: str = "osf", *, format: str | None = None, out: PathLike | None = None, force: bool = False
    ) -> Exported:
        """The preregistration as a document, under the headings of `osf` or `aspredicted`."""
        from planlock.study.report import export

        return export(self._workspace(), template.lower(), format, _optional(out), force=force)

    def status(self) -> Overview:
        """Where the plan stands, or every plan, and what to do next."""
        from planlock.study.overview import status

        return status(self._repository(), self._named())

    def audit(self) -> Audit:
        """The search history of the whole repository."""
        from planlock.study.overview import audit

        return audit(self._repository())

    def verify(
        self,
        *,
        data: PathLike | None = None,
        trust_code: bool = False,
        tsa_root: PathLike | None = None,
        value: str | None = None,
        paper: PathLike | Sequence[PathLike] = (),
    ) -> Verification:
        """A reviewer's check of the plan, or of every plan, and of the results in a `paper`. It only reads."""
        from planlock.study.verify import verify
        from planlock.study.verify_run import Options

        repository = self._repository(offline=True)
        only = None if self.path.is_dir() else Workspace(self.path, repository, self._progress)
        papers = list(map(_absolute, [paper] if isinstance(paper, str | os.PathLike) else paper))
        return verify(repository, only, Options(_optional(data), trust_code, _optional(tsa_root), value, papers))


def audit(folder: PathLike = ".") -> Audit:
    """The search history of the repository around a folder."""
    return Study(folder).audit()


def init(
    path: PathLike | None = None,
    *,
    example: str | None = None,
    like: PathLike | None = None,
    measure: str | None = None,
    groups: int | None = None,
    paired: bool | None = None,
) -> Started:
    """Write a commented starter plan, draft one `like` a pilot file, or copy a bundled `example`."""
    from planlock.study.drafting import Answers
    from planlock.study.init import copy_example, write_starter

    if example and (like or Answers(measure, groups, paired) != Answers()):
        raise UsageError("--example copies a whole study. Leave out the other options.")
    if example:
        return copy_example(example, _optional(path))
    return write_starter(_absolute(path or "plan.yaml"), Answers(measure, groups, paired), _optional(like))


def demo(
    folder: PathLike = "planlock-demo", *, example: str = "digits", tell: Callable[[str], None] = lambda step: None
) -> Demonstrated:
    """The whole cycle on a bundled study, in a new repository."""
    from planlock.study.demo import demo

    return demo(_absolute(folder), example, tell, Study)


def power(
    test: str,
    *,
    effect: float | None = None,
    proportions: Sequence[float] = (),
    n: int | None = None,
    power: float | None = None,
    groups: int | None = None,
    alpha: float = 0.05,
    alternative: str = "two_sided",
    comparisons: int = 1,
    plot: PathLike | None = None,
    force: bool = False,
) -> Power:
    """Given two of the effect, `n` and `power`, the third."""
    from planlock.study.power import PowerRequest, without_plan

    return without_plan(
        PowerRequest(test, effect, list(proportions), n, power, groups, alpha, alternative, comparisons),
        _optional(plot),
        force=force,
    )


def schema() -> dict[str, Any]:
    """The JSON Schema of plans, for editors."""
    from planlock.plan.json_schema import json_schema

    return json_schema()
