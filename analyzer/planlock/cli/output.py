"""Standard output and error, whatever their encoding, and when they cannot be written."""

import codecs
import contextlib
import os
import re
import sys
from collections.abc import Iterator

import typer

REFUSED = 2
PLAIN_SIGNS = {"−": "-", "∞": "inf", "±": "+/-", "×": "x", "≤": "<=", "α": "alpha", "—": "-", "…": "...", "’": "'"}


def _in_plain_signs(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    signs = (PLAIN_SIGNS.get(sign, ascii(sign)[1:-1]) for sign in error.object[error.start : error.end])
    return "".join(signs), error.end


codecs.register_error("plain_signs", _in_plain_signs)


def warn(message: str) -> None:
    print(f"Warning: {clean(message)}", file=sys.stderr)


def clean(text: str) -> str:
    """Without the control characters by which a repository's text could rewrite a reviewer's screen."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)


def write(document: str) -> None:
    """A document is UTF-8 wherever it goes."""
    sys.stdout.buffer.write(document.encode() + b"\n")


@contextlib.contextmanager
def printing() -> Iterator[None]:
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="plain_signs")
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would try again as it exits
        print(f"Error: the output cannot be written ({error.strerror}). What was recorded is safe.", file=sys.stderr)
        raise typer.Exit(REFUSED) from None
