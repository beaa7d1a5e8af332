"""The commands. Their docstrings and option texts are the help, and the reference page is made from them."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

import planlock
from planlock.cli.session import FAILED, GATE_CLOSED, REFUSED, UNEXPLAINED, UNVERIFIABLE, call, finish
from planlock.errors import UsageError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="New here? Try `planlock demo`. Lost? `planlock status` says what to do next.",
)

Plan = Annotated[
    Path | None, Argument(metavar="[PLAN]", help="The plan's file. May be left out where there is only one.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON object, and nothing else, on standard output.")]
Value = Annotated[
    str | None, Option("--for", metavar="VALUE", help="For a standing plan: the value of data.repeat_for.")
]
Formats = Annotated[
    list[str] | None,
    Option(
        "--format", metavar="NAME", help="md and tex by default; also html, docx, csv, json. Repeat it, or use commas."
    ),
]
Push = Annotated[bool, Option("--push", help="Publish the commit and the tag to the branch's remote.")]
Sign = Annotated[bool, Option("--sign", help="Sign the tag with your git signing key.")]
Timestamp = Annotated[
    str | None, Option(metavar="URL", help="Store an RFC 3161 token for the lock from this authority.")
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")]


def _version(asked: bool) -> None:
    if asked:
        print(f"planlock {planlock.__version__}")
        raise typer.Exit


@app.callback()
def _top(
    version: Annotated[bool, Option("--version", callback=_version, is_eager=True, help="Print the version.")] = False,
) -> None:
    """Lock an analysis plan in git before the data arrive, run exactly that plan, and get a results section that verifies."""


@app.command()
def demo(
    folder: Annotated[Path, Argument(metavar="[DIR]", help="A new folder for the demo's repository.")] = Path(
        "planlock-demo"
    ),
    example: Annotated[str, Option(metavar="NAME", help="digits, seeds, survey, checkout or mishaps.")] = "digits",
    as_json: Json = False,
) -> None:
    """Watch the whole cycle on a bundled study."""
    out = sys.stderr if as_json else sys.stdout

    def tell(step: str) -> None:
        import textwrap

        print(
            textwrap.fill(step, 79, initial_indent="* ", subsequent_indent="  "),
            file=out,
            end="\n" * bool(step),
            flush=True,
        )

    answer = call(None, as_json, lambda _: planlock.demo(folder, example=example, tell=tell))
    finish(answer, as_json, "demonstrated", _verdict(answer.verification))


@app.command()
def init(
    plan: Annotated[Path | None, Argument(metavar="[PLAN]", help="The file to write; plan.yaml by default.")] = None,
    example: Annotated[
        str | None, Option(metavar="NAME", help="Copy a bundled study: digits, seeds, survey, checkout or mishaps.")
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
    finish(
        call(
            None,
            as_json,
            lambda _: planlock.init(plan, example=example, like=like, measure=measure, groups=groups, paired=paired),
        ),
        as_json,
        "started",
    )


@app.command()
def check(
    plan: Plan = None,
    data: Annotated[
        Path | None, Option(metavar="FILE", help="Try whether a pilot or template file would load. No result is shown.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Validate a plan, and warn if it cannot succeed."""
    finish(call(plan, as_json, lambda study: study.check(data)), as_json, "checked")


@app.command()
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
    as_json: Json = False,
) -> None:
    """Work out sample size, power or the smallest detectable effect."""

    def ask(study: Any) -> Any:
        named = plan if test and plot and plan and plan.suffix in (".png", ".pdf") else None  # as in --plot grid.png
        if (plan and test and not named) or (
            not test and (effect is not None or proportions or groups or comparisons != 1)
        ):
            raise UsageError("Give either a plan, whose hypotheses say what they expect, or --test with the effect.")
        if not test:
            return study.power(n=n, power=power, plot=out)
        try:
            shares = [float(share) for share in proportions.split(",")] if proportions else []
        except ValueError:
            raise UsageError("--proportions takes numbers with commas between them, such as 0.87,0.85.") from None
        return planlock.power(
            test, effect=effect, proportions=shares, n=n, power=power, groups=groups, alpha=alpha, alternative=alternative,
            comparisons=comparisons, plot=out or named or ("power.png" if plot else None),
        )  # fmt: skip

    finish(call(None if test else plan, as_json, ask), as_json, "power" if test else "plan_power")


@app.command()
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
        ),
    )
    finish(answer.results if as_json and not repeat else answer, as_json, "characteristics" if repeat else "reported")


@app.command()
def lock(
    plan: Plan = None, push: Push = False, sign: Sign = False, timestamp: Timestamp = None, as_json: Json = False
) -> None:
    """Commit and tag the plan, before the data arrive."""
    finish(call(plan, as_json, lambda study: study.lock(push=push, sign=sign, timestamp=timestamp)), as_json, "locked")


@app.command()
def amend(
    reason: Annotated[str, Option(metavar="TEXT", help="Why the plan changes.")],
    plan: Plan = None,
    push: Push = False,
    sign: Sign = False,
    timestamp: Timestamp = None,
    as_json: Json = False,
) -> None:
    """Lock the edited plan as its next version."""
    finish(
        call(plan, as_json, lambda study: study.amend(reason, push=push, sign=sign, timestamp=timestamp)),
        as_json,
        "locked",
    )


