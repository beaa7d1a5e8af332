"""Text that stays text in LaTeX."""

import re
import unicodedata
from functools import cache, lru_cache

from planlock.report.text import REMEMBERED, Span, Words, rich
from planlock.report.topics import slug

MATHS = {
    "−": "-",
    "∞": r"\infty",
    "≤": r"\leq",
    "≥": r"\geq",
    "≠": r"\neq",
    "≈": r"\approx",
    "→": r"\rightarrow",
    "←": r"\leftarrow",
    "↑": r"\uparrow",
    "↓": r"\downarrow",
    "∆": r"\Delta",
    "√": r"\surd",
    "∑": r"\Sigma",
    "∈": r"\in",
    "′": "'",
    "∼": r"\sim",
    "≡": r"\equiv",
    "∝": r"\propto",
    "⁰": "^0",
    "⁴": "^4",
    "⁻": "^-",
    "₀": "_0",
    "₁": "_1",
    "₂": "_2",
    "₃": "_3",
}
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
    "†": r"\dag{}",
    "‡": r"\ddag{}",
    **{sign: rf"\ensuremath{{{command}}}" for sign, command in MATHS.items()},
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
LONGEST_WORD = 14
RELATION = re.compile(r"(?<=[})]) (=|\\textless\{\}|\\textgreater\{\}) |^(\\text(?:less|greater)\{\}) ")


@cache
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


@lru_cache(maxsize=REMEMBERED)
def pieces(word: str) -> list[str]:
    """The word, cut where it may break: a long one after a mark, and a run of letters as long as a hash anywhere."""
    parts = re.findall(r"[^_/.:-]+[_/.:-]*|[_/.:-]+", word) if len(word) > LONGEST_WORD else [word]
    return [piece for part in parts for piece in (re.findall(".{1,12}", part) if len(part) > 20 else [part])]


def escape(text: str) -> str:
    def breakable(word: str) -> str:
        return r"\allowbreak{}".join("".join(map(_character, piece)) for piece in pieces(word))

    words = re.split(r"(\s+)", unicodedata.normalize("NFC", text))
    return re.sub(r"([-,'])(?=\1)", r"\1{}", "".join(" " if word.isspace() else breakable(word) for word in words))


@lru_cache(maxsize=REMEMBERED)
def _span(span: Span, name: str) -> str:
    text, style, own = span
    if style in ("table", "figure"):
        return rf"\planlockref{{{label(name, style, text)}}}{{{text}}}"
    shown = "".join(map(_character, text)) if own and style != "code" else escape(text)
    return rf"{STYLES[style]}{{{shown}}}" if style else shown


@lru_cache(maxsize=REMEMBERED, typed=True)
def inline(words: Words, name: str = "") -> str:
    text = "".join([_span(span, name) for span in rich(words)])
    tied = RELATION.sub(lambda found: f"~{found[1]}~" if found[1] else f"{found[2]}~", text)  # p = .014 stays together
    return tied.replace(" ± ", "~±~").replace("% CI", "%~CI")


def label(name: str, kind: str, number: str) -> str:
    return f"planlock:{slug(name)}:{kind}-{number}"
