"""The arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Plan = Annotated[
    Path | None, Argument(metavar="[PLAN]", help="The plan's file. May be left out where there is only one.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON object, and nothing else, on standard output.")]
Value = Annotated[
    str | None, Option("--for", metavar="VALUE", help="For a standing plan: the value of data.repeat_for.")
]
Formats = Annotated[
    list[str] | None,
    Option("--format", metavar="NAME", help="md, tex and values by default; also html, docx, csv, json. Use commas."),
]
Push = Annotated[bool, Option("--push", help="Publish the commit and the tag to the branch's remote.")]
Sign = Annotated[bool, Option("--sign", help="Sign the tag with your git signing key.")]
Timestamp = Annotated[
    str | None, Option(metavar="URL", help="Store an RFC 3161 token for the lock from this authority.")
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")]
Force = Annotated[bool, Option("--force", help="Replace files that planlock did not write, or that were edited.")]
