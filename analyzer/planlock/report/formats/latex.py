"""What LaTeX needs beyond a template: text that stays text, tables that fit the page, and macros for numbers."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence

from planlock.core.results import Comparison
from planlock.history.results import Dossier
from planlock.report import numbers
from planlock.report.document import Rich, Table, Trusted, Words, plain, rich
from planlock.report.topic import Topic, topics

SPECIAL = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    **{
        sign: rf"\ensuremath{{{command}}}"
        for sign, command in zip(
            "−∞≤≥≠≈→←↑↓∆√∑∈′∼≡∝⁰⁴⁻₀₁₂₃",
            [
                r"-",
                r"\infty",
                r"\leq",
                r"\geq",
                r"\neq",
                r"\approx",
                r"\rightarrow",
                r"\leftarrow",
                r"\uparrow",
                r"\downarrow",
                r"\Delta",
                r"\surd",
                r"\Sigma",
                r"\in",
                r"'",
                r"\sim",
                r"\equiv",
                r"\propto",
                r"^0",
                r"^4",
                r"^-",
                r"_0",
                r"_1",
                r"_2",
                r"_3",
            ],
            strict=True,
        )
    },
}
GREEK_CAPITALS = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega".split()  # noqa: SIM905
LATIN_TWINS = {"Eta": "H", "Rho": "P", "Chi": "X"}  # the other capitals look like their own initial
STYLES = {
    "italic": r"\textit",
    "bold": r"\textbf",
    "code": r"\texttt",
    "sub": r"\textsubscript",
    "sup": r"\textsuperscript",
}
LINE_CHARACTERS = 100
PAGE_LINES = 40
GAP = 1.8
LONGEST_WORD = 14


def _character(character: str) -> str:
    if character in SPECIAL or character.isascii():
        return SPECIAL.get(character, character if character.isprintable() else " ")
    name = unicodedata.name(unicodedata.normalize("NFKD", character)[0], "")
    greek = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (FINAL )?(\w+)", name)
    if not greek:
        return character
    letter = greek[3].replace("LAMDA", "LAMBDA").capitalize()
    if greek[1] == "CAPITAL":
        return rf"\ensuremath{{\{letter}}}" if letter in GREEK_CAPITALS else LATIN_TWINS.get(letter, letter[0])
    if letter == "Omicron":
        command = "o"
    elif greek[2] or letter == "Epsilon":
        command = rf"\var{letter.lower()}"
    else:
        command = "\\" + letter.lower()
    return rf"\ensuremath{{{command}}}"


def _pieces(word: str) -> list[str]:
    """The word, cut where it may break: a long one after a mark, and a run of letters as long as a hash anywhere."""
    parts = re.findall(r"[^_/.:-]+[_/.:-]*|[_/.:-]+", word) if len(word) > LONGEST_WORD else [word]
    return [piece for part in parts for piece in (re.findall(".{1,4}", part) if len(part) > 20 else [part])]


def escape(text: str) -> str:
    def breakable(word: str) -> str:
        pieces = _pieces(word)
        return r"\allowbreak{}".join("".join(map(_character, piece)) for piece in pieces)

    words = re.split(r"(\s+)", unicodedata.normalize("NFC", text))
    return re.sub(r"([-,'])(?=\1)", r"\1{}", "".join(" " if word.isspace() else breakable(word) for word in words))


def inline(words: Words, name: str = "") -> str:
    parts = []
    for text, style, own in rich(words):
        shown = "".join(map(_character, text)) if own and style != "code" else escape(text)
        if style in ("table", "figure"):
            parts.append(rf"\planlockref{{{label(name, style, text)}}}{{{text}}}")
        else:
            parts.append(rf"{STYLES[style]}{{{shown}}}" if style else shown)
    # p = .014 stays on one line.
    tied = re.sub(r"(?<=[})]) (=|\\textless\{\}|\\textgreater\{\}) ", r"~\1~", "".join(parts))
    return re.sub(r"^(\\text(?:less|greater)\{\}) ", r"\1~", tied)


def label(name: str, kind: str, number: str) -> str:
    return f"planlock:{_slug(name)}:{kind}-{number}"


def _slug(text: str) -> str:
    in_ascii = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[^A-Za-z0-9]+", "-", in_ascii).strip("-")


def widths(table: Table) -> list[float]:
    """The columns' widths in characters. Each gets its longest word, and the rest goes to those that would wrap."""
    least = []
    most = []
    for header, *cells in zip(table.header, *table.rows, strict=True):
        texts = [re.sub(r"([<>=]) ", r"\1~", plain(cell)) for cell in cells]
        words = [word for text in (plain(header), *texts) for whole in text.split() for word in _pieces(whole)]
        least.append(max(map(len, words), default=1) * 1.08 + 0.6)
        most.append(max(least[-1], len(plain(header)) / 2 + 2, *(len(text) * 0.96 + 0.5 for text in texts)))
    room = LINE_CHARACTERS - GAP * (len(least) - 1)
    if sum(most) <= room:
        return most
    if sum(least) >= room:
        return [width * room / sum(least) for width in least]
    # Numbers first, and again with what the words leave: they read badly when wrapped.
    for numeric, share in (True, 0.8), (False, 1), (True, 1):
        needs = [
            (high - low) ** 0.7 if kind == numeric else 0.0
            for low, high, kind in zip(least, most, table.numeric, strict=True)
        ]
        spare = (room - sum(least)) * share
        least = [
            min(high, low + spare * need / (sum(needs) or 1))
            for low, high, need in zip(least, most, needs, strict=True)
        ]
    return least


