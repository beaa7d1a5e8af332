"""Writes each cell of a table as prose would have it, by its column's header: 2.64 under t becomes t = 2.64."""

import itertools
import re
from collections.abc import Sequence

from planlock.report.reading.manuscript import BREAK, CELL, ROW
from planlock.report.reading.printed import DIGITS

WHICH_P = "(?:adj|unadj|corr|uncorr|holm|bonf|fdr|bh|raw|exact|seq|all|tukey|gg|hf|two|one|2)"
KINDS = {
    "p": rf"(?:{WHICH_P}\w*\.?[- ]?)?(?:p|pr ?\(.*\)|sig\.?)(?:[- ._]?val(?:ue)?)?"
    rf"[ _(,]*(?:{WHICH_P}[\w.-]*)?\)?[*a†]?",
    "statistic": r"(?P<symbol>t|f|z|χ2?|x2|chi-?sq\w*|h|u|w|v|q)"
    r"(?:[- .]?(?:value|stat\w*|ratio))?(?P<df> ?\([\d., ]+\))?",
    "df": r"(?:num|den|error|residual)? ?d\.?f\.?[ _]?(?:1|2|s|num|den|error|effect|[nd])?",
    "low": r".*\b(?:ll|lower|low|lcl|lwr)\b.*|2\.5 ?%",
    "high": r".*\b(?:ul|upper|high|ucl|upr)\b.*|97\.5 ?%",
    "interval": r".*(?:\bci\b|\bci9\d|confidence).*",
    "other": r"se|sd|s\.e\.|std\.? ?err(?:or)?\.?|standard error|n|ss|ms|mse|sum sq|mean sq|bf\w*",
}
HEADERS = {kind: re.compile(pattern, re.IGNORECASE) for kind, pattern in KINDS.items()}
VALUE = rf"[<>]? ?[-+]?{DIGITS}"
ONE_NUMBER = re.compile(rf"(\s*)({VALUE})%?[*†‡a]*(\s*)")
OPENING = re.compile(rf"[\[(](?=\s*[-+]?(?:{DIGITS}|∞))")
LONGEST_HEADER = 80
MOST_COLUMNS = 60


def labelled(text: str) -> str:
    return BREAK.join(_table(block) if CELL in block else _unparted(block) for block in text.split(BREAK))


def _kind(header: str) -> str:
    name = " ".join(header.split())
    kinds = (kind for kind, pattern in HEADERS.items() if len(name) <= LONGEST_HEADER and pattern.fullmatch(name))
    return next(kinds, "")


def _table(block: str) -> str:
    """Any row without a result may be a header, or the lower half of one."""
    headers: list[tuple[str, str]] = []
    rows = []
    for row in block.split(ROW):
        cells = row.split(CELL)
        if not any(ONE_NUMBER.fullmatch(cell) or re.search(r"\d\.\d(?! ?%)|[=<]", cell) for cell in cells):
            named = [(_kind(cell), " ".join(cell.split())) for cell in cells[:MOST_COLUMNS]]
            if any(kind for kind, _ in named):
                below = named + [("", "")] * (len(headers) - len(named))
                above = headers + [("", "")] * (len(named) - len(headers))
                headers = [new if new[1] else old for old, new in zip(above, below, strict=True)]
            rows.append(row)
        else:
            rows.append(CELL.join(_cells(headers, cells)))
    return ROW.join(rows)


def _cells(headers: Sequence[tuple[str, str]], cells: Sequence[str]) -> list[str]:
    kinds = ["", *(kind for kind, _ in headers), ""]
    written = list(cells)
    for place, ((kind, header), cell) in enumerate(zip(headers, cells, strict=False)):
        paired = (kind, kinds[place + 2]) == ("low", "high") or (kinds[place], kind) == ("low", "high")
        if kind == "interval" and re.search(r"\d", cell):
            opened, count = OPENING.subn(r"CI \g<0>", cell, 1)
            written[place] = opened if count else f"CI {cell}"
        elif (number := ONE_NUMBER.fullmatch(cell)) and (paired or kind not in ("", "low", "high")):
            written[place] = number[1] + _named(kind, header, number[2]) + number[3]
        elif kind == "df" and cell.strip():
            written[place] = f"df = {cell}"
    return written


def _named(kind: str, header: str, value: str) -> str:
    relation = "" if value[0] in "<>" else "= "
    if kind == "statistic" and (parts := HEADERS[kind].fullmatch(header)):
        return f"{parts['symbol']}{parts['df'] or ''} {relation}{value}"
    return {"low": f"CI {value} to", "high": value}.get(kind, f"{'SE' if kind == 'other' else kind} {relation}{value}")


def _unparted(block: str) -> str:
    """A PDF parts cells by spaces alone. A header that ends in p then names the last numbers of the lines under it."""
    lines = block.split("\n")
    headers: list[tuple[str, str]] = []
    for place, line in enumerate(lines if len(lines) > 1 else ()):
        words = re.sub(r"([<>]) ", r"\1", line[-400:]).split()
        if headers and len(words) >= len(headers) and all(map(ONE_NUMBER.fullmatch, words[-len(headers) :])):
            cells = _cells(headers, words[-len(headers) :])
            lines[place] = CELL.join([line[:-400] + " ".join(words[: -len(headers)]), *cells]) + ROW
        elif len(words) > 1 and _kind(words[-1]) == "p":
            named = [(_kind(word), word) for word in itertools.takewhile(_kind, reversed(words))]
            headers = named[::-1] if "statistic" in dict(named) else []
        else:
            headers = []
    return "\n".join(lines)
