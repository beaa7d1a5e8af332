"""The command line, with its commands in the order of a study."""

from collections.abc import Callable, Sequence
from typing import Annotated

import typer
from typer import Option

import planlock
from planlock.cli import after, before, record

COMMANDS: list[Callable[..., None]] = [
    *(before.demo, before.init, before.check, before.power, before.rehearse),
    *(record.lock, record.amend, record.collect, record.run, record.explain, record.explore, record.declare),
    *(after.report, after.export, after.status, after.audit, after.verify, before.schema),
]


def _version(asked: bool) -> None:
    if asked:
        print(f"planlock {planlock.__version__}")
        raise typer.Exit


def _top(
    version: Annotated[bool, Option("--version", callback=_version, is_eager=True, help="Print the version.")] = False,
) -> None:
    """Lock an analysis plan in git before the data arrive, run exactly that plan, and get results that verify."""


def application(arguments: Sequence[str] = ()) -> typer.Typer:
    """With only the command that the arguments name, if they name one: each takes a while to set up."""
    app = typer.Typer(
        callback=_top,
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
        epilog="New here? Try `planlock demo`. Lost? `planlock status` says what to do next.",
    )
    named = [command for command in COMMANDS if command.__name__ in arguments[:1]]
    for command in named or COMMANDS:
        app.command()(command)
    return app
