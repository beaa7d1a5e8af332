"""The words and numbers of a document without its markup, line for line."""

import html
import re

MARKDOWN = re.compile(r"\\(?P<escaped>\W|_)|`+(?P<code>.+?)`+|\]\([^)]*\)|</?su[bp]>|\*")
LATEX_LAYOUT = re.compile(
    r"(?<!\\)%.*|\\(?:providecommand|setlength|ifdim|includegraphics|begin).*|\\(?:label|planlockref|hspace)\{[^}]*\}"
)
LATEX_SIGNS = {
    r"\ensuremath{-}": "−",
    r"\ensuremath{\infty}": "∞",
    r"\ensuremath{\chi}": "χ",
    r"\textless{}": "<",
    r"\textgreater{}": ">",
    r"\allowbreak{}": "",
    "~": " ",
}
LATEX_STYLE = re.compile(r"\\text(?:it|bf|tt|subscript|superscript)(?=\{)")


def plain_lines(text: str, extension: str) -> list[str]:
    return {"md": _markdown, "tex": _latex, "html": _html}[extension](text).split("\n")


def _markdown(text: str) -> str:
    return MARKDOWN.sub(lambda found: found["escaped"] or found["code"] or "", text)


def _latex(text: str) -> str:
    preamble, begin, body = text.rpartition(r"\begin{document}")
    text = LATEX_LAYOUT.sub("", _blanked(preamble + begin) + body)
    for command, sign in LATEX_SIGNS.items():
        text = text.replace(command, sign)
    text = re.sub(r"\\[A-Za-z]+", " ", LATEX_STYLE.sub("", text))
    return re.sub(r"\\(.)|[{}]", r"\1", text)


def _html(text: str) -> str:
    head, begin, body = text.partition("<body>")
    text = _blanked(head) + body if begin else text
    return html.unescape(re.sub(r"<[^<>\n]*>", "", re.sub(r"</t[dh]>", " | ", text)))


def _blanked(text: str) -> str:
    return "\n" * text.count("\n")
