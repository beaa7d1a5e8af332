"""The commands that write the record. Their docstrings and option texts are the help."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from planlock.cli import views
from planlock.cli.options import Json, Plan, Push, Scheduler, Sign, Timestamp, Value
from planlock.cli.output import REFUSED
from planlock.cli.session import GATE_CLOSED, UNEXPLAINED, call, finish

if TYPE_CHECKING:
    from planlock.core.results import Results
    from planlock.study.facade import Study
    from planlock.study.notes import Declared


def lock(
    plan: Plan = None, push: Push = False, sign: Sign = False, timestamp: Timestamp = None, as_json: Json = False
) -> None:
    """Commit and tag the plan, before the data arrive."""
    answer = call(plan, as_json, lambda study: study.lock(push=push, sign=sign, timestamp=timestamp))
    finish(answer, as_json, views.locked)


def amend(
    reason: Annotated[str, Option(metavar="TEXT", help="Why the plan changes.")],
    plan: Plan = None,
    push: Push = False,
    sign: Sign = False,
    timestamp: Timestamp = None,
    as_json: Json = False,
) -> None:
    """Lock the edited plan as its next version."""
    answer = call(plan, as_json, lambda study: study.amend(reason, push=push, sign=sign, timestamp=timestamp))
    finish(answer, as_json, views.locked)


def collect(
    plan: Plan = None,
    jobs: Annotated[int | None, Option(metavar="N", help="How many jobs run at once; 1 by default.")] = None,
    timeout: Annotated[float | None, Option(metavar="SECONDS", help="End a job that takes longer.")] = None,
    scheduler: Scheduler = None,
    value: Value = None,
    as_json: Json = False,
) -> None:
    """Run the plan's command for each planned seed and condition."""
    answer = call(
        plan, as_json, lambda study: study.collect(jobs=jobs, timeout=timeout, scheduler=scheduler, value=value)
    )
    finish(answer, as_json, views.collected, REFUSED if answer.failed else 0)


def run(
    plan: Plan = None,
    gate: Annotated[
        bool,
        Option("--gate", help="Exit with 6 unless the gate opens: by its conclusions, or else by every hypothesis."),
    ] = False,
    value: Value = None,
    as_json: Json = False,
) -> None:
    """Execute the locked plan, record it, and show the results."""
    results = call(plan, as_json, lambda study: study.run(value=value, gate=gate))
    status = 0
    if results.status == "deviations_unexplained":
        status = UNEXPLAINED
    elif gate and not results.gate_open:
        status = GATE_CLOSED
    finish(results, as_json, partial(views.results, plan=plan, gate=gate), status)


def explain(
    targets: Annotated[
        list[str], Argument(metavar="[PLAN] ID", help="The plan's file, and the deviation's id or its start.")
    ],
    reason: Annotated[str, Option(metavar="TEXT", help="Why it happened.")],
    kind: Annotated[
        str | None, Option("--type", metavar="TEXT", help="What kind of cause it had, such as 'unforeseen event'.")
    ] = None,
    impact: Annotated[str | None, Option(metavar="TEXT", help="What it may have done to the results.")] = None,
    value: Value = None,
    as_json: Json = False,
) -> None:
    """Record why a deviation happened."""
    if len(targets) > 2:
        raise typer.BadParameter("Give the plan and one id. Put the reason in quotes.")
    plan = targets[0] if len(targets) == 2 else None
    answer = call(
        plan, as_json, lambda study: study.explain(targets[-1], reason, type=kind, impact=impact, value=value)
    )
    finish(answer, as_json, views.explained)


def _key(text: str) -> Any:
    return Option(metavar="TEXT", help=text)


def _parsed(key: str, text: str) -> Any:
    """An option's text as a plan would hold it: YAML in brackets, a list with commas, or else the text itself."""
    from planlock.plan.source import parse

    if text.startswith(("{", "[")):
        return parse(f"--{key}", text.encode()).content
    if "," in text:
        return text.split(",")
    return text


def explore(
    plan: Plan = None,
    test: Annotated[str | None, _key("The test's name, or '{name: ..., option: ...}'.")] = None,
    outcome: Annotated[str | None, _key("One column, or several with commas; the primary outcome by default.")] = None,
    by: Annotated[str | None, _key("The column whose levels are the groups.")] = None,
    compare: Annotated[str | None, _key("a,b or all_pairs or '{each_vs: control}'.")] = None,
    for_each: Annotated[str | None, _key("Repeat for each level of this column.")] = None,
    where: Annotated[str | None, _key("A condition in SQL that selects rows.")] = None,
    alternative: Annotated[str | None, _key("two_sided, greater, less or equivalent.")] = None,
    null_value: Annotated[str | None, _key("The value under the null hypothesis.")] = None,
    margin: Annotated[str | None, _key("For equivalence: a number, or low,high.")] = None,
    unit: Annotated[str | None, _key("Replaces data.unit.")] = None,
    cluster: Annotated[str | None, _key("Resample whole clusters of this column.")] = None,
    strata: Annotated[str | None, _key("Resample within this column.")] = None,
    claim: Annotated[str | None, _key("The question in words, for the report.")] = None,
    file: Annotated[
        Path | None, Option("--file", metavar="FILE", help="A YAML file of `hypotheses`, and any further `columns`.")
    ] = None,
    value: Value = None,
    as_json: Json = False,
) -> None:
    """Make an unplanned comparison. It is recorded and counted."""
    listed = {
        "test": test,
        "outcome": outcome,
        "by": by,
        "compare": compare,
        "for_each": for_each,
        "margin": margin,
        "unit": unit,
        "cluster": cluster,
        "strata": strata,
    }
    texts = {"where": where, "alternative": alternative, "null_value": null_value, "claim": claim}

    def ask(study: "Study") -> "Results":
        keys = {key: _parsed(key, text) for key, text in listed.items() if text}
        keys |= {key: text for key, text in texts.items() if text}
        return study.explore(file=file, value=value, **keys)

    finish(call(plan, as_json, ask), as_json, partial(views.results, plan=plan))


def declare(
    note: Annotated[str, Option(metavar="TEXT", help="What they were, such as a sweep or a notebook.")],
    plan: Plan = None,
    comparisons: Annotated[int | None, Option(metavar="N", help="How many; by default, the rows of --file.")] = None,
    file: Annotated[
        Path | None, Option("--file", metavar="FILE", help="A table of their p-values, in a column called p.")
    ] = None,
    search: Annotated[
        Path | None, Option(metavar="FILE", help="A sweep on validation data: Optuna's, MLflow's, or any table.")
    ] = None,
    score: Annotated[str | None, _key("The column of each trial's score, such as value or metrics.loss.")] = None,
    by: Annotated[str | None, _key("The column that tells the systems apart, such as study.")] = None,
    experiment: Annotated[str | None, _key("Of MLflow; by default, all.")] = None,
    lower: Annotated[bool, Option("--lower", help="A lower score is better.")] = False,
    as_json: Json = False,
) -> None:
    """Count comparisons that were made elsewhere, or show a search."""

    def ask(study: "Study") -> "Declared":
        return study.declare(
            comparisons, note, file=file, search=search, score=score, by=by, experiment=experiment, lower=lower
        )

    answer = call(plan, as_json, ask)
    finish(answer, as_json, views.declared)
