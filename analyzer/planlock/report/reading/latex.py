"""LaTeX as it would print: with its parts and simple macros, and without its comments."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from planlock.report.reading.manuscript import BREAK, CELL, ROW, Line, Sources, blanked, rewritten, with_breaks

GROUP = r"\{(?:[^{}]++|\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\})*+\}"
OPTION = r"(?:\[[^\[\]]{0,200}\]|\([lr]{1,2}\))?"
COMMENT = re.compile(r"(\\[\\%])|%.*")
HIDDEN = re.compile(
    r"\\iffalse\b(?:[^\\]++|\\(?!fi\b|else\b))*+(?:\\(?:fi|else))?"
    r"|\\begin\{(comment|verbatim|lstlisting|minted|tikzpicture|thebibliography)\}(?:[^\\]++|\\(?!end\{\1\}))*+"
)
TAKES_IN = re.compile(
    r"\\(?:input|include|subfile|(?:sub)?import\s*\{(?P<folder>[^{}]*)\})\s*\{(?P<name>[^{}]{1,500})\}"
    r"|\\input\s+(?P<bare>[\w./-]{1,500})"
)
DEFINITION = re.compile(
    r"(?:\\expandafter\\def\\csname (?P<key>planlock:[^\\\n]++)\\endcsname"
    r"|\\(?:(?:re)?new|provide)command\*?\s*\{?\\(?P<command>[A-Za-z]++)\}?\s*(?:\[(?P<count>\d)\])?(?:\[[^\[\]]{0,80}\])?"
    rf"|\\[eg]?def\\(?P<defined>[A-Za-z]++)(?P<parameters>(?:#\d)*+))\s*(?P<body>{GROUP})"
)
# Commands that print nothing of so many arguments.
SILENT = {
    1: "label ref eqref cref Cref autoref planlockref cite citep citet parencite textcite url href hspace vspace "
    "includegraphics color textcolor cellcolor rowcolor cmidrule cline linespread phantom hphantom scalebox usepackage "
    "pagestyle thispagestyle bibliography bibliographystyle todo",
    2: "setlength addtolength resizebox multirow setcounter fontsize",
}
SILENCED = re.compile(
    "|".join(
        rf"\\(?:{'|'.join(names.split())})\b\*?{OPTION * 2}(?:{GROUP}){{{count}}}" for count, names in SILENT.items()
    )
    + r"|\\ifdim.*|\\tolerance=\d+"
)
ENVIRONMENT = re.compile(
    rf"\\(?:begin\{{(?:tabularx|tabular\*|tabulary)\}}{GROUP * 2}|begin\{{(?:tabular|longtable)\}}{OPTION}\s*{GROUP}"
    rf"|(?:begin|end)\{{[\w*]+\}}{OPTION}|par\b|item\b|(?:sub)*section\b\*?|caption\b)"
)
ABSTRACT = re.compile(rf"(\\abstract\s*{GROUP}|\\begin\{{abstract\}}(?:[^\\]++|\\(?!end\{{abstract\}}))*+)")
SPANNING = re.compile(rf"\\multicolumn\{{(\d\d?)\}}{GROUP}")
TOKEN = re.compile(r"\\\\\*?(?:\[[-\d.]+\w\w\])?|\\(?P<word>[A-Za-z]++)\*?|\\(?P<sign>.)|---?|[&~${}^_]")
SIGNS = {
    "tabularnewline": ROW,
    **dict.fromkeys(["textless", "lt"], "<"),
    **dict.fromkeys(["textgreater", "gt"], ">"),
    **dict.fromkeys(["le", "leq", "leqslant"], "≤"),
    **dict.fromkeys(["ge", "geq", "geqslant"], "≥"),
    **dict.fromkeys(["pm", "textpm"], "±"),
    **dict.fromkeys(["quad", "qquad", "space", "toprule", "midrule", "bottomrule", "hline", "newline"], " "),
    "textminus": "−",
    "textendash": "–",
    "lbrack": "[",
    "rbrack": "]",
    "times": "×",
    "cdot": "·",
    "infty": "∞",
    "approx": "=",
    "percent": "%",
    "chi": "χ",
    "rho": "ρ",
    "eta": "η",
    "beta": "β",
    "alpha": "α",
    "varepsilon": "ε",
    "epsilon": "ε",
}
MARKS = {"&": CELL, "~": " ", "--": "–", "---": "—"}
APART = "{}"  # keeps the name of a command from running into the word after it
MOST_ROUNDS = 8  # of macros within macros


class Macro(NamedTuple):
    parameters: int
    body: str


Macros = dict[str, Macro]
SIUNITX = {
    **dict.fromkeys(["numrange", "SIrange", "qtyrange"], Macro(2, "#1 to #2 ")),
    **dict.fromkeys(["SI", "qty"], Macro(2, "#1 #2")),
}


def read(path: Path, sources: Sources) -> list[Line]:
    macros = dict(SIUNITX)
    lines = list(_with_parts(path, [path], sources, macros))
    return rewritten(lines, lambda text: plain(_expanded(text, macros, sources, path)))


def _with_parts(path: Path, within: list[Path], sources: Sources, macros: Macros) -> Iterator[Line]:
    """A part is sought beside the main file, as LaTeX does, and then beside the file that names it."""
    folders = within[0].parent, path.parent
    for line in rewritten(sources.lines(path), lambda text: _defining(_uncommented(text), macros)):
        start = 0
        for found in TAKES_IN.finditer(line.text):
            written = (found["folder"] or "") + (found["name"] or found["bare"])
            name = _expanded(written, macros, sources, path).replace(APART, "").strip()
            files = (folder / f"{name}{ending}" for folder in folders for ending in (".tex", ""))
            yield line._replace(text=line.text[start : found.start()])
            if part := sources.part(name, files, within):
                yield from _with_parts(part, [*within, part], sources, macros)
            start = found.end()
        yield line._replace(text=line.text[start:]) if start else line


def _uncommented(text: str) -> str:
    return HIDDEN.sub(lambda found: blanked(found[0]), COMMENT.sub(r"\1", with_breaks(text)))


def _defining(text: str, macros: Macros) -> str:
    """The text without its definitions, which are added to the macros."""

    def define(found: re.Match[str]) -> str:
        name = found["key"] or found["command"] or found["defined"]
        already_provided = found[0].startswith(r"\provide") and name in macros
        if name not in ("planlock", "planlockref") and not already_provided:
            parameters = int(found["count"] or 0) or (found["parameters"] or "").count("#")
            macros[name] = Macro(parameters, " ".join(found["body"][1:-1].split()))
        return blanked(found[0])

    return DEFINITION.sub(define, text)


def _expanded(text: str, macros: Macros, sources: Sources, path: Path) -> str:
    names = ["planlock", *(name for name in macros if not name.startswith("planlock:"))]
    use = re.compile(rf"\\(?P<name>{'|'.join(names)})(?![A-Za-z])(?P<arguments>(?:{GROUP}){{0,6}})")

    def cited(key: str) -> Macro:
        defined = macros.get(f"planlock:{key}")
        return Macro(1, defined.body if defined else sources.values().get(key, ""))

    def expansion(found: re.Match[str]) -> str:
        groups = re.findall(GROUP, found["arguments"])
        arguments = [" ".join(group[1:-1].split()) for group in groups] + [""] * 9
        parameters, body = cited(arguments[0]) if found["name"] == "planlock" else macros[found["name"]]
        sources.spend(10 + len(body) + body.count("#") * max(map(len, arguments)), path)
        filled = re.sub(r"#([1-9])", lambda place: arguments[int(place[1]) - 1], body)
        following = "".join(group for group in groups[parameters:] if group != APART)
        return APART + filled + blanked("".join(groups[:parameters])) + following

    for _ in range(MOST_ROUNDS):
        text, uses = use.subn(expansion, text)
        if not uses:
            break
    return text


def printed(text: str) -> str:
    """One file on its own."""
    return plain(_defining(_uncommented(text), {}))


def plain(text: str) -> str:
    """Of text that has no comments."""
    preamble, begin, body = text.partition(r"\begin{document}")
    if begin:
        # Some classes, such as apa7, take their abstract here.
        parts = ABSTRACT.split(preamble)
        text = "".join(part + BREAK if place % 2 else blanked(part) for place, part in enumerate(parts)) + body
    body, _, after = text.partition(r"\end{document}")
    body = SILENCED.sub(lambda found: APART + blanked(found[0]), body + blanked(after))
    body = ENVIRONMENT.sub(lambda found: BREAK + blanked(found[0]), body)
    body = SPANNING.sub(lambda found: "&" * (int(found[1]) - 1) + blanked(found[0]), body)
    return TOKEN.sub(_printed, body)


def _printed(token: re.Match[str]) -> str:
    if token["word"]:
        return SIGNS.get(token["word"], "")
    if token["sign"]:
        return " " if token["sign"] in " ,;:" else token["sign"].strip("()[]!/-@")
    return ROW if token[0].startswith("\\") else MARKS.get(token[0], "")
