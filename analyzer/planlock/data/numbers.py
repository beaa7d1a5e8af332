"""Numbers as people type them: decimal commas, grouped thousands, and the cases that could be either."""

from collections.abc import Sequence

import polars as pl

AMBIGUOUS = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
_SPACED = r"^[-+]?\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?$"
# Written with a decimal point, or with a decimal comma.
STYLES = {
    ".": r"^[-+]?(?:[1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.\d*)?(?:[eE][-+]?\d+)?$",
    ",": r"^[-+]?(?:[1-9]\d{0,2}(?:\.\d{3})+|\d*)(?:,\d*)?(?:[eE][-+]?\d+)?$",
}


def tidy(text: pl.Series) -> pl.Series:
    """The text with plain digits and signs, and no spaces between thousands. A footnote's mark (11¹) is no digit."""
    text = text.zip_with(text.str.contains(r"\p{No}"), text.str.normalize("NFKC"))
    text = text.str.strip_chars().str.replace(r"^[−–]", "-")
    return text.str.replace_all(r"[^-+\d.,]", "").zip_with(text.str.contains(_SPACED), text)


def in_style(text: pl.Series, mark: str) -> pl.Series:
    """The numbers, read with this decimal mark; null where the text is no number in that style."""
    plain = text.str.replace_all("," if mark == "." else ".", "", literal=True).str.replace(",", ".", literal=True)
    return plain.cast(pl.Float64, strict=False).set(~text.str.contains(STYLES[mark]).fill_null(False), None)


def evidence(text: pl.Series) -> pl.DataFrame:
    """For each tidied cell, what it shows for certain about the way that its file writes numbers."""
    point, comma = (text.str.contains(STYLES[mark]).fill_null(False) for mark in ".,")
    grouped = point & ~comma & text.str.contains(",", literal=True)
    return pl.DataFrame({"point": point & ~comma, "comma": comma & ~point, "grouped": grouped.fill_null(False)})


def parse(text: pl.Series, shown: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
    """The values, and which cells could be read in two ways. `shown` is the evidence of each cell's whole file."""
    point = in_style(text, ".")
    comma = in_style(text, ",")
    either = text.str.contains(AMBIGUOUS).fill_null(False)
    dotted = text.str.contains(".", literal=True).fill_null(False)
    only_commas = shown["comma"] & ~shown["point"]
    unsettled = either & (only_commas.zip_with(dotted, ~only_commas & ~(shown["grouped"] & ~shown["comma"])))
    return comma.zip_with((either & only_commas) | point.is_null(), point), unsettled


def doubtful_point(columns: Sequence[pl.Series], *, unless_even: bool) -> tuple[str, int] | None:
    """The column and row of a number such as 1.260, where no other shows that a point is decimal.

    With `unless_even`, it takes a whole number in the hundreds beside it to raise the doubt.
    """
    grouped = [column.str.contains(r"^[-+−]?[1-9]\d{0,2}\.\d{3} *$") for column in columns]
    if not any(rows.any() for rows in grouped):
        return None
    if any(evidence(tidy(column))["point"].any() for column in columns):
        return None
    for column, rows in zip(columns, grouped, strict=True):
        if rows.any() and (not unless_even or column.str.contains(r"^[-+−]?\d{3} *$").any()):
            return column.name, rows.arg_true()[0]
    return None
