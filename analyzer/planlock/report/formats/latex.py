"""What LaTeX needs beyond a template: text that stays text, tables that fit the page, and macros for numbers."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence

from planlock.history.results import Dossier
from planlock.report import numbers
from planlock.report.document import Rich, Table, Trusted, Words, plain, rich
from planlock.report.topic import topics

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
LINE_CHARACTERS, PAGE_LINES, GAP, LONGEST_WORD = 100, 40, 1.8, 14


def _character(character: str) -> str:
    if character in SPECIAL or character.isascii():
        return SPECIAL.get(character, character if character.isprintable() else " ")
    name = unicodedata.name(unicodedata.normalize("NFKD", character)[0], "")
    if not (greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (FINAL )?(\w+)", name)):
        return character
    letter = greek[3].replace("LAMDA", "LAMBDA").capitalize()
    if greek[1] == "CAPITAL":
        return rf"\ensuremath{{\{letter}}}" if letter in GREEK_CAPITALS else LATIN_TWINS.get(letter, letter[0])
    command = "o" if letter == "Omicron" else "\\" + "var" * (bool(greek[2]) or letter == "Epsilon") + letter.lower()
    return rf"\ensuremath{{{command}}}"


def _pieces(word: str) -> list[str]:
    """A long word may break after a mark, and a run of letters as long as a hash may break anywhere."""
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
    tied = re.sub(
        r"(?<=[})]) (=|\\textless\{\}|\\textgreater\{\}) ", r"~\1~", "".join(parts)
    )  # p = .014 stays on one line
    return re.sub(r"^(\\text(?:less|greater)\{\}) ", r"\1~", tied)


def label(name: str, kind: str, number: str) -> str:
    return f"planlock:{_slug(name)}:{kind}-{number}"


def _slug(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()).strip(
        "-"
    )


def widths(table: Table) -> list[float]:
    """In characters. Each column gets its longest word, and what is left goes to those that would wrap."""
    least, most = [], []
    for header, *cells in zip(table.header, *table.rows, strict=True):
        texts = [re.sub(r"([<>=]) ", r"\1~", plain(cell)) for cell in cells]
        words = [word for text in (plain(header), *texts) for whole in text.split() for word in _pieces(whole)]
        least.append(max(map(len, words), default=1) * 1.08 + 0.6)
        most.append(max(least[-1], len(plain(header)) / 2 + 2, *(len(text) * 0.96 + 0.5 for text in texts)))
    room = LINE_CHARACTERS - GAP * (len(least) - 1)
    if sum(most) <= room or sum(least) >= room:
        return most if sum(most) <= room else [one * room / sum(least) for one in least]
    # Numbers first, and again with what the words leave: they read badly when wrapped.
    for numeric, share in (True, 0.8), (False, 1), (True, 1):
        needs = [
            (high - low) ** 0.7 * (kind == numeric) for low, high, kind in zip(least, most, table.numeric, strict=True)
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
    """A float cannot break, so a long table becomes several."""
    each, parts, lines = widths(table), [[]], 0.0  # type: ignore[var-annotated]
    for row in table.rows:
        height = (
            max(math.ceil(len(plain(cell)) * 0.98 / width) or 1 for cell, width in zip(row, each, strict=True)) + 0.25
        )
        if lines + height > PAGE_LINES and parts[-1]:
            parts, lines = [*parts, []], 0.0
        parts[-1].append(row)
        lines += height
    return parts


def macros(dossier: Dossier) -> Iterator[tuple[str, str]]:
    """Every number of the results, under a key such as study.H1.estimate."""
    results, stem, taken = dossier.results, _slug(dossier.results.plan.name), set[str]()
    yield f"{stem}.hash", results.plan.hash[:12]
    yield f"{stem}.deviations", str(len(results.deviations))
    yield from (
        (f"{stem}.count.{_slug(name)}", numbers.count(value)) for name, value in results.counts if name != "elsewhere"
    )
    for place, step in ("read", results.flow[0]), ("analysed", results.flow[-1]):
        yield from ((f"{stem}.{unit}.{place}", numbers.count(getattr(step, unit))) for unit in ("rows", "units"))
    for topic in topics(dossier.plan, results):
        for index, one in enumerate(topic.comparisons, 1):
            key = ".".join(
                filter(None, [stem, _slug(topic.id), _slug(topic.title(one)) * (len(topic.comparisons) > 1)])
            )
            taken.add(key := f"{key}.{len(taken) + index}" if key in taken else key)
            values: dict[str, Words] = {"n": Trusted("; ".join(map(numbers.count, dict.fromkeys(one.n))))}
            for name, found in ("estimate", one.estimate), ("effect", one.effect):
                if found and found.value is not None:
                    scale = topic.scale([one], effects=name == "effect")
                    values |= {name: scale.number(found.value), f"{name}.ci": scale.interval(found)}
                    values |= (
                        dict(zip([f"{name}.low", f"{name}.high"], scale.ends(found), strict=True)) if found.ci else {}
                    )
            values |= {"statistic": numbers.statistic(one.statistic)} if one.statistic else {}
            for name, p in ("p", one.p), ("p.adjusted", one.p_adjusted), ("p.history", one.p_history):
                values |= {name: numbers.p_value(p, topic.alpha)} if p else {}
            yield from ((f"{key}.{name}", inline(value)) for name, value in values.items() if value)
