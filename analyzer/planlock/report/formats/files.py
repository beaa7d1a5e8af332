"""Renders a document into files."""

import base64
import csv
import io
import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from planlock.core.errors import MissingExtraError, PlanlockError
from planlock.core.results import Results
from planlock.history.results import Dossier
from planlock.report import values
from planlock.report.document import Block, Document
from planlock.report.formats import latex, latex_tables
from planlock.report.text import REMEMBERED, Rich, Words, plain, rich

FILES = {
    "md": ("results.md", "appendix.md"),
    "tex": ("results.tex", "standalone.tex", "numbers.tex", "appendix.tex"),
    "html": ("results.html",),
    "docx": ("results.docx",),
    "csv": ("comparisons.csv",),
    "json": ("results.json",),
    "values": ("values.json", "_variables.yml"),
}
TABLES = "tables"
DEFAULT, DOCUMENTS = ("md", "tex", "values"), ("md", "tex", "html", "docx")
PICTURES = {"md": "png", "html": "png", "docx": "png", "tex": "pdf"}
EMBEDDED = r'(?<=src="data:image/png;base64,)[A-Za-z0-9+/=]*'
MARKDOWN_SIGNS = re.compile(r"[\\`*<>|\[\]#$~^]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|:(?=[\w+-]+:)|(?<!\w)@")
MARKDOWN_STYLES = {"italic": ("*", "*"), "bold": ("**", "**"), "sub": ("<sub>", "</sub>"), "sup": ("<sup>", "</sup>")}
_quoted = json.JSONEncoder(ensure_ascii=False).encode
HTML_TAGS = {"italic": "i", "bold": "strong", "code": "code", "sub": "sub", "sup": "sup"}


def _runs(words: Words) -> list[tuple[str, list[Any]]]:
    """Neighbouring spans of one style, together."""
    runs: list[tuple[str, list[Any]]] = []
    for span in rich(words):
        if not runs or runs[-1][0] != span.style:
            runs.append((span.style, []))
        runs[-1][1].append(span)
    return runs


@lru_cache(maxsize=REMEMBERED, typed=True)
def inline_markdown(words: Words, *, in_table: bool = False) -> str:
    parts = []
    for style, spans in _runs(words):
        if style == "code":
            text = " ".join(plain(tuple(spans)).split())
            fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
            padding = " " if "`" in text else ""
            parts.append(fence + padding + (text.replace("|", r"\|") if in_table else text) + padding + fence)
        else:
            texts = (
                span.text if span.own else MARKDOWN_SIGNS.sub(r"\\\g<0>", re.sub(r"\s+", " ", span.text))
                for span in spans
            )
            parts.append("".join(texts).join(MARKDOWN_STYLES.get(style, ("", ""))))
    return "".join(parts) if in_table else re.sub(r"^(\d*)([-+=.)])(?= |-|$)", r"\1\\\2", "".join(parts))  # not a list


def inline_html(words: Words) -> Any:
    from markupsafe import Markup

    return Markup("").join(
        Markup("<{0}>{1}</{0}>").format(HTML_TAGS[style], plain(tuple(spans)))
        if style in HTML_TAGS
        else plain(tuple(spans))
        for style, spans in _runs(words)
    )


@cache
def _template(name: str) -> Any:
    import jinja2

    # LaTeX is full of braces, so its templates use other marks.
    marks: dict[str, Any] = {
        "block_start_string": "<%",
        "block_end_string": "%>",
        "variable_start_string": "<<",
        "variable_end_string": ">>",
        "comment_start_string": "<#",
        "comment_end_string": "#>",
    }
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("planlock.report"),
        autoescape=".html" in name,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **(marks if ".tex" in name else {}),
    )
    environment.filters |= {"md": inline_markdown, "html": inline_html, "tex": latex.inline, "plain": plain}
    return environment.get_template(f"{name}.jinja", globals={"latex": latex, "layout": latex_tables.layout})


def markdown(document: Document) -> str:
    return str(_template("document.md").render(document=document))


def whole_document(document: Document, form: str, pictures: Mapping[str, bytes]) -> bytes:
    """In one file, with its appendix."""
    whole = document.in_one()
    if form == "md":
        return markdown(whole).encode()
    if form == "tex":
        return str(
            _template("standalone.tex").render(document=whole, body=_template("document.tex").render(document=whole))
        ).encode()
    images = {name: base64.b64encode(content).decode() for name, content in pictures.items() if name.endswith(".png")}
    page = str(_template("document.html").render(document=whole, images=images)).encode()
    return page if form == "html" else _word(page)


