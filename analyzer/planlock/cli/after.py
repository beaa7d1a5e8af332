"""The commands that show or check the record. Their docstrings and option texts are the help."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from planlock.cli import views
from planlock.cli.options import Force, Formats, Json, Plan, Value
from planlock.cli.session import UNEXPLAINED, call, finish, verify_status


def report(
    plan: Plan = None,
    formats: Formats = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Where it goes; reports/NAME by default.")] = None,
    style: Annotated[str | None, Option(metavar="NAME", help="apa, ml or clinical. It is remembered.")] = None,
    columns: Annotated[
        int | None, Option(metavar="N", help="1 or 2, as the paper's pages have. It is remembered.")
    ] = None,
    force: Force = False,
    value: Value = None,
    as_json: Json = False,
) -> None:
    """Render the results section from the record."""
    answer = call(
        plan,
        as_json,
        lambda study: study.report(formats or (), out=out, force=force, value=value, style=style, columns=columns),
    )
    status = UNEXPLAINED if answer.results.status == "deviations_unexplained" else 0
    finish(answer.results, as_json, partial(views.reported, files=answer.files), status)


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
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Write the preregistration as a document, with its hash."""
    answer = call(plan, as_json, lambda study: study.export(template, format=form, out=out, force=force))
    finish(answer, as_json, views.exported)


def status(plan: Plan = None, as_json: Json = False) -> None:
    """Say where each plan stands, and what to do next."""
    answer = call(plan, as_json, lambda study: study.status())
    finish(answer, as_json, views.overview)


def audit(
    form: Annotated[
        Literal["text", "md"], Option("--format", help="Print it for the terminal, or as Markdown.")
    ] = "text",
    as_json: Json = False,
) -> None:
    """Show the search history of the whole repository."""
    answer = call(None, as_json, lambda study: study.audit())
    finish(answer, as_json, partial(views.audited, markdown=form == "md"))


def verify(
    plan: Annotated[
        Path | None, Argument(metavar="[PLAN]", help="The plan's file. Without it, every plan is checked.")
    ] = None,
    paper: Annotated[
        list[Path] | None,
        Option(
            metavar="FILE", help="A manuscript whose results to hold against the record. Repeat it for a supplement."
        ),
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
        plan,
        as_json,
        lambda study: study.verify(data=data, trust_code=trust_code, tsa_root=tsa_root, value=value, paper=paper or ()),
    )
    finish(answer, as_json, views.verified, verify_status(answer))
