"""The commands that come before the lock. Their docstrings and option texts are the help."""

import json
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import planlock
from planlock.cli import planning_views, views
from planlock.cli.options import Force, Formats, Json, Plan, Scheduler
from planlock.cli.output import printing, write
from planlock.cli.session import call, finish, verify_status
from planlock.core.errors import UsageError

if TYPE_CHECKING:
    from planlock.study.facade import Study
    from planlock.study.power import PlanPower, Power

STUDIES = "digits, optimisers, trial, reading, seeds, survey, checkout, mishaps, weights or trend"


def demo(
    folder: Annotated[Path, Argument(metavar="[DIR]", help="A new folder for the demo's repository.")] = Path(
        "planlock-demo"
    ),
    example: Annotated[str, Option(metavar="NAME", help=f"{STUDIES}.")] = "digits",
    as_json: Json = False,
) -> None:
    """Watch the whole cycle on a bundled study."""
    out = sys.stderr if as_json else sys.stdout

    def tell(step: str) -> None:
        import textwrap

        if step:
            print(textwrap.fill(step, 79, initial_indent="* ", subsequent_indent="  "), file=out, flush=True)

    answer = call(None, as_json, lambda _: planlock.demo(folder, example=example, tell=tell))
    finish(answer, as_json, views.demonstrated, verify_status(answer.verification))


def init(
    plan: Annotated[Path | None, Argument(metavar="[PLAN]", help="The file to write; plan.yaml by default.")] = None,
    example: Annotated[
        str | None,
        Option(metavar="NAME", help=f"Copy a bundled study: {STUDIES}."),
    ] = None,
    like: Annotated[
        Path | None, Option(metavar="FILE", help="Draft the columns from a pilot file, or a folder of evaluation logs.")
    ] = None,
    measure: Annotated[
        str | None, Option(metavar="KIND", help="What is measured: number, rating, binary or category.")
    ] = None,
    groups: Annotated[int | None, Option(metavar="K", help="How many groups or conditions there are.")] = None,
    paired: Annotated[
        bool | None, Option("--paired/--independent", help="Whether the same units are in every group.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Write a starter plan."""
    if sys.stdin.isatty() and sys.stdout.isatty() and not (example or like or as_json):
        measure = measure or typer.prompt("What is measured: number, rating, binary or category?", default="number")
        groups = groups or typer.prompt("How many groups or conditions?", default=2)
        if paired is None and (groups or 0) > 1:
            paired = typer.confirm("Are the same units (people, items, seeds) in every group?")
    answer = call(
        None,
        as_json,
        lambda _: planlock.init(plan, example=example, like=like, measure=measure, groups=groups, paired=paired),
    )
    finish(answer, as_json, views.started)


def check(
    plan: Plan = None,
    data: Annotated[
        Path | None,
        Option(metavar="FILE", help="Try whether a pilot file, folder or glob loads. No result is shown."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Validate a plan, and warn if it cannot succeed."""
    answer = call(plan, as_json, lambda study: study.check(data))
    finish(answer, as_json, views.checked)


def power(
    plan: Plan = None,
    test: Annotated[str | None, Option(metavar="NAME", help="The test, to ask without a plan.")] = None,
    effect: Annotated[float | None, Option(metavar="X", help="d, dz, h, f, w or r, as the test has it.")] = None,
    proportions: Annotated[
        str | None, Option(metavar="A,B", help="In each group; for pairs, the two discordant shares.")
    ] = None,
    n: Annotated[int | None, Option("--n", metavar="N", help="Units in each group, or pairs.")] = None,
    power: Annotated[float | None, Option("--power", metavar="P", help="The power wanted, such as 0.8.")] = None,
    groups: Annotated[int | None, Option(metavar="K", help="Groups, for a test of several.")] = None,
    alpha: Annotated[float, Option(metavar="A", help="The family's error rate.")] = 0.05,
    alternative: Annotated[str, Option(metavar="SIDE", help="two_sided, greater or less.")] = "two_sided",
    comparisons: Annotated[int, Option(metavar="M", help="Comparisons that share alpha.")] = 1,
    plot: Annotated[
        bool, Option("--plot", help="Without a plan: draw the sample size over a grid of effects.")
    ] = False,
    out: Annotated[Path | None, Option(metavar="FILE", help="Where the figure goes, as .png or .pdf.")] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Work out sample size, power or the smallest detectable effect."""
    either = "Give either a plan, whose hypotheses say what they expect, or --test with the effect."

    def of_plan(study: "Study") -> "PlanPower":
        if effect is not None or proportions or groups or comparisons != 1:
            raise UsageError(either)
        return study.power(n=n, power=power, plot=out, force=force)

    def of_test(name: str) -> "Power":
        names_figure = plot and plan and plan.suffix in (".png", ".pdf")  # as in --plot grid.png
        if plan and not names_figure:
            raise UsageError(either)
        default_figure = "power.png" if plot else None
        try:
            shares = [float(share) for share in proportions.split(",")] if proportions else []
        except ValueError:
            raise UsageError("--proportions takes numbers with commas between them, such as 0.87,0.85.") from None
        return planlock.power(
            name,
            effect=effect,
            proportions=shares,
            n=n,
            power=power,
            groups=groups,
            alpha=alpha,
            alternative=alternative,
            comparisons=comparisons,
            plot=out or plan or default_figure,
            force=force,
        )

    if test:
        finish(call(None, as_json, lambda _: of_test(test)), as_json, planning_views.power)
    else:
        finish(call(plan, as_json, of_plan), as_json, planning_views.plan_power)


def rehearse(
    plan: Plan = None,
    repeat: Annotated[
        int | None, Option(metavar="R", help="Repeat so often, and give power or error rates in place of a report.")
    ] = None,
    null: Annotated[bool, Option("--null", help="Set every effect to its null.")] = False,
    peek_every: Annotated[
        int | None, Option(metavar="N", help="Add the rate for someone who looks after every N units.")
    ] = None,
    seed: Annotated[int, Option(metavar="S", help="Seed of the made-up data.")] = 0,
    save_data: Annotated[Path | None, Option(metavar="FILE", help="Keep the made-up table as a CSV template.")] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Where it goes; reports/NAME/rehearsal by default.")] = None,
    formats: Formats = None,
    jobs: Annotated[int | None, Option(metavar="N", help="Processes for --repeat.")] = None,
    scheduler: Scheduler = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Run the plan on made-up data. Nothing is recorded."""
    answer = call(
        plan,
        as_json,
        lambda study: study.rehearse(
            repeat,
            null=null,
            peek_every=peek_every,
            seed=seed,
            save_data=save_data,
            out=out,
            format=formats or (),
            jobs=jobs,
            scheduler=scheduler,
            force=force,
        ),
    )
    from planlock.planning.rehearsal import Characteristics

    if isinstance(answer, Characteristics):
        finish(answer, as_json, planning_views.characteristics)
    else:
        finish(answer.results, as_json, partial(views.reported, files=answer.files))


def schema(as_json: Json = False) -> None:
    """Print the JSON Schema of plans, for editors."""
    with printing():
        write(json.dumps(planlock.schema(), indent=None if as_json else 1))