def _word(page: bytes) -> bytes:
    if not (pandoc := shutil.which("pandoc")):
        raise MissingExtraError(
            "A Word file needs pandoc, which is not on the PATH. Install it (apt install pandoc, or brew "
            "install pandoc)."
        )
    with tempfile.TemporaryDirectory() as folder:
        target = Path(folder, "out.docx")
        steady = os.environ | {"SOURCE_DATE_EPOCH": "315532800"}  # so that its bytes repeat
        command = [pandoc, "--from", "html", "--metadata", "title=", "--output", str(target)]
        done = subprocess.run(command, input=page, capture_output=True, env=steady, check=False)
        if done.returncode:
            raise PlanlockError(f"pandoc could not write the Word file: {done.stderr.decode(errors='replace').strip()}")
        return target.read_bytes()


def _csv(results: Results) -> str:
    rows, text = [comparison.row() for comparison in results.comparisons], io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    for row in rows:  # a spreadsheet would run text that starts like a formula
        writer.writerow(
            {
                key: f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell
                for key, cell in row.items()
            }
        )
    return text.getvalue()


def figure_files(document: Document, forms: Iterable[str]) -> list[str]:
    kinds = sorted({PICTURES[form] for form in forms if form in PICTURES})
    return [f"figures/{figure.name}.{kind}" for figure in document.figures for kind in kinds]


def _parts(document: Document, form: str) -> dict[str, str]:
    """The section, its appendix, and each table, which a paper may take alone."""
    parts = {"results": document}
    if document.appendix:
        parts["appendix"] = document.appendix
    for name, tables in document.named_tables.items():
        alone: list[Block] = [replace(table, number="") for table in tables]
        parts[f"{TABLES}/{name}"] = replace(document, title="", blocks=alone, appendix=None)
    return {f"{name}.{form}": _template(f"document.{form}").render(document=part) for name, part in parts.items()}


def _latex(document: Document, cited: Mapping[str, Rich]) -> dict[str, str]:
    body = "\\input{results}\n\\clearpage\n\\section*{Appendix}\n\\input{appendix}\n"
    macros = [(key, latex.inline(value)) for key, value in cited.items()]
    return _parts(document, "tex") | {
        "standalone.tex": _template("standalone.tex").render(document=document, body=body),
        "numbers.tex": _template("numbers.tex").render(macros=macros, banner=document.banner),
    }


def _values(cited: dict[str, Rich], banner: str) -> dict[str, str]:
    """For any program, and for Quarto, which reads each as Markdown."""
    tree = values.nested({key: _variable(value) for key, value in cited.items()})
    variables = "".join(_yaml_lines(tree))
    flat = ({"simulated": banner} if banner else {}) | values.as_json(cited)
    return {
        "values.json": json.dumps(flat, indent=1, ensure_ascii=False) + "\n",
        "_variables.yml": f"# {banner}\n{variables}" if banner else variables,
    }


def _yaml_lines(tree: Mapping[str, Any], indent: str = "") -> Iterator[str]:
    """All is quoted, so that no reader takes a key such as n for a truth value. PyYAML is slow on large reports."""
    for key, value in tree.items():
        if isinstance(value, str):
            yield f"{indent}{_quoted(key)}: {_quoted(value)}\n"
        else:
            yield f"{indent}{_quoted(key)}:\n"
            yield from _yaml_lines(value, indent + "  ")


def _variable(words: Words) -> str:
    """Pandoc's own marks for scripts work in every format, where HTML's tags do not."""
    text = inline_markdown(words, in_table=True)
    for tag, mark in ("sub", "~"), ("sup", "^"):
        text = text.replace(f"<{tag}>", mark).replace(f"</{tag}>", mark)
    return f"\\{text}" if text.startswith(">") else text


def render(
    document: Document, dossier: Dossier, forms: Collection[str], pictures: Mapping[str, bytes]
) -> dict[str, bytes]:
    """Every file of these formats, by name."""
    texts: dict[str, str] = {}
    files = dict(pictures)
    cited = values.of(dossier, document.style) if {"tex", "values"}.intersection(forms) else {}
    for form in forms:
        match form:
            case "md":
                texts |= _parts(document, form)
            case "tex":
                texts |= _latex(document, cited)
            case "values":
                texts |= _values(cited, document.banner)
            case "csv":
                texts[FILES[form][0]] = _csv(dossier.results)
            case "json":
                texts[FILES[form][0]] = dossier.results.model_dump_json(indent=1) + "\n"
            case _:
                files[FILES[form][0]] = whole_document(document, form, pictures)
    return {name: text.encode() for name, text in texts.items()} | files


def text_form(name: str) -> str | None:
    """The format that renders a text file of this name."""
    if table := re.fullmatch(rf"{TABLES}/[^/]+\.(md|tex)", name):
        return table[1]
    return next((form for form, names in FILES.items() if name in names and form != "docx"), None)


def comparable(content: bytes) -> str:
    """A file without what the plan's records do not decide: line ends, embedded pictures, and other studies."""
    text = content.decode(errors="replace").replace("\r\n", "\n")
    text = re.sub(r'"elsewhere": \d+', '"elsewhere": ', text)
    return (re.sub(EMBEDDED, "", text) if "base64," in text else text).rstrip()
