"""The style that every figure shares, and its bytes: the same each time, whatever the user's own settings."""

import contextlib
import io
import logging
import textwrap
import warnings
from collections.abc import Iterator
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

BLUE, ORANGE, GREY = "#0072B2", "#D55E00", "#6E6E6E"  # from Okabe and Ito's palette for colour-blind readers
COLOURS = BLUE, ORANGE, "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"
MARKERS = "osD^vPX"
LINES = "-", "--", "-.", ":", "-", "--", "-."
MAKER = "Drawn by planlock"
METADATA: dict[str, Any] = {"png": {"Software": MAKER}, "pdf": {"Creator": MAKER, "CreationDate": None}}
STYLE = {
    "text.parse_math": False,  # a user's $ stays a dollar sign
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "savefig.dpi": 170,
}


@contextlib.contextmanager
def canvas(height: float, width: float = 6.6) -> Iterator[Figure]:
    for library in "matplotlib", "fontTools":
        logging.getLogger(library).setLevel(logging.ERROR)
    with mpl.rc_context(), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # such as a glyph that the font lacks
        mpl.rcdefaults()
        mpl.rcParams.update(STYLE)  # type: ignore[arg-type]
        mpl.rcParams["font.size"] = 9 if width > 4 else 8
        yield Figure((width, height), layout="constrained")


def save(figure: Figure, kind: str) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format=kind, metadata=METADATA[kind])
    figure.set_layout_engine("none")  # laid out once, for every format
    return content.getvalue()


def wrapped(text: str, width: int, lines: int = 3) -> str:
    return "\n".join(textwrap.wrap(text, width, max_lines=lines, placeholder="…"))
