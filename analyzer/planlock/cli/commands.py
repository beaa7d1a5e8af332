"""The command line, with its commands in the order of a study."""

from typing import Annotated

import typer
from typer import Option

import planlock
from planlock.cli import after, before, record

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="New here? Try `planlock demo`. Lost? `planlock status` says what to do next.",
)


def _version(asked: bool) -> None:
    if asked:
        print(f"planlock {planlock.__version__}")
        raise typer.Exit


@app.callback()
def _top(
    version: Annotated[bool, Option("--version", callback=_version, is_eager=True, help="Print the version.")] = False,
) -> None:
    """Lock an analysis plan in git before the data arrive, run exactly that plan, and get results that verify."""


for command in (
    *(before.demo, before.init, before.check, before.power, before.rehearse),
    *(record.lock, record.amend, record.collect, record.run, record.explain, record.explore, record.declare),
    *(after.report, after.export, after.status, after.audit, after.verify, before.schema),
):
    app.command()(command)