@app.command()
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
    finish(answer, as_json, "collected", REFUSED if answer.failed else 0)


@app.command()
def run(
    plan: Plan = None,
    gate: Annotated[bool, Option("--gate", help="Exit with 6 unless every hypothesis is supported.")] = False,
    value: Value = None,
    as_json: Json = False,
) -> None:
    """Execute the locked plan, record it, and show the results."""
    results = call(plan, as_json, lambda study: study.run(value=value))
    status = (
        UNEXPLAINED
        if results.status == "deviations_unexplained"
        else GATE_CLOSED
        if gate and not results.supported
        else 0
    )
    finish(results, as_json, "results", status, plan=plan, gate=gate)


@app.command()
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
    finish(
        call(plan, as_json, lambda study: study.explain(targets[-1], reason, type=kind, impact=impact, value=value)),
        as_json,
        "explained",
    )


def _key(text: str) -> Any:
    return Option(metavar="TEXT", help=text)


@app.command()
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

    def ask(study: Any) -> Any:
        from planlock.plan.source import parse

        def parsed(key: str, text: str) -> Any:
            return (
                parse(f"--{key}", text.encode()).content
                if text.startswith(("{", "["))
                else text.split(",")
                if "," in text
                else text
            )

        keys = {key: parsed(key, text) for key, text in listed.items() if text} | {
            key: text for key, text in texts.items() if text
        }
        return study.explore(file=file, value=value, **keys)

    finish(call(plan, as_json, ask), as_json, "results", plan=plan)


@app.command()
def declare(
    note: Annotated[str, Option(metavar="TEXT", help="What they were, such as a sweep or a notebook.")],
    plan: Plan = None,
    comparisons: Annotated[int | None, Option(metavar="N", help="How many; by default, the rows of --file.")] = None,
    file: Annotated[
        Path | None, Option("--file", metavar="FILE", help="A table of their p-values, in a column called p.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Count comparisons that were made elsewhere."""
    finish(call(plan, as_json, lambda study: study.declare(comparisons, note, file=file)), as_json, "declared")


@app.command()
def report(
    plan: Plan = None,
    formats: Formats = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Where it goes; reports/NAME by default.")] = None,
    force: Annotated[bool, Option("--force", help="Replace files that were edited by hand.")] = False,
    value: Value = None,
    as_json: Json = False,
) -> None:
    """Render the results section from the record."""
    answer = call(plan, as_json, lambda study: study.report(formats or (), out=out, force=force, value=value))
    finish(
        answer.results if as_json else answer,
        as_json,
        "reported",
        UNEXPLAINED if answer.results.status == "deviations_unexplained" else 0,
    )


@app.command()
def export(
    plan: Plan = None,
    template: Annotated[
        str, Option(metavar="NAME", help="The registry whose headings to use: osf or aspredicted.")
    ] = "osf",
    form: Annotated[
        str | None,
        Option("--format", metavar="NAME", help="md, tex, html or docx; by default, from the name of --out."),
    ] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write it here, not to standard output.")] = None,
    as_json: Json = False,
) -> None:
    """Write the preregistration as a document, with its hash."""
    finish(call(plan, as_json, lambda study: study.export(template, format=form, out=out)), as_json, "exported")


@app.command()
def status(plan: Plan = None, as_json: Json = False) -> None:
    """Say where each plan stands, and what to do next."""
    finish(call(plan, as_json, lambda study: study.status()), as_json, "overview")


@app.command()
def audit(
    form: Annotated[
        Literal["text", "md"], Option("--format", help="Print it for the terminal, or as Markdown.")
    ] = "text",
    as_json: Json = False,
) -> None:
    """Show the search history of the whole repository."""
    finish(call(None, as_json, lambda study: study.audit()), as_json, "audited", markdown=form == "md")


def _verdict(verification: Any) -> int:
    outcomes = {check.status for check in verification.checks}
    return (
        FAILED
        if "failed" in outcomes
        else UNEXPLAINED
        if verification.unexplained
        else UNVERIFIABLE
        if "unverifiable" in outcomes
        else 0
    )


@app.command()
def verify(
    plan: Annotated[
        Path | None, Argument(metavar="[PLAN]", help="The plan's file. Without it, every plan is checked.")
    ] = None,
    data: Annotated[Path | None, Option(metavar="DIR", help="The folder that now holds the data.")] = None,
    trust_code: Annotated[
        bool, Option("--trust-code", help="Let the repository's own statistic run. Read it first.")
    ] = False,
    tsa_root: Annotated[
        Path | None, Option(metavar="FILE", help="The time-stamping authority's root certificate, in PEM.")
    ] = None,
    value: Value = None,
    as_json: Json = False,
) -> None:
    """Check a clone as a reviewer would. It only reads."""
    answer = call(
        plan, as_json, lambda study: study.verify(data=data, trust_code=trust_code, tsa_root=tsa_root, value=value)
    )
    finish(answer, as_json, "verified", _verdict(answer))


@app.command()
def schema(as_json: Json = False) -> None:
    """Print the JSON Schema of plans, for editors."""
    print(json.dumps(planlock.schema(), indent=None if as_json else 1))