def columns(table: Table) -> str:
    return "".join(rf"p{{{width / LINE_CHARACTERS:.3f}\linewidth}}" for width in widths(table))


def pages(table: Table) -> list[list[Sequence[Rich]]]:
    """The table's rows, page by page. A float cannot break, so a long table becomes several."""
    column_widths = widths(table)
    parts: list[list[Sequence[Rich]]] = [[]]
    lines = 0.0
    for row in table.rows:
        cells = zip(row, column_widths, strict=True)
        height = max(math.ceil(len(plain(cell)) * 0.98 / width) or 1 for cell, width in cells) + 0.25
        if lines + height > PAGE_LINES and parts[-1]:
            parts.append([])
            lines = 0.0
        parts[-1].append(row)
        lines += height
    return parts


def macros(dossier: Dossier) -> Iterator[tuple[str, str]]:
    """Every number of the results, under a key such as study.H1.estimate."""
    results = dossier.results
    stem = _slug(dossier.results.plan.name)
    taken: set[str] = set()
    yield f"{stem}.hash", results.plan.hash[:12]
    yield f"{stem}.deviations", str(len(results.deviations))
    yield from (
        (f"{stem}.count.{_slug(name)}", numbers.count(value)) for name, value in results.counts if name != "elsewhere"
    )
    for place, step in ("read", results.flow[0]), ("analysed", results.flow[-1]):
        yield from ((f"{stem}.{unit}.{place}", numbers.count(getattr(step, unit))) for unit in ("rows", "units"))
    for topic in topics(dossier.plan, results):
        for index, comparison in enumerate(topic.comparisons, 1):
            parts = [stem, _slug(topic.id)]
            if len(topic.comparisons) > 1:
                parts.append(_slug(topic.title(comparison)))
            key = ".".join(filter(None, parts))
            if key in taken:
                key = f"{key}.{len(taken) + index}"
            taken.add(key)
            values = _values(topic, comparison)
            yield from ((f"{key}.{name}", inline(value)) for name, value in values.items() if value)


def _values(topic: Topic, comparison: Comparison) -> dict[str, Words]:
    """The numbers of one comparison, by the last part of their keys."""
    values: dict[str, Words] = {"n": Trusted("; ".join(map(numbers.count, dict.fromkeys(comparison.n))))}
    for name, estimate in ("estimate", comparison.estimate), ("effect", comparison.effect):
        if estimate and estimate.value is not None:
            scale = topic.scale([comparison], effects=name == "effect")
            values[name] = scale.number(estimate.value)
            values[f"{name}.ci"] = scale.interval(estimate)
            if estimate.ci:
                values[f"{name}.low"], values[f"{name}.high"] = scale.ends(estimate)
    if comparison.statistic:
        values["statistic"] = numbers.statistic(comparison.statistic)
    for name, p in ("p", comparison.p), ("p.adjusted", comparison.p_adjusted), ("p.history", comparison.p_history):
        if p:
            values[name] = numbers.p_value(p, topic.alpha)
    return values
